"""Reading single cells as people write them. Plain text in, plain values out."""


class TypedNumber(str):
    """A number that its file holds as one, so that nobody chose how to write it."""


class UnreadableError(ValueError):
    """A value cannot be used. The message says why, as the end of a sentence about the value."""
