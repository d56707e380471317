"""Runs over scores that were stored by hand, so that no network has to be trained."""

from catalog.models import Offer
from common.progress import SILENT
from matcher.models import OfferState, Run
from matcher.pipeline.grouping import group_offers


def group(version=None, **options):
    """A run's grouping step, as a worker does it. Returns the newest record of a run."""
    OfferState.objects.bulk_create(
        OfferState(offer=offer, revision=offer.revision, identity=[], grouped=False)
        for offer in Offer.objects.filter(match_state=None)
    )
    group_offers(version=version, progress=SILENT, **options)
    return Run.objects.order_by("pk").last()


def settle(market):
    """The products ab, cd, e, f, g and h, of which merge_at=0.3 makes abcd, ef, g and h."""
    market.add("abcdefgh")
    market.scores(ab=0.97, cd=0.95, ac=0.5, ad=0.5, bc=0.5, bd=0.5, ef=0.6, gh=0.1, ag=0.2)
    market.set(merge_at=0.9, audit_share=0)
    return group()
