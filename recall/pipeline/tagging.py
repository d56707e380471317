"""Tags the catalog. Only offers that changed are read, in chunks that the workers share."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Arrays, pack_arrays, unpack_arrays
from common.bulk import batches
from common.progress import Progress
from jobs.chunks import spread
from recall import tasks
from recall.core.scoring.index import Rows
from recall.core.sparse import Ints
from recall.core.tags.mentions import Mentions
from recall.core.tags.tagging import tag_products
from recall.core.tags.vocabulary import Vocabulary
from recall.models import TermBlock
from recall.pipeline.reading import OffersRead, load_products, load_wordings

OFFERS_PER_CHUNK = 4000
# Each small change leaves a small block. When there are more than this, they are read as one.
MOST_SMALL_BLOCKS = 20


def tag_catalog(progress: Progress) -> tuple[Rows, Vocabulary, csr_array]:
    rows, wanted = load_products()
    blocks = _usable_blocks(wanted)
    known = np.concatenate([np.empty(0, np.int64), *blocks.values()])
    unread = ~np.isin(wanted.offers, known)
    blocks |= _read(wanted.offers[unread], wanted.categories[unread], progress)

    progress.stage("Tagging products")
    stored = np.concatenate([np.empty(0, np.int64), *blocks.values()])
    order = np.argsort(stored)
    places = order[np.searchsorted(stored, wanted.offers, sorter=order)]
    mentions = Mentions.joined(map(_load, blocks))
    return rows, *tag_products(mentions, places, wanted.sizes)


def _usable_blocks(wanted: OffersRead) -> dict[int, Ints]:
    """Each block's offers, with 0 for those that changed or no longer count.

    A block is never rewritten: once half of it is of no use, the rest is read again.
    """
    stamps = np.full(wanted.offers.max(initial=0) + 2, -1)
    stamps[wanted.offers] = wanted.stamps
    blocks, spent = {}, []
    for pk, packed in TermBlock.objects.order_by("-pk").values_list("pk", "contents"):
        contents = unpack_arrays(bytes(packed))
        offers = contents["offers"]
        usable = stamps.take(offers, mode="clip") == contents["stamps"]
        if usable.mean() > 0.5:
            blocks[pk] = offers * usable
            stamps[offers[usable]] = -1
        else:
            spent.append(pk)
    small = [pk for pk, offers in blocks.items() if len(offers) < OFFERS_PER_CHUNK // 4]
    if len(small) > MOST_SMALL_BLOCKS:
        spent += small
    for batch in batches(spent):
        TermBlock.objects.filter(pk__in=batch).only("pk").delete()
    return {pk: blocks[pk] for pk in sorted(blocks.keys() - set(spent))}


def _read(offers: Ints, categories: Ints, progress: Progress) -> Iterator[tuple[int, Ints]]:
    for result in read_mentions(offers, categories, progress):
        contents = {name: result.pop(name) for name in ("offers", "stamps")}
        block = TermBlock.objects.create(
            contents=pack_arrays(contents), mentions=pack_arrays(result)
        )
        yield block.pk, contents["offers"]


def read_mentions(offers: Ints, categories: Ints, progress: Progress) -> Iterator[Arrays]:
    if len(offers):
        progress.stage("Reading offers", len(offers))
    pieces = (slice(at, at + OFFERS_PER_CHUNK) for at in range(0, len(offers), OFFERS_PER_CHUNK))
    chunks = ({"offers": offers[piece], "categories": categories[piece]} for piece in pieces)
    for result in spread(tasks.read_offers, chunks):
        progress.advance(len(result["offers"]))
        yield result


def read_chunk(given: Arrays) -> Arrays:
    stamps, wordings = load_wordings(given["offers"], given["categories"])
    return {"offers": given["offers"], "stamps": stamps, **Mentions.read(wordings).to_arrays()}


def _load(block_id: int) -> Mentions:
    packed = TermBlock.objects.values_list("mentions", flat=True).get(pk=block_id)
    return Mentions.from_arrays(unpack_arrays(bytes(packed)))
