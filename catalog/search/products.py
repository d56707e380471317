"""Finding products and paging through them, at a cost that does not grow with the catalog."""

import re
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from catalog import limits
from catalog.categories.paths import SEPARATOR
from catalog.models import Category, Offer, Product, Seller
from catalog.products.choices import TITLE, in_force
from catalog.search import index
from catalog.search.spelling import respell
from catalog.search.terms import holding, read_terms, read_words
from catalog.selectors import unreverted

# Of more offers than this, the products are not counted but only read a page at a time.
MOST_GATHERED = 2_000
# If so many of the first products match, a walk down the list soon fills a page.
COMMON_IN_HEAD, HEAD = 10, 500
# Otherwise, the products of up to so many offers are gathered and sorted.
MOST_SORTED = 50_000
_PLACE = re.compile(r"([0-9]{1,9})-([0-9]{1,18})")


class Found(NamedTuple):
    """Those with the most offers first."""

    products: QuerySet[Product]
    # None if nothing narrows the search.
    at_least: int | None = None
    is_counted: bool = False
    # What was sought instead of a query that found nothing.
    respelled: str = ""


@dataclass(frozen=True)
class Page:
    products: list[Product]
    # The places that the neighbouring pages end before and begin after. Empty without one.
    before: str
    after: str


def find_products(
    query: str = "", *, category: Category | None = None, seller: Seller | None = None
) -> Found:
    """Products with an offer that holds every word.

    Words are sought in titles, brands, part numbers, barcodes and sellers' ids, without regard to
    case, accents, hyphens or the punctuation around them; a product's id finds it too.
    """
    query = query.replace("\0", " ").strip()[: limits.TITLE_LENGTH]
    words, offers = read_words(query), _offers_within(category, seller)
    if not (words or category or seller):
        return Found(_listed().filter(Exists(offers.filter(product=OuterRef("pk")))))
    found = _find(offers, query, words)
    if not found.at_least and (meant := respell(offers, words)):
        return _find(offers, query, meant)._replace(respelled=" ".join(meant))
    return found


def page_of(products: QuerySet[Product], *, length: int, after: str = "", before: str = "") -> Page:
    """A place that cannot be read, or that nothing lies beyond, gives the first page."""
    if rows := _beyond(products, after, length + 1, backwards=False):
        rows, has_previous, has_next = rows[:length], True, len(rows) > length
    elif len(rows := _beyond(products, before, length + 1, backwards=True)) > length:
        rows, has_previous, has_next = rows[:length][::-1], True, True
    else:
        rows = list(products.values_list("size", "pk")[: length + 1])
        rows, has_previous, has_next = rows[:length], False, len(rows) > length
    loaded = described(Product.objects.all()).in_bulk([pk for _, pk in rows])
    return Page(
        # Less any that a merge has emptied this moment.
        [product for _, pk in rows if not (product := loaded[pk]).redirect_to_id],
        before="{}-{}".format(*rows[0]) if has_previous else "",
        after="{}-{}".format(*rows[-1]) if has_next else "",
    )


def described(products: QuerySet[Product]) -> QuerySet[Product]:
    """Each with its `offer_count` and `seller_count`."""
    own = Offer.objects.filter(product=OuterRef("pk"))
    together = own.values("product")
    return products.annotate(
        offer_count=Subquery(together.annotate(n=Count("pk")).values("n")),
        seller_count=Subquery(together.annotate(n=Count("seller", distinct=True)).values("n")),
    )


def _listed() -> QuerySet[Product]:
    return Product.objects.filter(redirect_to=None).order_by("-size", "pk")


def _find(offers: QuerySet[Offer], query: str, words: list[str]) -> Found:
    terms = read_terms(words)
    worded = holding(terms)
    named = _named(offers, query, worded) if words else set()

    def gather(most: int) -> tuple[set[int], bool]:
        """The products of so many offers, and whether that is all."""
        if words:
            found = index.matching(offers, partial(holding, terms), field="product", most=most)
        else:
            found = list(offers.values_list("product", flat=True)[:most])
        return {*found, *named}, len(found) < most

    keys, is_counted = gather(MOST_GATHERED)
    if is_counted:
        return Found(_listed().filter(pk__among=keys), len(keys), is_counted)
    holds = Q(Exists(offers.filter(worded, product=OuterRef("pk"))))
    wanted = holds | Q(pk__among=named) if named else holds
    # Where the list's head has few of them, a walk down it might have to go all the way.
    if not _is_common(holds):
        more, are_all = gather(MOST_SORTED)
        wanted = Q(pk__among=more) if are_all else wanted
    return Found(_listed().filter(wanted), len(keys))


def _is_common(holds: Q) -> bool:
    head = Product.objects.filter(pk__in=_listed().values("pk")[:HEAD])
    return head.filter(holds)[:COMMON_IN_HEAD].count() == COMMON_IN_HEAD


def _beyond(
    products: QuerySet[Product], place: str, most: int, *, backwards: bool
) -> list[tuple[int, int]]:
    """Sizes and keys, the nearest first."""
    if not (parts := _PLACE.fullmatch(place)):
        return []
    size, pk = map(int, parts.groups())
    rows = (products.reverse() if backwards else products).values_list("size", "pk")
    # With OR between these, the database would read the index from the start of that size.
    alike = rows.filter(Q(pk__lt=pk) if backwards else Q(pk__gt=pk), size=size)
    others = rows.filter(Q(size__gt=size) if backwards else Q(size__lt=size))
    found = list(alike[:most])
    return [*found, *others[: most - len(found)]]


def _offers_within(category: Category | None, seller: Seller | None) -> QuerySet[Offer]:
    offers = unreverted()
    if category:
        below = Category.with_retired.filter(path__startswith=category.path + SEPARATOR)
        offers = offers.filter(category__among=[category.pk, *below.values_list("pk", flat=True)])
    return offers.filter(seller=seller) if seller else offers


def _named(offers: QuerySet[Offer], query: str, worded: Q) -> set[int]:
    """The products that have the query for an id, or its words in a curator's title."""
    typed = {query, query.strip("\"'“”,;")}
    ids = {*typed, *map(str.upper, typed), *map(str.lower, typed)}
    with_id = Product.objects.filter(public_id__in=ids)
    holders = offers.filter(product__in=with_id.values(key=Coalesce("redirect_to", "pk")))
    titled = offers.filter(pk__in=in_force().filter(worded, field=TITLE).values("offer"))
    return set(holders.values_list("product", flat=True).union(titled.values("product")))
