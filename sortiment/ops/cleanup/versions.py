"""Model versions that no run, rollback or training would turn to again."""

from datetime import timedelta
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from common.bulk import BATCH_SIZE
from engines.encoders.models import PhotoVector
from engines.versions.models import ModelVersion
from engines.versions.selectors import with_parts
from engines.versions.services import LOCK
from jobs.locks import lock
from matcher.models import CatalogState, Run

# docs/operations.md states these.
KEEP_VERSIONS = timedelta(days=90)
ROLLBACKS_KEPT = 3


def remove_old_versions(*, dry_run: bool) -> tuple[int, int]:
    """How many versions, and how many photo vectors of theirs."""
    vectors = PhotoVector.objects.filter(version__in=(old := _unneeded()))
    if dry_run or not old:
        return len(old), vectors.count()
    # First, so that the lock is held briefly. A version that is wanted after all encodes anew.
    removed = 0
    while batch := list(vectors.values_list("pk", flat=True)[:BATCH_SIZE]):
        removed += PhotoVector.objects.filter(pk__in=batch).delete()[0]
    with transaction.atomic():
        lock(LOCK)
        old = _unneeded()
        Run.objects.filter(version__in=old).update(version=None)
        ModelVersion.objects.filter(replaced__in=old).update(replaced=None)
        going = ModelVersion.objects.filter(pk__in=old)
        for folder, checksums in going.values_list("folder", "checksums"):
            for name in checksums:
                transaction.on_commit(partial(default_storage.delete, f"{folder}/{name}"))
        going.delete()
    return len(old), removed


def _unneeded() -> set[int]:
    since = timezone.now() - KEEP_VERSIONS
    versions = ModelVersion.objects.defer("metrics", "feature_names").order_by("number").in_bulk()
    open_runs = Run.objects.filter(
        Q(started_at__gt=since) | Q(status__in=[Run.Status.AWAITS_APPROVAL, Run.Status.REVERTING])
    )
    needed = {*open_runs.values_list("version", flat=True).distinct(), CatalogState.load().networks}
    # Training starts from the newest of a kind, for photos that of the backbone in use.
    newest = {(v.kind, v.statistics.get("backbone")): v.pk for v in versions.values()}
    needed.update(newest.values())
    for version in versions.values():
        if (version.activated_at or version.created_at) > since:
            needed |= {version.pk, version.replaced_id}  # that one was active until lately
        if version.status == ModelVersion.Status.ACTIVE:
            needed.add(version.pk)
            earlier = version
            for _ in range(ROLLBACKS_KEPT):
                earlier = versions.get(earlier.replaced_id, earlier)
                needed.add(earlier.pk)
    kept = with_parts(version for pk, version in versions.items() if pk in needed)
    return versions.keys() - {version.pk for version in kept}
