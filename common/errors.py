class Refused(Exception):
    """Something a user asked for cannot be done. The message is for them to read."""


class Repairable(Refused):
    """A fault that the runner mends, before it runs the job again."""

    def repair(self) -> str:
        """Returns what was wrong and what was done about it, for an admin to read."""
        raise NotImplementedError
