"""Reading XML one item at a time, within limits and without entities."""

from collections.abc import Collection, Iterator
from typing import NoReturn, TextIO
from xml.parsers import expat

from catalog import limits
from common.errors import Refused
from common.messages import Message
from feeds.tables import refusals

_BLOCK = 32 * 1024
ENTITIES = Message(
    "The XML has entities or other declarations of its own. Send it without them.", "xml_entities"
)


class Node:
    __slots__ = ("attributes", "children", "content", "name", "prefix")

    def __init__(self, prefix: str, name: str, attributes: dict[str, str]) -> None:
        self.prefix = prefix
        self.name = name
        self.attributes = attributes
        self.children: list[Node] = []
        self.content: list[str | Node] = []

    def text(self) -> str:
        parts = [part if isinstance(part, str) else f" {part.text()} " for part in self.content]
        return "".join(parts)


class ItemReader:
    """Gives the outermost elements that have one of some names, and forgets all else.

    Prefixes are not resolved here, because many feeds use `g:` without declaring it.
    """

    def __init__(self, names: Collection[str]) -> None:
        self._names = names
        self._spellings: dict[str, tuple[str, str]] = {}
        self._above: list[str] = []
        self._open: list[Node] = []
        self._done: list[Node] = []
        self._unfinished = 0
        self.root = ""
        # What each prefix was declared as, outside the items.
        self.namespaces: dict[str, str] = {}

    def read(self, text: TextIO) -> Iterator[Node]:
        names: dict[str, str] = {}
        parser = expat.ParserCreate(intern=names)
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = _check_doctype
        parser.SkippedEntityHandler = _refuse_entities
        text.seek(0)
        # Templates leave empty lines above the declaration.
        padding = "\ufeff \t\r\n"
        while True:
            try:
                block, padding = text.read(_BLOCK).lstrip(padding), ""
                self._unfinished += len(block)
                parser.Parse(block, not block)
            except expat.ExpatError as error:
                raise Refused(
                    Message(
                        "The XML is damaged or cut short in line %(line)s, at character %(place)s: "
                        "%(cause)s.",
                        "xml_damaged",
                        line=error.lineno,
                        place=error.offset + 1,
                        cause=expat.ErrorString(error.code),
                    )
                ) from None
            except UnicodeError:
                raise Refused(
                    Message(
                        "The XML's text is damaged or changes its encoding.", "encoding_damaged"
                    )
                ) from None
            check_bounds(unfinished=self._unfinished, names=len(names))
            done, self._done = self._done, []
            yield from done
            if not block:
                return

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag not in self._spellings:
            self._spellings[tag] = tag.rpartition(":")[::2]
        prefix, name = self._spellings[tag]
        check_bounds(depth=len(self._above) + len(self._open) + 1)
        if self._open:
            node, parent = Node(prefix, name, attributes), self._open[-1]
            parent.children.append(node)
            parent.content.append(node)
            self._open.append(node)
        elif name.lower() in self._names and self._above:
            self._open.append(Node(prefix, name, attributes))
        else:
            self.root = self.root or name
            self._above.append(name)
            self.namespaces |= declared_prefixes(attributes)

    def _end(self, tag: str) -> None:
        if not self._open:
            self._above.pop()
        else:
            node = self._open.pop()
            if self._open:
                return
            self._done.append(node)
        self._unfinished = 0

    def _characters(self, text: str) -> None:
        if self._open:
            self._open[-1].content.append(text)


def check_bounds(*, unfinished: int = 0, names: int = 0, depth: int = 0) -> None:
    """The three things that make a parser's memory grow."""
    if unfinished > limits.ROW_LENGTH:
        raise refusals.item_too_long()
    if names > limits.XML_NAMES:
        raise Refused(
            Message(
                "The XML uses more than %(most)s different names.",
                "too_many_names",
                most=limits.XML_NAMES,
            )
        )
    if depth > limits.NESTING:
        raise refusals.too_deep()


def declared_prefixes(attributes: dict[str, str]) -> dict[str, str]:
    return {name[6:]: text[:200] for name, text in attributes.items() if name.startswith("xmlns")}


def _check_doctype(name: str, system: str | None, public: str | None, declares: bool) -> None:
    if declares:
        _refuse_entities()


def _refuse_entities(*_: object) -> NoReturn:
    raise Refused(ENTITIES)
