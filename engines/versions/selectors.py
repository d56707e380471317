from collections.abc import Iterable

from django.db.models import QuerySet

from engines.versions.models import ModelVersion, Pin


def kinds() -> list[str]:
    return sorted(ModelVersion.objects.values_list("kind", flat=True).distinct())


def versions(kind: str) -> QuerySet[ModelVersion]:
    """Newest first."""
    return ModelVersion.objects.filter(kind=kind).order_by("-number")


def intact_versions(kind: str) -> QuerySet[ModelVersion]:
    """Those that can be opened."""
    unreadable = ModelVersion.Status.DAMAGED, ModelVersion.Status.OUTDATED
    return versions(kind).exclude(status__in=unreadable)


def active_version(kind: str) -> ModelVersion | None:
    return versions(kind).filter(status=ModelVersion.Status.ACTIVE).first()


def predecessor(kind: str) -> ModelVersion | None:
    """The newest version from before the active one, or of all where none is active."""
    active = active_version(kind)
    return (versions(kind).filter(number__lt=active.number) if active else versions(kind)).first()


def version_with_fingerprint(kind: str, fingerprint: str) -> ModelVersion | None:
    return versions(kind).filter(fingerprint=fingerprint).first()


def is_pinned(kind: str) -> bool:
    return Pin.objects.filter(kind=kind).exists()


def with_parts(roots: Iterable[ModelVersion]) -> set[ModelVersion]:
    """The versions, their parts, and so on down."""
    found = layer = set(roots)
    while layer := set(ModelVersion.objects.filter(part_of__in=layer)) - found:
        found = found | layer
    return found


def oldest_files(count: int) -> list[str]:
    """One stored file of each of the first versions."""
    first = ModelVersion.objects.order_by("pk").values_list("folder", "checksums")[:count]
    return [f"{folder}/{min(checksums)}" for folder, checksums in first if checksums]
