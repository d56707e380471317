"""RSS and Atom, as Google Merchant has them: each item as the object that JSON would give."""

import codecs
import re
from collections.abc import Iterator
from typing import IO, Any, TextIO

from catalog.text import html_to_text, quoted
from common.errors import Refused
from common.messages import Message
from feeds.reading.formats import onix
from feeds.reading.formats.markup import ItemReader, Node, declared_prefixes
from feeds.reading.objects import Item

_FORMATS = {
    onix.ROOT: "ONIX",
    "feed": Message("Atom feed"),
    **dict.fromkeys(("rss", "rdf"), Message("RSS feed")),
}
_ITEMS = {"item", "entry", "product", "produto", "offer"}
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")
# Feeds mislabel these as one another, and their bytes tell them apart.
_TOLD_BY_CONTENT = re.compile(r"utf-(8|16|32).*|ascii|iso8859-1|cp1252")
_CODE_PAGE = re.compile(r"iso8859|cp|gb|big5|shift|euc|koi8|mac|iso2022")
_ADDRESS = re.compile(r"(https?|tag|urn):")
_BOOKKEEPING = {"updated", "published", "pubDate", "guid", "encoded", "summary", "content"}
_PROSE = {"title", "description", "summary", "content", "encoded"}


def declared_encoding(file: IO[bytes]) -> str | None:
    declared = _DECLARED.match(file.read(1000))
    file.seek(0)
    if not declared:
        return None
    try:
        name = codecs.lookup(declared[1].decode()).name
    except LookupError:
        name = ""
    if _TOLD_BY_CONTENT.fullmatch(name):
        return None
    if not _CODE_PAGE.match(name):
        raise Refused(
            Message(
                "The encoding %(name)s is unknown. Use UTF-8.",
                "encoding_unknown",
                name=quoted(declared[1].decode()),
            )
        )
    return name


def xml_format(text: TextIO) -> str:
    reader = ItemReader(_ITEMS)
    has_items = next(reader.read(text), None) is not None
    if reader.root.lower() in _FORMATS or has_items:
        return _FORMATS.get(reader.root.lower(), "XML")
    raise Refused(
        Message(
            "The file is XML or HTML that begins with %(name)s, not a feed.",
            "unknown_format",
            name=quoted(reader.root),
        )
    )


def xml_items(text: TextIO) -> Iterator[Item]:
    reader = ItemReader(_ITEMS)
    for number, node in enumerate(reader.read(text), 1):
        if reader.root.lower() == onix.ROOT:
            yield from onix.onix_items(text)
            return
        yield Item(number, _object(node, reader.namespaces | declared_prefixes(node.attributes)))


def _object(item: Node, namespaces: dict[str, str]) -> dict[str, Any]:
    google: dict[str, list[Any]] = {}
    own: dict[str, list[Any]] = {}
    foreign: dict[str, list[Any]] = {}
    for node in item.children:
        namespace = namespaces.get(node.prefix, "")
        if node.attributes:
            namespace = declared_prefixes(node.attributes).get(node.prefix, namespace)
        if "google.com" in namespace or (node.prefix == "g" and not namespace):
            google.setdefault(node.name, []).append(_value(node))
        elif _is_photo(node):
            address = node.attributes.get("url") or node.attributes.get("href", "")
            foreign.setdefault("images", []).append(address)
        elif node.attributes.get("rel", "alternate") == "alternate":
            group = own if node.prefix == item.prefix else foreign
            group.setdefault(node.name, []).append(_value(node))
    found = foreign | own
    identity = found.pop("id", None) or found.get("guid") or [item.attributes.get("id", "")]
    # The address that identifies an entry is no stand-in for a missing g:id.
    if identity[0] and not (google and _ADDRESS.match(str(identity[0]))):
        found["id"] = identity
    for name in ("summary", "content", "encoded"):
        if name in found:
            found.setdefault("description", found[name])
    found = {name: values for name, values in found.items() if name not in _BOOKKEEPING}
    found |= {name: values for name, values in google.items() if any(values) or name not in found}
    return {
        name: values[0] if len(values) == 1 or name in _PROSE else values
        for name, values in found.items()
    }


def _is_photo(node: Node) -> bool:
    kind = node.attributes.get("type") or node.attributes.get("medium", "")
    return kind.startswith("image")


def _value(node: Node) -> Any:
    if node.children and node.name not in _PROSE:
        return {child.name: _value(child) for child in node.children}
    text = node.text().strip()
    if not node.attributes:
        return text
    if node.name == "title" and node.attributes.get("type") == "html":
        return html_to_text(text)
    if text and "currency" in node.attributes:
        return f"{text} {node.attributes['currency']}"
    return text or node.attributes.get("href", "")
