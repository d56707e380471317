"""An admin's "train now": an engine's usual job, told not to wait for its material to double."""

from collections.abc import Callable
from functools import wraps
from typing import Protocol

from django.db import transaction
from django.db.models import Max

from common.progress import Progress
from engines.versions.models import ModelVersion
from jobs.models import Job
from jobs.services import request_job

PAYLOAD = {"force": True}
SAME_DATA = "No new version: what there is to learn from would only give the same one again."
_OUTCOMES: dict[str, str] = {
    ModelVersion.Status.ACTIVE: "{version} is active.",
    ModelVersion.Status.REFUSED: "{version} was refused. {version.refusal}",
}
_WAITING = "{version} is trained, and waits to be activated."


class Run(Protocol):
    def __call__(self, *, progress: Progress, force: bool = False) -> None: ...


@transaction.atomic
def request_training(*, job_kind: str) -> Job:
    # Jobs of a kind run in order, so one that waits for more answers would hold this one up.
    if Job.objects.filter(kind=job_kind, payload={}, status=Job.Status.WAITING).exists():
        request_job(kind=job_kind)
    return request_job(kind=job_kind, payload=PAYLOAD)


def last_request(job_kind: str) -> Job | None:
    return Job.objects.filter(kind=job_kind, payload=PAYLOAD).order_by("pk").last()


def reports_training(*kinds: str) -> Callable[[Run], Run]:
    """Have a run that was asked to train end by saying what came of it."""

    def decorate(run: Run) -> Run:
        @wraps(run)
        def reporting(*, progress: Progress, force: bool = False) -> None:
            if not force:
                return run(progress=progress)
            newest = ModelVersion.objects.aggregate(pk=Max("pk"))["pk"] or 0
            run(progress=progress, force=True)
            new = ModelVersion.objects.filter(kind__in=kinds, pk__gt=newest).order_by("pk")
            told = [_OUTCOMES.get(each.status, _WAITING).format(version=each) for each in new]
            return progress.note(" ".join(told) or SAME_DATA)

        return reporting

    return decorate
