class Refused(Exception):
    """Something a user asked for cannot be done. The message is shown to them as it is."""
