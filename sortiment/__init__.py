"""Keeps a marketplace's catalog in order. From Python: `match` and `find_anomalies`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sortiment.library import InputError, find_anomalies, match

__all__ = ["InputError", "find_anomalies", "match"]


def __getattr__(name: str) -> Any:
    """Every command imports this package, and should not wait for more."""
    if name not in __all__:
        raise AttributeError(f"module 'sortiment' has no attribute {name!r}")
    from sortiment import library

    return getattr(library, name)
