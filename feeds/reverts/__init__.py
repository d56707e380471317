"""Reverting all that one import did, but for what has been changed or decided since."""
