"""Files that sellers, the platform and admins send, which a worker imports in order."""
