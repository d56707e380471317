"""What another value of `flag_at` would do. Nothing here writes."""

from collections.abc import Collection, Sequence

from django.db.models import Avg, Q, QuerySet

from anomalies import names
from anomalies.models import Assessment, Finding, Reason
from anomalies.review.flags import plan_flags
from anomalies.selectors import FLAG_PRIORITY
from catalog.policies.services import PolicyBook, load_policies
from catalog.selectors import suspended_sellers
from reviews import previews
from reviews.previews import Change, Evidence, Preview, between, in_places, tally
from reviews.selectors import standing_decisions

MOST_OFFERS_PLANNED = 20_000
FAULTS = (Finding.MOVE, Finding.WRONG_PHOTO, Finding.WRONG_PRICE)
NO_FAULTS = (Finding.BELONGS, Finding.REFERENCE)
Places = Collection[int | None]


def count_scores(places: Places, edges: Sequence[float]) -> list[int]:
    return previews.count_in_bins(_assessed_in(places), "suspicion", edges)


def preview(policies: PolicyBook, category: int | None, places: Places) -> Preview:
    saved, tried = load_policies().value("flag_at", category), policies.value("flag_at", category)
    crossing = _assessed_in(places).filter(between("suspicion", saved, tried))
    if (count := crossing.count()) > MOST_OFFERS_PLANNED:
        order, name = ("suspicion", "flagged") if tried < saved else ("-suspicion", "unflagged")
        nearest = crossing.order_by(order).values_list("suspicion", "offer")[: previews.EXAMPLES]
        change = Change(count, previews.offer_examples([(score, [pk]) for score, pk in nearest]))
        changes = {"flagged": Change(), "unflagged": Change(), name: change}
        return Preview(changes, by_score_alone=True)
    plan = plan_flags(policies)
    return Preview(
        {
            "flagged": _change([offer for offer, _ in plan.new_flags], near=tried),
            "unflagged": _change(list(plan.ended.values()), near=tried),
        }
    )


def evidence(policies: PolicyBook, category: int | None, places: Places) -> Evidence:
    saved, tried = load_policies().value("flag_at", category), policies.value("flag_at", category)
    answers = standing_decisions(names.QUEUE).filter(
        in_places("item__category", places),
        item__priority__gt=FLAG_PRIORITY,
        verdict__in=FAULTS + NO_FAULTS,
    )
    unanswered = _assessed_in(places).filter(suspicion__gte=tried, offer__rulings=None)
    right = Q(verdict__in=FAULTS)
    return Evidence(
        answers=tally(answers.filter(item__score__gte=tried), right=right),
        between=tally(answers.filter(between("item__score", saved, tried)), right=right),
        estimate=unanswered.aggregate(mean=Avg("suspicion"))["mean"],
    )


def _change(offer_ids: list[int], *, near: float) -> Change:
    found = dict(
        Assessment.objects.filter(offer__among=offer_ids).values_list("offer", "suspicion")
    )
    return previews.offer_change([(found.get(pk, 0), [pk]) for pk in offer_ids], near=near)


def _assessed_in(places: Places) -> QuerySet[Assessment]:
    listed = Assessment.objects.filter(offer__withdrawn_at=None).exclude(reason=Reason.UNFILED)
    listed = listed.exclude(offer__seller__in=suspended_sellers())
    return listed.filter(in_places("offer__category", places))
