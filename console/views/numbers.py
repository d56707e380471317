from collections.abc import Iterable

LONGEST_NUMBER = 9


def whole_numbers(texts: Iterable[str]) -> list[int]:
    """Those of the texts that could be a row's number."""
    return [int(text) for text in texts if text.isdecimal() and len(text) <= LONGEST_NUMBER]
