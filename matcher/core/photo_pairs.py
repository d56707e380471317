"""Chooses the photo siamese's training photos, each with one that shows something else."""

import random
from collections.abc import Sequence

import numpy as np

from matcher.core.listing import Ints, Listing

# Photos are drawn a few from a category at a time, so that each finds a counterpart in its own.
DRAWN_TOGETHER = 8


def choose_training_photos(
    listings: Sequence[Listing], groups: Ints, *, most: int
) -> tuple[Ints, Ints]:
    """Photo ids, and for each the position among them of another product's, from its
    category if any is.

    Offers with one barcode, or likely of one product by `groups`, are never taken for different.
    """
    rng = random.Random(0)
    by_category: dict[int, list[int]] = {}
    for offer in {
        listing.photo: at for at, listing in enumerate(listings) if listing.photo
    }.values():
        by_category.setdefault(listings[offer].category, []).append(offer)
    handfuls = []
    for offers in by_category.values():
        rng.shuffle(offers)
        handfuls += [
            offers[at : at + DRAWN_TOGETHER] for at in range(0, len(offers), DRAWN_TOGETHER)
        ]
    rng.shuffle(handfuls)
    drawn = [offer for handful in handfuls for offer in handful][:most]

    categories, products = np.array([listings[offer].category for offer in drawn]), groups[drawn]
    barcodes = np.array([listings[offer].gtin for offer in drawn])
    unlike = []
    for at in range(len(drawn)):
        differs = (products != products[at]) & ((barcodes != barcodes[at]) | (barcodes == ""))
        if not differs.any():
            return np.empty(0, np.int64), np.empty(0, np.int64)
        near = differs & (categories == categories[at])
        unlike.append(rng.choice(np.flatnonzero(near if near.any() else differs)))
    return np.array([listings[offer].photo for offer in drawn], np.int64), np.array(
        unlike, np.int64
    )
