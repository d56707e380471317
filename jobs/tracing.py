"""Whose work this is: the ids that every log line carries."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

REQUEST_ID_LENGTH = 64

_ids: ContextVar[Mapping[str, object]] = ContextVar("ids", default=MappingProxyType({}))


@contextmanager
def traced(**ids: object) -> Iterator[None]:
    """Add to the ids in force. An empty one hides what it replaces."""
    token = _ids.set({name: value for name, value in {**_ids.get(), **ids}.items() if value})
    try:
        yield
    finally:
        _ids.reset(token)


def current_ids() -> Mapping[str, object]:
    return _ids.get()


def current_request_id() -> str:
    """As a column's default, it lets work that is done later name the request behind it."""
    return str(_ids.get().get("request_id", ""))
