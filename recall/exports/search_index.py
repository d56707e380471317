"""Tables for a search index. They are of the products as they are now, with curators' answers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from catalog.exports import ExportTable
from catalog.models import Product
from catalog.products.plain_sql import variants_of
from catalog.selectors import counted
from common.bulk import BATCH_SIZE, batches
from common.progress import SILENT, Progress
from recall.core.graph.network import BANNED
from recall.core.graph.shortlists import Shortlists
from recall.core.scoring.ranking import Ranker
from recall.serving.current import current_ranker
from recall.serving.shelf import Shelf
from recall.serving.similarity import Subject, compare, most_similar

DECIMALS = 4
# In a larger catalog, each product is compared with a shortlist and not with all others.
MOST_COMPARED = 30_000
COMPARED_AT_ONCE, SHORTLISTED_AT_ONCE = 32, 256


def tag_table() -> ExportTable:
    ranker = current_ranker()
    network = ranker.network

    def lines() -> Iterator[tuple[object, ...]]:
        for names, product in _subjects(ranker):
            weights: dict[int, float] = defaultdict(float)
            for taste in product.tastes:
                heads = network.heads[taste.tags].tolist()
                for head, weight in zip(heads, taste.weights.tolist(), strict=True):
                    weights[head] = max(weights[head], weight)
            ranked = sorted(weights.items(), key=itemgetter(1), reverse=True)
            for head, weight in ranked:
                yield *names, network.label(head), round(weight / ranked[0][1], DECIMALS)

    return ("product", "seller", "id", "tag", "weight"), lines()


def synonym_table() -> ExportTable:
    network = current_ranker().network
    pairs = {
        (network.label(head), name)
        for tag, head in enumerate(network.heads.tolist())
        if head != BANNED
        for name in (network.label(tag), network.vocabulary.labels[tag])
        if name.casefold() != network.label(head).casefold()
    }
    return ("tag", "synonym"), iter(sorted(pairs))


def similar_table(*, limit: int, progress: Progress = SILENT) -> ExportTable:
    ranker = current_ranker()
    shelf = Shelf(ranker.index.rows)
    shelf.look_up(range(len(ranker.index.rows)))
    shelf.flagged(range(len(ranker.index.rows)))

    is_large = len(ranker.index.rows) > MOST_COMPARED
    shortlists = Shortlists(ranker.index.products) if is_large else None

    def lines() -> Iterator[tuple[object, ...]]:
        progress.stage("Comparing products", Product.objects.filter(redirect_to=None).count())
        for batch in batches(
            _subjects(ranker), SHORTLISTED_AT_ONCE if is_large else COMPARED_AT_ONCE
        ):
            families = variants_of([product.key for _, product in batch])
            least = limit + max(map(len, families.values()), default=0)
            found = compare(ranker, [product for _, product in batch], shortlists, limit=least)
            for (names, product), compared in zip(batch, found, strict=True):
                variants = families.get(product.key, ())
                scores = most_similar(
                    ranker, product, shelf, limit=limit, compared=compared, variants=variants
                )
                for rank, (row, score) in enumerate(scores.items(), start=1):
                    card = shelf.card(row)
                    similar = card.public_id, card.seller, card.offer_id
                    yield *names, *similar, rank, round(score, DECIMALS)
            progress.advance(len(batch))

    names = ("product", "seller", "id")
    return (*names, *(f"similar_{name}" for name in names), "rank", "score"), lines()


def _subjects(ranker: Ranker) -> Iterator[tuple[tuple[str, ...], Subject]]:
    """Each product, after its id and the seller and id of the offer that titles it."""
    names = "product__public_id", "seller__name", "external_id"
    offers = counted().order_by("product_id", "-seller__is_own", "pk")
    values = offers.values_list("product", *names, "pk", "title", "brand", "category__name")
    for key, group in groupby(values.iterator(BATCH_SIZE), key=itemgetter(0)):
        own = list(group)
        yield own[0][1:4], Subject.of(ranker, key, [offer[4:] for offer in own])
