"""What this process has opened of the stored versions. They are slow to load, and never change."""

from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar, cast

from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version

T = TypeVar("T")

# For each opener and kind, the last version only.
_kept: dict[object, tuple[object, Any]] = {}


def opened(opener: Callable[[ModelVersion], T], version: ModelVersion, *, anew: bool = False) -> T:
    """`opener(version)`, called once while the version is the last of its kind to be asked for."""
    # A restored database gives a key out again, but never a folder.
    slot, identity = (opener, version.kind), (version.pk, version.folder)
    kept = _kept.get(slot)
    if anew or kept is None or kept[0] != identity:
        kept = _kept[slot] = identity, opener(version)
    return cast("T", kept[1])


def keep_open(opener: Callable[[ModelVersion], T], version: ModelVersion, value: T) -> None:
    """As if `opened` had given this value."""
    _kept[opener, version.kind] = (version.pk, version.folder), value


class StoredModel:
    """An engine's view of a version. Subclasses read each file when it is first needed."""

    kind: ClassVar[str]

    def __init__(self, version: ModelVersion) -> None:
        self.version = version

    @classmethod
    def open(cls, version_id: int) -> Self:
        return opened(cls, ModelVersion.objects.get(pk=version_id))

    @classmethod
    def active(cls, *, anew: bool = False) -> Self | None:
        version = active_version(cls.kind)
        return opened(cls, version, anew=anew) if version else None
