"""Brings offers' assessments up to date, in chunks that the workers share."""

import json
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from numpy.typing import NDArray

from anomalies import tasks
from anomalies.pipeline.assessing import FIELDS, PRICE_FIELDS, assess, assess_prices
from anomalies.pipeline.changes import (
    behind,
    notice_changes,
    scoring_fingerprint,
    store_assessments,
)
from anomalies.pipeline.reading import load_offers
from anomalies.pipeline.stored_models import Models
from anomalies.review.flags import refresh_flags
from anomalies.selectors import settled_reasons
from catalog.models import Offer
from common.arrays import Arrays
from common.progress import Progress
from engines.encoders.covers import PICTURED
from jobs.chunks import spread

OFFERS_PER_CHUNK = 2000


def score_offers(
    offers: QuerySet[Offer],
    models: Models | None,
    outside_tree: Collection[int],
    progress: Progress,
) -> int:
    """Score those that are behind, bring their flags into line, and return their number."""
    fingerprint = scoring_fingerprint(models)
    if not len(changes := notice_changes(behind(offers, models, outside_tree, fingerprint))):
        return 0
    is_repriced = (changes["only_repriced"] > 0) & bool(models)
    if models and models.encoders.photos:
        pictured = Offer.objects.filter(PICTURED).values_list("photo", flat=True)
        photos = [
            photo
            for piece in _pieces(changes[~is_repriced])
            for photo in pictured.filter(pk__among=piece["offer"].tolist())
        ]
        models.encoders.photos.encode_missing(photos, progress)

    if models and models.encoders.meanings:
        titles = Offer.objects.values_list("title", flat=True)
        changed = (piece["offer"].tolist() for piece in _pieces(changes[~is_repriced]))
        models.encoders.encode_titles(
            (title for ids in changed for title in titles.filter(pk__among=ids)), progress
        )

    progress.stage("Assessing offers", len(changes))
    pieces = [
        (piece, prices)
        for prices in (False, True)
        for piece in _pieces(changes[is_repriced == prices])
    ]
    chunks = ({"offers": piece["offer"], "prices": np.array(prices)} for piece, prices in pieces)
    common = {
        "version": np.array(models.version.pk if models else 0),
        "outside_tree": np.array(sorted(outside_tree), np.int64),
    }
    results = spread(tasks.assess_offers, chunks, common)
    for result, (piece, prices) in zip(results, pieces, strict=True):
        scored = zip(piece.tolist(), json.loads(result["rows"].tobytes()), strict=True)
        rows = {offer: (*revisions, fingerprint, *row) for (offer, *revisions, _, _), row in scored}
        with transaction.atomic():
            store_assessments(PRICE_FIELDS if prices else FIELDS, rows)
            refresh_flags(rows, own=outside_tree)
        progress.advance(len(piece))
    return len(changes)


def _pieces(changes: NDArray[Any]) -> Iterator[NDArray[Any]]:
    for start in range(0, len(changes), OFFERS_PER_CHUNK):
        yield np.sort(changes[start : start + OFFERS_PER_CHUNK], order="offer")


def score_chunk(given: Arrays) -> Arrays:
    offer_ids = given["offers"].tolist()
    models = Models.open(int(given["version"])) if given["version"] else None
    offers = load_offers(offer_ids, outside_tree := set(given["outside_tree"].tolist()))
    settled = settled_reasons(offer_ids)
    if models and given["prices"]:
        rows = assess_prices(offers, models, settled, outside_tree)
    else:
        rows = assess(offers, models, settled, outside_tree)
    return {"rows": np.frombuffer(json.dumps(rows).encode(), np.uint8)}
