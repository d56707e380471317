from jobs.errors import Refused


class CorruptModel(Refused):
    """A version's file is missing, or is not the file that was saved."""
