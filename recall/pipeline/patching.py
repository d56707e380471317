"""Takes a few changed products into a large index, without building it again."""

from collections.abc import Collection

import numpy as np
from django.db import transaction
from django.db.models import Sum

from common.arrays import pack_arrays
from common.messages import Message
from common.progress import Progress
from recall.builds import read_patches, restamp
from recall.core.scoring.index import ABSENT, Rows
from recall.core.scoring.patches import Patch
from recall.core.sparse import Ints
from recall.core.tags.mentions import Mentions
from recall.models import Build, IndexPatch
from recall.pipeline.changes import STATE, Change, changed_ranges, record_seen
from recall.pipeline.reading import load_products
from recall.pipeline.tagging import read_mentions

# A smaller index is built again in a few seconds, and a few products can change its edges.
FEWEST_PRODUCTS = 2_000
# It is built again once its patches have more offers than this share of its products, or than this.
PATCHED_SHARE, MOST_PATCHED = 0.1, 20_000
# Each run leaves a patch. When there are this many, they become one.
MOST_PATCHES = 20


def patch_index(build: Build, offer_ids: Collection[int] | None, progress: Progress) -> int | None:
    """Take in what has changed of these offers, or of all, and return how many that is.

    None, and nothing is stored, where a build is called for.
    """
    if (products := build.metrics["products"]) < FEWEST_PRODUCTS:
        return None
    stored = IndexPatch.objects.filter(file=build.file)
    room = min(PATCHED_SHARE * products, MOST_PATCHED)
    room -= stored.aggregate(offers=Sum("offers", default=0))["offers"]
    changes: list[Change] = []
    differing, changed = [np.empty(0, STATE)], 0
    for change in changed_ranges(offer_ids):
        changes.append(change)
        differing.append(change.differing())
        if (changed := changed + len(np.unique(differing[-1]["offer"]))) > room:
            return None
    touched = np.concatenate(differing)
    patch = _read(np.unique(touched["product"]), touched["offer"], progress) if changed else None

    with transaction.atomic():
        record_seen(changes)
        if patch:
            offers = max(len(patch.mentions), changed)
            if stored.count() >= MOST_PATCHES:
                patch = Patch.joined([*read_patches(build), patch])
                offers += stored.aggregate(offers=Sum("offers"))["offers"]
                stored.delete()
            content = pack_arrays(patch.to_arrays())
            IndexPatch.objects.create(file=build.file, offers=offers, content=content)
            restamp()
    if changed:
        progress.note(
            Message(
                "The tag network has taken in %(number)s new or changed offers.", number=changed
            )
        )
    return changed


def _read(products: Ints, offers: Ints, progress: Progress) -> Patch:
    rows, wanted = load_products(products.tolist())
    chunks = read_mentions(wanted.offers, wanted.categories, progress)
    gone = np.setdiff1d(offers, rows.offers)
    listed, places = np.r_[rows.offers, gone], np.r_[rows.rows, np.full(len(gone), ABSENT)]
    order = np.argsort(listed)
    return Patch(
        Rows(rows.leads, rows.categories, listed[order], places[order]),
        Mentions.joined(map(Mentions.from_arrays, chunks)),
        wanted.sizes,
    )
