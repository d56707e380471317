"""The queue of suspicious offers."""
