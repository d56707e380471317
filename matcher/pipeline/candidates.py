"""Each offer's terms, read once, and the search among them for whom to compare it with."""

import hashlib

import numpy as np

from common.arrays import Arrays, Ints, positions
from common.bulk import BATCH_SIZE, put_rows
from common.progress import Progress
from jobs.chunks import spread
from matcher import tasks
from matcher.core.candidates.rare_terms import CandidateIndex, index_arrays, pack_terms
from matcher.core.graph import distinct, distinct_keys, no_pairs
from matcher.core.offer import PlainOffer
from matcher.models import OfferTerms
from matcher.pipeline.photos import find_by_photo
from matcher.store.offers import load_offers
from matcher.store.stored_models import Models

OFFERS_PER_CHUNK = 3000


def read_offers(offer_ids: Ints, progress: Progress) -> list[str]:
    """Store the offers' terms, and return a digest of each one's text and photo."""
    if len(offer_ids):
        progress.stage("Reading offers", len(offer_ids))
    digests: list[str] = []
    for result in spread(tasks.read_offers, _in_chunks("offers", offer_ids)):
        digests += result["digests"].astype(str).tolist()
        progress.advance(len(result["digests"]))
    return digests


def find_candidates(offer_ids: Ints, models: Models | None, progress: Progress) -> Ints:
    """The keys of the pairs to compare. The offers' terms must be stored."""
    if not len(offer_ids):
        return no_pairs()
    progress.stage("Finding candidates", len(offer_ids))
    index = _load_index()
    found = []
    chunks = _in_chunks("rows", positions(index["catalog"], offer_ids))
    for result in spread(tasks.find_candidates, chunks, index):
        found.append(result["keys"])
        progress.advance(int(result["asked"]))
    by_photo = find_by_photo(models.networks.photos if models else None, offer_ids, progress)
    return distinct(np.concatenate([by_photo, *found]))


def _in_chunks(name: str, numbers: Ints) -> list[Arrays]:
    starts = range(0, len(numbers), OFFERS_PER_CHUNK)
    return [{name: numbers[start : start + OFFERS_PER_CHUNK]} for start in starts]


def read_chunk(given: Arrays) -> Arrays:
    offers = load_offers(given["offers"])
    terms = zip(given["offers"].tolist(), map(pack_terms, offers), strict=True)
    put_rows(OfferTerms, ["offer_id", "packed"], terms)
    return {"digests": np.array([_digest(offer) for offer in offers], "S32")}


def _digest(offer: PlainOffer) -> str:
    texts = offer.title, offer.gtin, offer.brand, offer.mpn, offer.description
    return hashlib.blake2b(repr((*texts, offer.photo)).encode(), digest_size=16).hexdigest()


def _load_index() -> Arrays:
    rows = OfferTerms.objects.order_by("offer").values_list("offer", "packed")
    catalog, packed = [], []
    for offer, terms in rows.iterator(10 * BATCH_SIZE):
        catalog.append(offer)
        packed.append(bytes(terms))
    return {"catalog": np.array(catalog, np.int64), **index_arrays(packed)}


def search_chunk(given: Arrays) -> Arrays:
    catalog, found = given["catalog"], CandidateIndex(given).search(given["rows"])
    keys = distinct_keys((catalog[asked], catalog[candidates]) for asked, candidates in found)
    return {"keys": keys, "asked": np.array(len(given["rows"]))}
