"""Reading single cells as people write them. Plain text in, plain values out."""

from catalog.text import quoted
from common.messages import Message, code_of

LEFT_OUT = Message("It is left out.")


class UnreadableError(ValueError):
    """A value cannot be used. The message says why, as the end of a sentence about the value."""


def about_cell(column: str, text: str, finding: object, outcome: str = "") -> Message:
    """A sentence about a value. A page puts the seller's own heading in the place of `column`."""
    said = {"column": column, "value": quoted(text), "finding": str(finding)}
    code = code_of(said["finding"])
    if outcome:
        return Message(
            "The %(column)s %(value)s %(finding)s. %(outcome)s", code, **said, outcome=outcome
        )
    return Message("The %(column)s %(value)s %(finding)s.", code, **said)
