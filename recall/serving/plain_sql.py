"""A storefront's queries are plain SQL: the ORM would take longer than the rest of the request."""

from collections.abc import Collection
from typing import Any

from django.db import connection

# The offers that `catalog.selectors.counted` has.
_OFFERS = """
SELECT offer.id, offer.title, offer.brand, category.name, product.id, product.public_id
FROM catalog_offer AS offer
JOIN catalog_seller AS seller ON seller.id = offer.seller_id AND seller.suspended_at IS NULL
JOIN catalog_product AS product ON product.id = offer.product_id
LEFT JOIN catalog_category AS category ON category.id = offer.category_id
WHERE offer.product_id IN ({}) AND NOT offer.is_reverted
ORDER BY seller.is_own DESC, offer.id
"""


def rows_for(statement: str, values: Collection[int] | Collection[str]) -> list[tuple[Any, ...]]:
    """The values take the place of the statement's `{}`."""
    if not values:
        return []
    with connection.cursor() as cursor:
        cursor.execute(statement.format(", ".join(["%s"] * len(values))), [*values])
        return list(cursor.fetchall())


def offers_of(product_keys: Collection[int]) -> list[tuple[Any, ...]]:
    """Leading offers first: key, title, brand, category's name, and the product's key and id."""
    return rows_for(_OFFERS, product_keys)
