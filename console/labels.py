"""Each queue's decisions in force, as a table."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from anomalies import names as anomalies
from anomalies.models import Ruling
from catalog.exports import ExportTable
from catalog.selectors import offer_names
from common.bulk import BATCH_SIZE, batches
from matcher import names as matcher
from matcher.models import Judgement
from matcher.store.pair_files import COLUMNS as PAIR_COLUMNS
from recall import names as recall
from recall.answers import edge_tags, pair_offers
from reviews.models import Decision
from reviews.selectors import standing_decisions

Cells = list[Sequence[Any]]


def label_table(kind: str) -> ExportTable:
    if kind == matcher.QUEUE:
        return _match_table()
    columns, describe = _SUBJECTS.get(kind, (("seller", "id"), _first_offers))

    def rows() -> Iterator[tuple[Any, ...]]:
        decisions = standing_decisions(kind).select_related("item", "curator").order_by("pk")
        for batch in batches(decisions.iterator(BATCH_SIZE)):
            for decision, subject in zip(batch, describe(batch), strict=True):
                curator = decision.curator.get_username() if decision.curator else None
                decided_at = decision.created_at.isoformat(timespec="seconds")
                yield *subject, decision.verdict, curator, decided_at

    return (*columns, "verdict", "curator", "decided_at"), rows()


def _match_table() -> ExportTable:
    """As `ingest labels` reads it."""
    names = [f"{side}__{n}" for side in ("left", "right") for n in ("seller__name", "external_id")]
    judged = Judgement.objects.order_by("pk").values_list(*names, "same")
    rows = ((*pair, int(same)) for *pair, same in judged.iterator(BATCH_SIZE))
    return (*PAIR_COLUMNS, "match"), rows


def _first_offers(decisions: Sequence[Decision]) -> Cells:
    offers = [decision.item.first_offer_id or 0 for decision in decisions]
    named = offer_names(offers)
    return [named.get(offer, (None, None)) for offer in offers]


def _filed_offers(decisions: Sequence[Decision]) -> Cells:
    rulings = Ruling.objects.filter(decision__in=decisions)
    paths = dict(rulings.values_list("decision", "category__path"))
    named = offer_names(decision.item.payload["offer"] for decision in decisions)
    return [(*named[each.item.payload["offer"]], paths.get(each.pk)) for each in decisions]


def _edges(decisions: Sequence[Decision]) -> Cells:
    return [edge_tags(decision.item.key) for decision in decisions]


def _tags(decisions: Sequence[Decision]) -> Cells:
    return [(decision.item.key, decision.detail.get("name")) for decision in decisions]


def _similar_offers(decisions: Sequence[Decision]) -> Cells:
    pairs = [pair_offers(decision.item.key) for decision in decisions]
    named = offer_names({offer for pair in pairs for offer in pair})
    return [(*named[left], *named[right]) for left, right in pairs]


_SUBJECTS: dict[str, tuple[Sequence[str], Callable[[Sequence[Decision]], Cells]]] = {
    anomalies.QUEUE: (("seller", "id", "product_type"), _filed_offers),
    recall.EDGE_QUEUE: (("left_tag", "right_tag"), _edges),
    recall.TAG_QUEUE: (("tag", "new_name"), _tags),
    recall.PAIR_QUEUE: (PAIR_COLUMNS, _similar_offers),
}
