"""Lets a run look only at the offers that events have named, when they are few among many.

Its results still say what they rest on. The sweep compares them with every offer, and so does a run
that has heard of nothing, of something else, or of a hundredth of the catalog since one last did.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Sum

from catalog import topics
from catalog.extent import last_offer
from catalog.models import Offer
from engines.runs.models import Notice, Survey
from engines.runs.registry import Engine
from jobs.models import Delivery, Event

SURVEY_AFTER_SHARE = 0.01
MOST_NAMED = 10_000


def note_events(engine: Engine, events: Iterable[Event]) -> None:
    named: dict[str, list[int]] = {"offer_ids": [], "product_ids": []}
    for event in events:
        if event.topic not in (
            topics.OFFERS_STORED,
            topics.PHOTOS_FETCHED,
            topics.PRODUCTS_CHANGED,
        ):
            ask_for_survey(engine)
            return
        for name, keys in named.items():
            keys += event.payload.get(name, ())
    if (size := sum(map(len, named.values()))) > MOST_NAMED:
        ask_for_survey(engine)
    elif size:
        Notice.objects.create(engine=engine.job, size=size, **named)


def ask_for_survey(engine: Engine) -> None:
    """Have the next run look at every offer."""
    Notice.objects.create(engine=engine.job, size=MOST_NAMED + 1)


def has_unscored(engine: Engine) -> bool:
    """For the sweep. If there are any, the next run finds them, whatever events have named."""
    if found := engine.unscored().exists():
        ask_for_survey(engine)
    return found


@dataclass(frozen=True)
class Worklist:
    engine: Engine
    notices: list[int]
    offer_ids: list[int] | None  # None for all

    @classmethod
    def read(cls, engine: Engine, *, context: str = "", force: bool = False) -> "Worklist":
        """`context` is a fingerprint of whatever concerns every offer when it changes."""
        unheard = Delivery.objects.filter(consumer=engine.package).exists()
        sizes = dict(Notice.objects.filter(engine=engine.job).values_list("pk", "size"))
        survey = Survey.objects.filter(engine=engine.job, context=context).first()
        room = min(SURVEY_AFTER_SHARE * last_offer() - survey.since, MOST_NAMED) if survey else 0
        if force or unheard or not 0 < sum(sizes.values()) <= room:
            return cls(engine, [*sizes], None)
        rows = Notice.objects.filter(pk__among=sizes).values_list("offer_ids", "product_ids")
        offers, products = ({pk for row in rows for pk in row[at]} for at in (0, 1))
        offers.update(Offer.objects.filter(product__among=products).values_list("pk", flat=True))
        return cls(engine, [*sizes], sorted(offers))

    @transaction.atomic
    def finish(self, *, context: str = "") -> None:
        job, notices, since = self.engine.job, Notice.objects.filter(pk__among=self.notices), 0
        if self.offer_ids is not None:
            since = Survey.objects.get(engine=job).since + notices.aggregate(n=Sum("size"))["n"]
        Survey.objects.update_or_create(engine=job, defaults={"context": context, "since": since})
        notices.delete()
