"""An admin's "train now": an engine's usual job, told not to wait for its material to double."""

from django.db import transaction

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


@transaction.atomic
def request_training(*, job_kind: str) -> Job:
    # Jobs of a kind run in order, so one that waits for more answers would hold this one up.
    if Job.objects.filter(kind=job_kind, payload={}, status=Job.Status.WAITING).exists():
        request_job(kind=job_kind)
    return request_job(kind=job_kind, payload=PAYLOAD)


def last_request(job_kind: str) -> Job | None:
    return Job.objects.filter(kind=job_kind, payload=PAYLOAD).order_by("pk").last()


def outcome(kinds: list[str], *, after: int) -> str:
    """What came of a request: the versions of these kinds whose ids are above `after`."""
    new = ModelVersion.objects.filter(kind__in=kinds, pk__gt=after).order_by("pk")
    told = [_OUTCOMES.get(each.status, _WAITING).format(version=each) for each in new]
    return " ".join(told) or SAME_DATA
