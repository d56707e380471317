"""What curators and admins do to a `Market`. Offers are named by their ids."""

from datetime import timedelta

from django.utils import timezone

from jobs.runner import run_next
from matcher.review.answers.arranging import Arrangement, merge_products, split_offers
from partners.appeals.filing import file_appeal
from reviews.apps import BULK_UNDO_JOB
from reviews.history.undoing import preview, request_bulk_undo
from reviews.models import ReviewItem
from reviews.services import record_decision, undo_decision


def merge(market, pair, curator):
    one, other = (market.offer(name).product_id for name in pair)
    seal = Arrangement.merge(one, other).seal
    return merge_products(one=one, other=other, curator=curator, seal=seal)[0]


def split(market, ids, curator, *, singly=False):
    what = {"product": market.offer(ids[0]).product_id, "leaving": market.keys(ids)}
    seal = Arrangement.split(**what, singly=singly).seal
    return split_offers(**what, singly=singly, curator=curator, seal=seal)[0]


def appeal(market, name, curator, *, wants=None, verdict="uphold"):
    product = wants and market.product_ids()[wants]
    filed = file_appeal(offer=market.offer(name), kind="match", note="Not mine.", product=product)
    item = ReviewItem.objects.get(kind="appeals", key=filed.pk)
    return record_decision(item_id=item.pk, curator=curator, verdict=verdict)


def undo(decision):
    undo_decision(decision_id=decision.pk, curator=decision.curator)


def undo_all_of(curator, admin):
    since = timezone.now() - timedelta(days=1)
    up_to = preview(person=curator, since=since)[1]
    request_bulk_undo(person=curator, since=since, up_to=up_to, admin=admin)
    assert run_next(kind=BULK_UNDO_JOB)
