import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from common.errors import Refused
from common.messages import Message
from engines.versions import selectors
from engines.versions.models import ModelVersion, Pin
from jobs import outbox
from jobs.locks import lock
from jobs.room import save_files

LOCK = "modelstore"
ACTIVATED_TOPIC = "model.activated"  # {"kind": ..., "version": its number}
UNPINNED_TOPIC = "model.resumed"  # {"kind": ...}, which may be trained again
Status = ModelVersion.Status


def save_version(
    *,
    kind: str,
    file_format: str,
    files: Mapping[str, bytes],
    fingerprint: str,
    feature_names: Sequence[str] = (),
    statistics: Mapping[str, Any] | None = None,
    metrics: Mapping[str, Any] | None = None,
    parts: Iterable[ModelVersion] = (),
    refusal: str = "",
) -> ModelVersion:
    """Store a candidate. A fingerprint that is already stored gives the version that has it.

    The gate's `refusal` is stored with it, so that no crash can leave it looking approved.
    """
    if known := selectors.version_with_fingerprint(kind, fingerprint):
        return known
    # Files first, in a folder of their own: no row ever points to something half written.
    folder = f"models/{kind}/{uuid.uuid4().hex}"
    save_files({f"{folder}/{name}": content for name, content in files.items()})

    with transaction.atomic():
        lock(LOCK)
        newest = selectors.versions(kind).aggregate(number=Max("number"))["number"]
        version, created = ModelVersion.objects.get_or_create(
            kind=kind,
            fingerprint=fingerprint,
            defaults={
                "number": (newest or 0) + 1,
                "file_format": file_format,
                "feature_names": list(feature_names),
                "statistics": _as_json(statistics),
                "metrics": _as_json(metrics),
                "status": Status.REFUSED if refusal else Status.CANDIDATE,
                "refusal": refusal,
                "folder": folder,
                "checksums": {
                    name: hashlib.sha256(content).hexdigest() for name, content in files.items()
                },
            },
        )
        if created:
            version.parts.set(parts)
    return version


@transaction.atomic
def activate(version: ModelVersion) -> bool:
    """Make the version active with its parts. False, and no change, if another is pinned."""
    lock(LOCK)
    version.refresh_from_db()
    if version.status == Status.REFUSED:
        raise Refused(
            Message(
                "%(version)s was refused: %(cause)s", version=version.name, cause=version.refusal
            )
        )
    needed = selectors.with_parts([version])
    if any(each.status == Status.DAMAGED for each in needed):
        raise Refused(_("A file of this version is damaged, so it cannot become active."))
    refuse_outdated(version)
    incoming = _inactive(needed)
    pinned = selectors.with_parts(_active().filter(kind__in=Pin.objects.values("kind")))
    if {each.kind for each in incoming} & {each.kind for each in pinned}:
        return False
    if incoming:
        for each in incoming:
            each.replaced = selectors.active_version(each.kind)
        _switch_to(version, incoming)
    return True


@transaction.atomic
def roll_back(*, kind: str, user: User | None = None) -> ModelVersion:
    """Return to the version that was active before, with its parts, and pin it."""
    lock(LOCK)
    current = selectors.active_version(kind)
    if current is None or current.replaced is None:
        refuse_outdated(selectors.predecessor(kind))
    if current is None:
        raise Refused(Message("No model of the kind '%(kind)s' is active.", kind=kind))
    if above := _active().filter(parts=current).first():
        raise Refused(
            Message(
                "%(version)s is built on %(part)s. Roll back %(kind)s instead.",
                version=above.name,
                part=current.name,
                kind=above.kind,
            )
        )
    previous = current.replaced
    if previous and previous.status == Status.DAMAGED:
        retired = selectors.versions(kind).filter(status=Status.RETIRED)
        previous = retired.filter(number__lt=previous.number).first()
    if previous is None:
        raise Refused(
            Message("%(version)s has no earlier version to return to.", version=current.name)
        )
    return_to(previous)
    current.status = Status.ROLLED_BACK
    current.save(update_fields=["status"])
    _pin(kind, user)
    return previous


@transaction.atomic
def choose(version: ModelVersion, *, user: User | None = None) -> None:
    """Make the version active with its parts, whatever is pinned, and pin it."""
    lock(LOCK)
    version.refresh_from_db()
    if version.status == Status.REFUSED:
        raise Refused(_("The gate refused this version, so it cannot become active."))
    if ModelVersion.objects.filter(parts__kind=version.kind).exists():
        raise Refused(_("This model is part of another, and changes only with it."))
    Pin.objects.filter(kind=version.kind).delete()
    if not activate(version):
        raise Refused(_("Another model is pinned, and keeps a part of this version from changing."))
    _pin(version.kind, user)


@transaction.atomic
def unpin(*, kind: str) -> bool:
    """Let new versions become active again. False if nothing was pinned."""
    lock(LOCK)
    unpinned = Pin.objects.filter(kind=kind).delete()[0]
    if unpinned:
        outbox.publish(UNPINNED_TOPIC, {"kind": kind})
    return bool(unpinned)


def return_to(version: ModelVersion) -> None:
    """Make an earlier version active again, with its parts. The caller holds the lock."""
    _switch_to(version, _inactive(selectors.with_parts([version])))


def refuse_outdated(version: ModelVersion | None) -> None:
    if version and version.status == Status.OUTDATED:
        said = _(
            "Version %(number)s is in the format of an earlier release, so it cannot become active."
        )
        raise Refused(said % {"number": version.number})


def _pin(kind: str, user: User | None) -> None:
    Pin.objects.update_or_create(kind=kind, defaults={"user": user, "created_at": timezone.now()})


def _switch_to(version: ModelVersion, incoming: set[ModelVersion]) -> None:
    kinds = {each.kind for each in incoming}
    outgoing = selectors.with_parts(_active().filter(kind__in=kinds))
    # What only the outgoing versions were built on leaves with them.
    others = _active().exclude(pk__in=[each.pk for each in outgoing])
    still_needed = selectors.with_parts([version, *others])
    leaving = [each.pk for each in outgoing if each.kind in kinds or each not in still_needed]
    _active().filter(pk__in=leaving).update(status=Status.RETIRED)

    for each in sorted(incoming, key=lambda each: each.pk):
        each.status, each.activated_at = Status.ACTIVE, timezone.now()
        each.save(update_fields=["status", "replaced", "activated_at"])
        outbox.publish(ACTIVATED_TOPIC, {"kind": each.kind, "version": each.number})


def _active() -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(status=Status.ACTIVE)


def _inactive(versions: set[ModelVersion]) -> set[ModelVersion]:
    return {version for version in versions if version.status != Status.ACTIVE}


def _as_json(values: Mapping[str, Any] | None) -> Any:
    """NumPy's numbers as plain ones, and NaN, which neither database stores, as null."""
    text = json.dumps(dict(values or {}), default=lambda number: number.tolist())
    return json.loads(text, parse_constant=lambda name: None)
