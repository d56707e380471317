"""The catalog and the events, as the plain values that a build takes."""

from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
from django.db.models.functions import Left
from scipy.sparse import csr_array

from catalog.bulk import batches
from catalog.categories import SEPARATOR
from catalog.models import Category
from catalog.selectors import counted
from jobs.progress import Progress
from recall.core.histories import STRENGTHS, Histories
from recall.core.index import ABSENT, Rows
from recall.core.sparse import Ints
from recall.core.tagging import DESCRIPTION_LENGTH, Wording, tag_products
from recall.core.vocabulary import Vocabulary
from recall.models import MICROSECONDS, ShopperEvent

# More of a product's offers would only repeat its words.
OFFERS_READ = 8
EVENTS_AT_ONCE = 50_000


def tag_catalog(progress: Progress) -> tuple[Rows, Vocabulary, csr_array]:
    offers = counted().annotate(opening=Left("description", DESCRIPTION_LENGTH))
    values = offers.order_by("product_id", "-seller__is_own", "pk").values_list(
        "product", "pk", "category", "category__path", "title", "opening", "brand", "tags"
    )
    leads, categories, keys, rows = (array("q") for _ in range(4))

    def products() -> Iterator[list[Wording]]:
        for _, group in groupby(values.iterator(), key=itemgetter(0)):
            own = list(group)
            keys.extend(offer[1] for offer in own)
            rows.extend([len(leads)] * len(own))
            filed = Counter(offer[2:4] for offer in own if offer[2]).most_common(1)
            category, path = filed[0][0] if filed else (0, "")
            leads.append(own[0][1])
            categories.append(category)
            progress.advance(len(own))
            yield [
                Wording(title, opening, brand, path.split(SEPARATOR), tags)
                for *_, title, opening, brand, tags in own[:OFFERS_READ]
            ]

    progress.stage("Tagging offers", offers.count())
    vocabulary, weights = tag_products(products())
    order = np.argsort(keys)
    found = Rows(
        np.array(leads), np.array(categories), np.array(keys)[order], np.array(rows)[order]
    )
    return found, vocabulary, weights


def load_histories(rows: Rows) -> tuple[Ints, Histories]:
    """The shoppers' keys, and their histories by position among those."""
    events = ShopperEvent.objects.order_by("pk").values_list("shopper", "offer", "at", "action")
    blocks = [
        np.array([(*event[:2], event[2] / MICROSECONDS, STRENGTHS[event[3]]) for event in batch])
        for batch in batches(events.iterator(EVENTS_AT_ONCE), EVENTS_AT_ONCE)
    ]
    table = np.concatenate([np.empty((0, 4)), *blocks])
    products = rows.of_offers(table[:, 1].astype(np.int64))
    table, products = table[products != ABSENT], products[products != ABSENT]
    keys, shoppers = np.unique(table[:, 0].astype(np.int64), return_inverse=True)
    return keys, Histories.of_events(shoppers, products, table[:, 2], table[:, 3])


def tree_relations() -> list[tuple[str, str, float]]:
    pairs = Category.objects.exclude(parent=None).values_list("name", "parent__name")
    return [(name, parent, 1.0) for name, parent in pairs]
