"""What a run does with each offer, for finding the one that crashes it."""

from django.db.models import QuerySet

from catalog.models import Offer
from matcher.core.graph import pair_keys
from matcher.engine import ENGINE
from matcher.pipeline.candidates import read_offers
from matcher.pipeline.scoring import weigh_table
from matcher.store.offers import id_array
from matcher.store.pair_table import PairTable
from matcher.store.stored_models import Models


def suspects() -> QuerySet[Offer]:
    return ENGINE.unscored()


def dry_run(offer_ids: list[int]) -> None:
    ids = id_array(offer_ids)
    list(read_offers(ids))
    if models := Models.active():
        # Each against itself, so that no other offer shares the blame.
        table = PairTable.empty()
        table.add(pair_keys(ids, ids))
        weigh_table(table, models)
