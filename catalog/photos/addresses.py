"""Where an offer says its photos are."""

import re
from collections.abc import Mapping

from catalog import limits

COLUMNS = ("image_link", "additional_image_link")

_WEB_ADDRESS = re.compile(r"(https?://)([^\s/?#]+)(?:[/?#].*)?", re.IGNORECASE)
# A web address may itself hold commas, so a list of them is cut only where the next begins.
_BEFORE_WEB_ADDRESS = re.compile(r"[,;|\s](?=https?://|//\w)", re.IGNORECASE)
_NO_PHOTO = re.compile(
    r"[-0]|#?n/?[ad]|nan|null|none|false|no|n[aã]o|no_selection|(no|sem) (image|photo|foto|imagem)",
    re.IGNORECASE,
)


def is_web_address(text: str) -> bool:
    return _WEB_ADDRESS.fullmatch(text) is not None


def host_of(address: str) -> str:
    """The scheme, name and port of a web address; nothing for a path."""
    match = _WEB_ADDRESS.fullmatch(address)
    return (match[1] + match[2].rpartition("@")[2]).lower()[: limits.NAME_LENGTH] if match else ""


def photo_addresses(row: Mapping[str, str]) -> list[str]:
    """The row's distinct web addresses and paths, the main photo's first."""
    main, additional = (row.get(column, "") for column in COLUMNS)
    found = _BEFORE_WEB_ADDRESS.split(main)
    for part in _BEFORE_WEB_ADDRESS.split(additional):
        part = _completed(part)
        found += [part] if is_web_address(part) else re.split(r"[,;|\n]", part)
    addresses = filter(None, map(_completed, filter(None, found)))
    return list(dict.fromkeys(each for each in addresses if not _NO_PHOTO.fullmatch(each)))


def _completed(text: str) -> str:
    text = text.strip(",;| \t\r\n")
    return f"https://{text.removeprefix('//')}" if text.startswith(("//", "www.")) else text
