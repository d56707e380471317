"""What every engine's jobs do around its own work. Only pipelines import this."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from django.db.models import Max

from catalog.models import Offer
from catalog.policies import pause
from catalog.selectors import unfinished_imports
from common.messages import Message
from common.progress import Progress
from engines.encoders.prints import mark_placeholders, take_prints
from engines.runs.fast_lane import of_small_uploads, running_since
from engines.runs.registry import Engine
from engines.runs.training_requests import PAYLOAD, outcome
from engines.versions.cache import StoredModel
from engines.versions.models import ModelVersion
from jobs.services import cancel_waiting, request_job

SECONDS_FOR_IMPORT = 30

M = TypeVar("M", bound=StoredModel)


class Run(Protocol):
    def __call__(self, *, progress: Progress, force: bool = False) -> None: ...


class FreshRun(Protocol):
    def __call__(self, *, progress: Progress) -> None: ...


def main_run(engine: Engine) -> Callable[[Callable[[Progress, bool], bool]], Run]:
    """For `work(progress, force)`, which returns whether there was anything to do.

    What a pause leaves undone is still the engine's work afterwards.
    """

    def decorate(work: Callable[[Progress, bool], bool]) -> Run:
        def run(*, progress: Progress, force: bool = False) -> None:
            if pause.is_paused():
                progress.note(pause.PAUSED)
                return
            if not engine.runs_during_imports and _waits_for_import(engine.job, progress, force):
                return
            newest = ModelVersion.objects.aggregate(pk=Max("pk", default=0))["pk"] if force else 0
            if not work(progress, force):
                progress.note(engine.idle_note)
            # It was for the case that this run turned out long.
            cancel_waiting(kind=engine.fresh_job)
            if force:
                progress.note(outcome(engine.whole_models, after=newest))

        return run

    return decorate


def networks_run(engine: Engine) -> Callable[[Callable[[Progress, bool], bool]], Run]:
    """For `work(progress, force)`, which stores networks and returns whether a run can use them.

    It activates nothing. The next run builds a model on them, which has to pass the gate.
    """

    def decorate(work: Callable[[Progress, bool], bool]) -> Run:
        def train_networks(*, progress: Progress, force: bool = False) -> None:
            if pause.is_paused():
                progress.note(pause.PAUSED)
            elif not _waits_for_import(engine.networks_job, progress, force) and work(
                progress, force
            ):
                request_job(kind=engine.job)

        return train_networks

    return decorate


def _waits_for_import(job: str, progress: Progress, force: bool) -> bool:
    """Nothing learns from half a file."""
    if is_waiting := unfinished_imports().exists():
        progress.note(Message("A file is being imported. This follows when it is whole."))
        request_job(kind=job, payload=PAYLOAD if force else None, delay_seconds=SECONDS_FOR_IMPORT)
    return is_waiting


def fresh_run(
    engine: Engine, stored: type[M]
) -> Callable[[Callable[[list[int], M, Progress], None]], FreshRun]:
    """For `work(offer_ids, models, progress)`, which scores small uploads beside a long run."""

    def decorate(work: Callable[[list[int], M, Progress], None]) -> FreshRun:
        def run_fresh(*, progress: Progress) -> None:
            if pause.is_paused():
                progress.note(pause.PAUSED)
                return
            models = stored.active() if running_since(engine.job) else None
            if not models or not (offer_ids := of_small_uploads(engine.unscored())):
                progress.note(engine.idle_note)
                return
            offers = Offer.objects.filter(pk__among=offer_ids)
            take_prints(progress, offers)
            mark_placeholders(offers)
            try:
                work(offer_ids, models, progress)
            finally:
                # The long run has the last word, and may have passed these offers already.
                request_job(kind=engine.job)

        return run_fresh

    return decorate
