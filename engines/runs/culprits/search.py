"""After a run has crashed: find the photos and offers that do it, and go on without them."""

from importlib import import_module

from django.db.models import QuerySet

from catalog.models import Offer
from common.messages import Message
from common.progress import Progress
from engines.runs.culprits.halving import culprits
from engines.runs.culprits.probe import Probe
from engines.runs.culprits.services import set_aside
from engines.runs.culprits.triggers import JOB
from engines.runs.registry import ENGINES
from engines.runs.selectors import workable
from jobs.models import Job

WITNESSES = 3
NO_CULPRIT = Message("No single offer or photo causes the crash.")


def find_culprits(*, progress: Progress, engine: str) -> int:
    """Returns how many were set aside."""
    dry_run = f"{ENGINES[engine].package}.pipeline.dry_run"
    suspects = workable(import_module(dry_run).suspects(), engine)
    if ENGINES[engine].reads_photos:
        progress.stage("Trying the photos")
        pictured = suspects.exclude(photo=None).exclude(photo__print__placeholder=True)
        if found := _search(engine, "engines.runs.culprits.photo_dry_run", pictured, photos=True):
            progress.note(Message("Photos set aside: %(number)s.", number=found))
            return found
    progress.stage("Trying the offers")
    found = _search(engine, dry_run, suspects, photos=False)
    progress.note(Message("Offers set aside: %(number)s.", number=found) if found else NO_CULPRIT)
    return found


def _search(engine: str, module: str, suspects: QuerySet[Offer], *, photos: bool) -> int:
    rows = suspects.order_by("-updated_at", "pk").values_list("pk", "revision", "photo")
    seen = {pk: (revision, photo) for pk, revision, photo in rows.iterator()}
    others = workable(Offer.objects.exclude(pk__in=suspects.values("pk")), engine)
    witnesses = list(others.order_by("pk").values_list("pk", flat=True)[:WITNESSES])
    with Probe(module) as probe:
        found = culprits(probe, list(seen), witnesses=witnesses)
    for offer_id, error in found.items():
        revision, photo_id = seen[offer_id]
        set_aside(
            engine=engine,
            offer_id=offer_id,
            revision=revision,
            photo_id=photo_id if photos else None,
            error=error,
        )
    if found:
        # Runs that crashed meanwhile met the same culprits.
        again = Job.objects.filter(kind=JOB, payload={"engine": engine})
        again.filter(status=Job.Status.WAITING).delete()
    return len(found)
