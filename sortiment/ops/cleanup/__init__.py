"""Removes what nothing needs any more. Each step is safe beside any other work, and to repeat."""

from dataclasses import dataclass

from django.contrib.sessions.models import Session
from django.utils import timezone

from catalog.storage_marks import claim_storage
from common.errors import Refused
from common.progress import Progress
from jobs import sweep
from jobs.locks import wait_for_process_lock
from jobs.models import Job
from sortiment.ops.cleanup.files import remove_orphans
from sortiment.ops.cleanup.photos import remove_unused_photos
from sortiment.ops.cleanup.versions import remove_old_versions

# A backup holds it too: it is still copying what its snapshot names.
LOCK = "cleanup-or-backup"


@dataclass(frozen=True)
class Removed:
    jobs: int
    sessions: int
    model_versions: int
    photo_vectors: int
    photo_addresses: int
    photos: int
    orphaned_files: int

    def counts(self) -> dict[str, int]:
        return {name.replace("_", " "): count for name, count in vars(self).items()}


def clean_up(*, progress: Progress, dry_run: bool = False) -> Removed:
    now = timezone.now()
    expired = Session.objects.filter(expire_date__lt=now)
    jobs = Job.objects.filter(finished_at__lt=now - sweep.KEEP_JOBS).count()
    sessions = expired.count()
    if not dry_run:
        sweep.forget_old_work()
        expired.delete()
    with wait_for_process_lock(LOCK, on_wait=lambda: progress.stage("Waiting for a backup")):
        ownership = claim_storage()
        if fault := ownership.fault:
            raise Refused(f"{fault} No file was removed. `sortiment doctor` says what to do.")
        progress.stage("Looking for old models")
        versions, vectors = remove_old_versions(dry_run=dry_run)
        progress.stage("Looking for unused photos")
        addresses, photos = remove_unused_photos(dry_run=dry_run)
        progress.stage("Looking for orphaned files")
        orphans = remove_orphans(dry_run=dry_run) if ownership.is_ours else 0
    return Removed(jobs, sessions, versions, vectors, addresses, photos, orphans)
