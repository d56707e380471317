"""Messages that are made in one place and read in another, perhaps in another language."""

from typing import Any, Self


class Message(str):
    """English text that remembers what it was made of, so that `worded` can translate it.

    `text` is a literal, which `make translations` finds. `code` names the problem for programs.
    """

    text: str
    code: str
    values: dict[str, str | int]

    def __new__(cls, text: str, code: str = "", /, **values: str | int) -> Self:
        shown = {n: v if isinstance(v, str) else f"{v:,}" for n, v in values.items()}
        message = super().__new__(cls, text % shown if values else text)
        message.text, message.code, message.values = text, code, values
        return message

    def __str__(self) -> str:
        # So that `str(error)` gives the message that was raised.
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, (pack(self),)


def sentences(*parts: str) -> str:
    """One message, under the code of its first part. Empty parts are left out."""
    said = {str(place): part for place, part in enumerate(filter(None, parts))}
    if len(said) < 2:
        return said.get("0", "")
    text = " ".join(f"%({name})s" for name in said)
    return Message(text, code_of(said["0"]), **said)


def code_of(message: object) -> str:
    return message.code if isinstance(message, Message) else ""


def pack(message: str | int) -> Any:
    """As JSON can hold it."""
    if not isinstance(message, Message):
        # No database stores NUL.
        return message.replace("\0", "\ufffd") if isinstance(message, str) else int(message)
    values = {name: pack(value) for name, value in message.values.items()}
    return {"text": message.text, "code": message.code, "values": values}


def unpack(packed: Any) -> Any:
    if not isinstance(packed, dict):
        return packed
    values = {name: unpack(value) for name, value in packed["values"].items()}
    return Message(packed["text"], packed["code"], **values)
