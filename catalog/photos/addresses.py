"""Where an offer says its photos are."""

import re
from collections.abc import Mapping

from catalog import limits

COLUMNS = ("image_link", "additional_image_link")

_WEB_ADDRESS = re.compile(r"(https?://)([^\s/?#]+)(?:[/?#].*)?", re.IGNORECASE)
# A web address may itself hold commas, so a list of them is cut only where the next begins.
_BEFORE_WEB_ADDRESS = re.compile(r"[,;|\s](?=https?://)", re.IGNORECASE)


def is_web_address(text: str) -> bool:
    return _WEB_ADDRESS.fullmatch(text) is not None


def host_of(address: str) -> str:
    """The scheme, name and port of a web address; nothing for a path."""
    match = _WEB_ADDRESS.fullmatch(address)
    return (match[1] + match[2].rpartition("@")[2]).lower()[: limits.NAME_LENGTH] if match else ""


def photo_addresses(row: Mapping[str, str]) -> list[str]:
    """The row's distinct web addresses and paths, the main photo's first."""
    main, additional = (row.get(column, "") for column in COLUMNS)
    found = [main]
    for part in _BEFORE_WEB_ADDRESS.split(additional):
        part = part.strip(",;| \t\r\n")
        found += [part] if is_web_address(part) else re.split(r"[,;|\n]", part)
    return list(dict.fromkeys(filter(None, map(str.strip, found))))
