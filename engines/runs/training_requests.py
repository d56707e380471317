"""An admin's "train now": an engine's usual job, told not to wait for its material to double."""

from django.db import transaction

from catalog.policies import pause
from common.messages import Message, sentences
from engines.versions.models import ModelVersion
from jobs.models import Job
from jobs.services import request_job

PAYLOAD = {"force": True}
SAME_DATA = Message(
    "No new version: what there is to learn from would only give the same one again."
)


@transaction.atomic
def request_training(*, job_kind: str) -> Job:
    # Jobs of a kind run in order, so one that waits for more answers would hold this one up.
    if Job.objects.filter(kind=job_kind, payload={}, status=Job.Status.WAITING).exists():
        request_job(kind=job_kind)
    return request_job(kind=job_kind, payload=PAYLOAD)


def last_request(job_kind: str) -> Job | None:
    return Job.objects.filter(kind=job_kind, payload=PAYLOAD).order_by("pk").last()


def repeat_paused_request(job_kind: str) -> None:
    """One that was accepted, and then met a pause, is made up for."""
    if (last := last_request(job_kind)) and last.note == pause.PAUSED and not pause.is_paused():
        request_training(job_kind=job_kind)


def outcome(kinds: list[str], *, after: int) -> str:
    """What came of a request: the versions of these kinds whose ids are above `after`."""
    new = ModelVersion.objects.filter(kind__in=kinds, pk__gt=after).order_by("pk")
    return sentences(*map(_fate, new)) or SAME_DATA


def _fate(version: ModelVersion) -> str:
    if version.status == ModelVersion.Status.ACTIVE:
        return Message("%(version)s is active.", version=version.name)
    if version.status == ModelVersion.Status.REFUSED:
        return Message(
            "%(version)s was refused. %(cause)s", version=version.name, cause=version.refusal
        )
    return Message("%(version)s is trained, and waits to be activated.", version=version.name)
