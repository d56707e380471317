"""Brings offers' assessments up to date, in chunks that the workers share."""

import json
from collections.abc import Collection

import numpy as np
from django.db.models import QuerySet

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
from anomalies.selectors import settled_reasons
from catalog.models import Offer
from common.arrays import Arrays
from common.bulk import batches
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
    """Score those that are behind, and return their number."""
    fingerprint = scoring_fingerprint(models, outside_tree)
    if not (changes := notice_changes(offers, fingerprint)):
        return 0
    if models and models.encoders.photos:
        photos = behind(offers, fingerprint).filter(PICTURED).values_list("photo", flat=True)
        models.encoders.photos.encode_missing(list(photos), progress)

    progress.stage("Assessing offers", len(changes))
    pieces = [
        (sorted(batch), bool(models and repriced))
        for repriced in (False, True)
        for batch in batches((c for c in changes if c.only_repriced == repriced), OFFERS_PER_CHUNK)
    ]
    chunks = (
        {"offers": np.array([change.offer for change in piece]), "prices": np.array(prices)}
        for piece, prices in pieces
    )
    common = {
        "version": np.array(models.version.pk if models else 0),
        "outside_tree": np.array(sorted(outside_tree), np.int64),
    }
    results = spread(tasks.assess_offers, chunks, common)
    for result, (piece, prices) in zip(results, pieces, strict=True):
        scored = zip(piece, json.loads(result["rows"].tobytes()), strict=True)
        store_assessments(
            PRICE_FIELDS if prices else FIELDS,
            {c.offer: (c.revision, c.content_revision, fingerprint, *row) for c, row in scored},
        )
        progress.advance(len(piece))
    return len(changes)


def score_chunk(given: Arrays) -> Arrays:
    offer_ids = given["offers"].tolist()
    models = Models.open(int(given["version"])) if given["version"] else None
    offers = load_offers(offer_ids, set(given["outside_tree"].tolist()))
    settled = settled_reasons(offer_ids)
    if models and given["prices"]:
        rows = assess_prices(offers, models, settled)
    else:
        rows = assess(offers, models, settled)
    return {"rows": np.frombuffer(json.dumps(rows).encode(), np.uint8)}
