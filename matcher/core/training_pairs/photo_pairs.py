"""Chooses the photo siamese's training photos, each with one that shows something else."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from common.arrays import Ints
from matcher.core.offer import PlainOffer

# Photos are drawn a few from a category at a time, so that each finds a counterpart in its own.
DRAWN_TOGETHER = 8
# Fewer offers with one title are most likely one product, however unlike their photos.
FEWEST_TOLD_BY_LOOK = 10
LOOKS_COMPARED = 12


def choose_training_photos(
    offers: Sequence[PlainOffer],
    likely_groups: Ints,
    known_groups: Ints,
    *,
    count_matches: Callable[[int, int], int],
    most: int,
) -> tuple[Ints, Ints]:
    """Photo ids, and for each the position among them of another product's photo.

    That one is from its category if any is, and never has its barcode or its known group. Where
    the text tells no offers apart, it is the photo that shares the fewest keypoints with it.
    """
    rng = random.Random(0)
    drawn = _draw(offers, rng)[:most]
    photos = np.array([offers[offer].photo for offer in drawn], np.int64)
    categories = np.array([offers[offer].category for offer in drawn])
    barcodes = np.array([offers[offer].gtin for offer in drawn])
    likely, known = likely_groups[drawn], known_groups[drawn]
    unlike = []
    for at, photo in enumerate(photos.tolist()):
        may_differ = (known != known[at]) & ((barcodes != barcodes[at]) | (barcodes == ""))
        differs = may_differ & (likely != likely[at])
        if differs.any():
            near = differs & (categories == categories[at])
            unlike.append(rng.choice(np.flatnonzero(near if near.any() else differs)))
        elif may_differ.any() and len(drawn) >= FEWEST_TOLD_BY_LOOK:
            others = rng.choices(np.flatnonzero(may_differ).tolist(), k=LOOKS_COMPARED)
            matches = [count_matches(photo, int(photos[other])) for other in others]
            unlike.append(others[np.argmin(matches)])
        else:
            return np.empty(0, np.int64), np.empty(0, np.int64)
    return photos, np.array(unlike, np.int64)


def _draw(plain_offers: Sequence[PlainOffer], rng: random.Random) -> list[int]:
    """One offer for each photo, shuffled."""
    showing = {plain.photo: at for at, plain in enumerate(plain_offers) if plain.photo}
    by_category: dict[int, list[int]] = {}
    for offer in showing.values():
        by_category.setdefault(plain_offers[offer].category, []).append(offer)
    handfuls = []
    for offers in by_category.values():
        rng.shuffle(offers)
        handfuls += [
            offers[at : at + DRAWN_TOGETHER] for at in range(0, len(offers), DRAWN_TOGETHER)
        ]
    rng.shuffle(handfuls)
    return [offer for handful in handfuls for offer in handful]
