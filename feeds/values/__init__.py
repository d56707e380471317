"""Reading single cells as people write them. Plain text in, plain values out."""


class UnreadableError(ValueError):
    """A value cannot be used. The message says why, as the end of a sentence about the value."""
