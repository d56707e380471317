"""What a run does with each offer, for finding the one that crashes it."""

import numpy as np
from django.db.models import QuerySet

from catalog.models import Offer
from catalog.selectors import counted
from recall.core.tags.mentions import Mentions
from recall.pipeline.reading import load_wordings


def suspects() -> QuerySet[Offer]:
    """All of them, since any may come to be read for its product."""
    return counted()


def dry_run(offer_ids: list[int]) -> None:
    offers = np.array(offer_ids, np.int64)
    Mentions.read(load_wordings(offers, np.zeros_like(offers))[1])
