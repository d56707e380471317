"""Each offer's terms, read once, and the search among them for whom to compare it with."""

import hashlib
from collections.abc import Iterator

import numpy as np

from common.arrays import Arrays, Ints
from common.progress import Progress
from jobs.chunks import spread
from matcher import tasks
from matcher.core.candidates.rare_terms import pack_terms
from matcher.core.graph import distinct, distinct_keys, no_pairs, pair_keys
from matcher.core.offer import PlainOffer
from matcher.pipeline.photos import find_by_photo
from matcher.store.candidate_index import open_index, renew_index, store_terms
from matcher.store.named_products import named_pairs
from matcher.store.offers import load_offers
from matcher.store.stored_models import Models

OFFERS_PER_CHUNK = 3000


def read_offers(offer_ids: Ints) -> Iterator[list[str]]:
    """Store the offers' terms. For each chunk, a digest of each offer's text and photo."""
    for result in spread(tasks.read_offers, _in_chunks(offer_ids)):
        yield result["digests"].astype(str).tolist()


def find_candidates(
    offer_ids: Ints, models: Models | None, progress: Progress, *, beside_run: bool = False
) -> Ints:
    """The keys of the pairs to compare. The offers' terms must be stored."""
    found = stream_candidates(offer_ids, models, progress, beside_run=beside_run)
    return distinct(np.concatenate([no_pairs(), *found]))


def stream_candidates(
    offer_ids: Ints, models: Models | None, progress: Progress, *, beside_run: bool = False
) -> Iterator[Ints]:
    """As `find_candidates`, in batches. A pair may be in several."""
    if not len(offer_ids):
        return
    if not beside_run:
        renew_index(progress)
    progress.stage("Finding candidates", len(offer_ids))
    chunks = _in_chunks(offer_ids, beside_run=np.array(beside_run))
    for result, chunk in zip(spread(tasks.find_candidates, chunks), chunks, strict=True):
        yield result["keys"]
        progress.advance(len(chunk["offers"]))
    yield pair_keys(*named_pairs(offer_ids))
    yield find_by_photo(models.networks.photos if models else None, offer_ids, progress)


def _in_chunks(offer_ids: Ints, **more: np.ndarray) -> list[Arrays]:
    starts = range(0, len(offer_ids), OFFERS_PER_CHUNK)
    return [{"offers": offer_ids[start : start + OFFERS_PER_CHUNK], **more} for start in starts]


def read_chunk(given: Arrays) -> Arrays:
    offers = load_offers(given["offers"])
    store_terms(dict(zip(given["offers"].tolist(), map(pack_terms, offers), strict=True)))
    return {"digests": np.array([_digest(offer) for offer in offers], "S32")}


def _digest(offer: PlainOffer) -> str:
    texts = offer.title, offer.gtin, offer.brand, offer.mpn, offer.description
    return hashlib.blake2b(repr((*texts, offer.photo)).encode(), digest_size=16).hexdigest()


def search_chunk(given: Arrays) -> Arrays:
    index = open_index(beside_run=given["offers"] if given["beside_run"] else None)
    return {"keys": distinct_keys(index.search(given["offers"]))}
