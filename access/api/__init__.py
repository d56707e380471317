"""The conventions that every API follows."""
