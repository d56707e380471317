"""Sellers' own names for categories, and what curators have mapped them to.

Whatever a seller sends as a category is stored as one. Which of these make up the marketplace's
tree is worked out here.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from django.db import connection, transaction
from django.utils.translation import gettext

from catalog.categories.filing import Filing
from catalog.categories.paths import find_category
from catalog.corrections import announce, announce_refiling
from catalog.models import Category, CategoryName, Offer, Seller
from catalog.photos.linking import IMPORT_LOCK
from catalog.products import membership
from catalog.text import quoted
from common.bulk import update_rows
from common.errors import Refused
from jobs.locks import lock

# Of each category, enough sellers to tell whether two send it unmapped. It steps along an index
# from one seller to the next, since the publisher asks for each batch and cannot read every offer.
_FIRST_SENDERS = """
WITH RECURSIVE sender (category, seller, wanted) AS (
    SELECT id, CAST(0 AS bigint),
        2 + (SELECT COUNT(*) FROM catalog_categoryname WHERE sent_category_id = category.id)
    FROM catalog_category AS category WHERE origin = %s
    UNION ALL
    SELECT category, (
        SELECT MIN(seller_id) FROM catalog_offer
        WHERE sent_category_id = sender.category AND seller_id > sender.seller
    ), wanted - 1
    FROM sender WHERE seller IS NOT NULL AND wanted > 0
)
SELECT seller, category FROM sender WHERE seller > 0
"""


def load_mappings(sent_ids: Collection[int]) -> dict[tuple[str, int | None], int]:
    """The category meant, by the seller's name and the category that it sends."""
    names = CategoryName.objects.filter(sent_category__in=sent_ids)
    rows = names.values_list("seller__name", "sent_category", "category")
    return {row[:2]: row[2] for row in rows}


def has_imported_tree() -> bool:
    return Category.objects.filter(origin=Category.Origin.FILE).exists()


def outside_imported_tree() -> set[int]:
    """`own_category_ids` where a tree was imported."""
    return own_category_ids() if has_imported_tree() else set()


def own_category_ids() -> set[int]:
    """The categories that are only a partner's name for something, and no part of the tree.

    One partner alone sends it, while the shop files its own offers elsewhere or has imported its
    tree; or all who send it have had it mapped away. What a curator or an admin chose is in the
    tree, and so is all above it.
    """
    names = list(CategoryName.objects.values_list("seller", "sent_category", "category"))
    own_sellers = set(Seller.objects.filter(is_own=True).values_list("pk", flat=True))
    shops = Offer.objects.filter(seller__in=own_sellers).exclude(sent_category=None)
    shop_has_tree = has_imported_tree() or shops.exists()
    if not (shop_has_tree or names):
        return set()

    rows = list(Category.with_retired.values_list("pk", "parent", "origin", "is_retired"))
    parents = {pk: parent for pk, parent, _, _ in rows}
    retired = {pk for pk, _, _, is_retired in rows if is_retired}
    mapped = {(seller, sent) for seller, sent, _ in names}
    senders: dict[int, list[bool]] = defaultdict(list)
    with connection.cursor() as cursor:
        cursor.execute(_FIRST_SENDERS, [Category.Origin.FEED.value])
        for seller, sent in cursor.fetchall():
            if (seller, sent) not in mapped:
                senders[sent].append(seller in own_sellers)
    corrected = Offer.objects.filter(corrected_category__gt=0)  # a range, which an index serves
    tree = {
        *(sent for sent, who in senders.items() if not shop_has_tree or len(who) > 1 or any(who)),
        *(category for _, _, category in names),
        *corrected.values_list("corrected_category", flat=True).distinct(),
        *(pk for pk, _, origin, _ in rows if origin != Category.Origin.FEED),
    }
    # A retired category's parent is its successor, which so inherits its standing.
    in_use = {*senders, *(sent for _, sent in mapped)}
    return with_ancestors(in_use, parents) - with_ancestors(tree, parents) - retired


@transaction.atomic
def map_name(*, seller: Seller, name: Category | str, category: Category) -> int:
    """File what this seller sends under `name` in `category`, from now on too.

    Returns how many offers that moved. Those that a curator moved singly stay where they are.
    """
    sent = _lock_name(name)
    names = CategoryName.objects.filter(seller=seller, sent_category=sent)
    if names.filter(category=category).exists():
        return 0
    if not (names.exists() or Offer.objects.filter(seller=seller, sent_category=sent).exists()):
        raise Refused(
            gettext("%(seller)s has no offers under %(name)s.")
            % {"seller": seller.name, "name": quoted(sent.path, 200)}
        )
    if category != sent:
        require_in_tree([category.pk])
    CategoryName.objects.update_or_create(
        seller=seller, sent_category=sent, defaults={"category": category}
    )
    return _refile(seller, sent, category)


def accept_name(*, seller: Seller, name: Category | str) -> int:
    """Take the name into the tree as a category like any other. `unmap_name` undoes that."""
    category = find_category(name) if isinstance(name, str) else name
    return map_name(seller=seller, name=category, category=category)


@transaction.atomic
def unmap_name(*, seller: Seller, name: Category | str) -> int:
    """Put the seller's offers back under the name that it sends. Returns how many."""
    sent = _lock_name(name)
    removed, _ = CategoryName.objects.filter(seller=seller, sent_category=sent).delete()
    return _refile(seller, sent, sent) if removed else 0


def require_in_tree(category_ids: Iterable[int]) -> None:
    if own := own_category_ids().intersection(category_ids):
        path = Category.objects.get(pk=min(own)).path
        raise Refused(
            gettext("%(path)s is only a seller’s own name. Accept it as a category first.")
            % {"path": quoted(path, 200)}
        )


def _lock_name(name: Category | str) -> Category:
    # In an import's order. An import reads the mappings once, when it starts.
    lock(IMPORT_LOCK)
    lock(membership.LOCK)
    return find_category(name, or_retired=True) if isinstance(name, str) else name


def _refile(seller: Seller, sent: Category, category: Category) -> int:
    offers = Offer.objects.filter(seller=seller, sent_category=sent, corrected_category=None)
    filing = Filing.load()
    rows = [
        (pk, old, filing.place(category.pk, title), revision + 1)
        for pk, old, title, revision in offers.values_list("pk", "category", "title", "revision")
    ]
    announce(row[0] for row in rows)
    announce_refiling(row[:3] for row in rows)
    update_rows(Offer, ("category_id", "revision"), [(row[0], *row[2:]) for row in rows])
    return len(rows)


def with_ancestors(category_ids: Iterable[int], parents: Mapping[int, int | None]) -> set[int]:
    found: set[int] = set()
    for start in category_ids:
        category: int | None = start
        while category is not None and category not in found:
            found.add(category)
            category = parents.get(category)
    return found
