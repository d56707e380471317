"""What an engine is, and the one call with which its app registers it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import F, Q, QuerySet

from catalog import topics
from catalog.extent import sparingly
from catalog.models import Offer
from catalog.policies import pause
from catalog.selectors import unfinished_imports
from engines.runs.fast_lane import request_beside
from engines.runs.selectors import workable
from engines.runs.training_requests import PAYLOAD, repeat_paused_request
from engines.versions.models import LABELS
from engines.versions.services import ACTIVATED_TOPIC, UNPINNED_TOPIC
from jobs import outbox
from jobs.models import Event
from jobs.registry import register_job
from jobs.services import request_job

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# Answers come every few seconds; one run takes in all that this wait collects.
SECONDS_FOR_MORE_ANSWERS = 15
_HEARD_BY_ALL = (
    topics.OFFERS_STORED,
    topics.POLICY_CHANGED,
    topics.SELLER_STANDING_CHANGED,
    ACTIVATED_TOPIC,
    UNPINNED_TOPIC,
)


@dataclass(frozen=True)
class ModelKind:
    name: str
    label: "StrOrPromise"
    purpose: "StrOrPromise" = ""
    part_of: str = ""  # the kind that is built on it, and with which alone it changes
    learns_from_labels: bool = False
    trained_when: "StrOrPromise" = ""  # for a network that the whole can do without


@dataclass(frozen=True, kw_only=True)
class Engine:
    # Its `pipeline.runs` has `run`, and `run_fresh` if it has a fast lane. `pipeline.dry_run` has
    # `suspects()`, the offers that a run would read, and `dry_run(offer_ids)`, which does with
    # them what a run does and leaves scores and products as they are.
    package: str
    turn: int  # in `sortiment run` and on the pages
    job: str
    label: "StrOrPromise"
    idle_note: str  # of a run that found nothing to do
    queues: tuple[str, ...]
    models: tuple[ModelKind, ...]
    policies: tuple[str, ...] | None = None  # those that it reads, unless it reads all
    reads_photos: bool = True
    # Whether its run can tell a half-stored file's offers from the others. If not, it waits.
    runs_during_imports: bool = False
    # For an engine that scores offer by offer: the relation from an offer to the row that has the
    # revision last scored, and the job of its fast lane.
    scores: str = ""
    fresh_job: str = ""
    fresh_label: "StrOrPromise" = ""
    # For an engine that gives results before it has networks: the job that trains them behind a
    # run, by `train_networks` in `pipeline.runs`.
    networks_job: str = ""
    networks_label: "StrOrPromise" = ""

    @property
    def whole_models(self) -> list[str]:
        return [kind.name for kind in self.models if not kind.part_of]

    def unscored(self) -> QuerySet[Offer]:
        never, behind = {self.scores: None}, {f"{self.scores}__revision__lt": F("revision")}
        half_stored = Q(set_at__in=unfinished_imports().values("arrived_at"))
        return workable(
            Offer.objects.filter(Q(**never) | Q(**behind)).exclude(half_stored), self.job
        )

    def request_runs(self, events: list[Event]) -> None:
        """A run for these events, which waits for more if they are all answers."""
        others = [event for event in events if not self.is_answer(event)]
        if events:
            request_job(kind=self.job, delay_seconds=0 if others else SECONDS_FOR_MORE_ANSWERS)
        if any(event.topic == topics.OFFERS_STORED for event in others):
            self.request_fresh_run()

    def request_fresh_run(self) -> None:
        """Have small uploads scored beside the run under way, should that turn out long."""
        request_beside(kind=self.job, fresh_kind=self.fresh_job)

    def request_networks(self, *, force: bool = False) -> None:
        request_job(kind=self.networks_job, payload=PAYLOAD if force else None)

    def is_concerned(self, event: Event) -> bool:
        if event.topic == topics.POLICY_CHANGED:
            return self.policies is None or event.payload["name"] in (*self.policies, pause.POLICY)
        return event.payload.get("kind") in (None, *self.queues, *self.whole_models)

    def is_answer(self, event: Event) -> bool:
        return event.payload.get("kind") in self.queues or "by_curator" in event.payload


ENGINES: dict[str, Engine] = {}


def register_engine(
    engine: Engine,
    *,
    topics: Iterable[str],
    hear: Callable[[list[Event]], None],
    has_work: Callable[[], bool],
) -> None:
    """`hear` gets the events that concern the engine: of `topics`, and of those that all hear.

    `has_work` lets the sweep find what a lost event left undone.
    """

    def deliver(events: list[Event]) -> None:
        if ours := [event for event in events if engine.is_concerned(event)]:
            hear(ours)
        if any(event.payload.get("name") == pause.POLICY for event in events):
            repeat_paused_request(engine.job)

    ENGINES[engine.job] = engine
    LABELS.update({kind.name: kind.label for kind in engine.models})
    runs = f"{engine.package}.pipeline.runs"
    pending = sparingly(lambda: not pause.is_paused() and has_work())
    register_job(engine.job, f"{runs}.run", engine.label, "gpu", pending)
    if engine.fresh_job:
        register_job(engine.fresh_job, f"{runs}.run_fresh", engine.fresh_label, "gpu")
    if engine.networks_job:
        register_job(engine.networks_job, f"{runs}.train_networks", engine.networks_label, "gpu")
    outbox.subscribe(engine.package, [*_HEARD_BY_ALL, *topics], deliver)


def engines() -> list[Engine]:
    return sorted(ENGINES.values(), key=lambda engine: engine.turn)
