"""Queues, leases, decisions and undo, for any kind of item."""
