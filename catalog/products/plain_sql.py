"""A storefront's queries are plain SQL: the ORM would take longer than the rest of the request."""

from collections.abc import Collection
from typing import Any

from django.db import connection

from catalog.models import Offer, Product, Seller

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
_PRODUCTS = """
SELECT public_id, COALESCE(redirect_to_id, id) FROM catalog_product WHERE public_id IN ({})
"""
_VARIANTS = """
SELECT own.id, other.id FROM catalog_variant AS own
JOIN catalog_variant AS other ON other.family = own.family
WHERE own.id IN ({}) AND own.family <> ''
"""
# For each leading offer: its product, the title shown, and an offer that can be bought.
CARDS = """
SELECT lead.id AS lead_key, product.id AS product_key, product.public_id, COALESCE((
    SELECT choice.value FROM catalog_offer AS carrier
    JOIN catalog_choice AS choice ON choice.offer_id = carrier.id
    WHERE carrier.product_id = product.id AND choice.field = 'title' AND choice.ended_at IS NULL
    ORDER BY choice.id DESC LIMIT 1
), CASE WHEN leader.suspended_at IS NULL THEN lead.title ELSE sold.title END) AS title,
seller.name, sold.external_id
FROM catalog_offer AS lead
JOIN catalog_product AS product ON product.id = lead.product_id
JOIN catalog_seller AS leader ON leader.id = lead.seller_id
JOIN catalog_offer AS sold ON sold.id = CASE
WHEN lead.available AND leader.suspended_at IS NULL THEN lead.id ELSE (
    SELECT MIN(other.id) FROM catalog_offer AS other
    JOIN catalog_seller AS rival ON rival.id = other.seller_id
    WHERE other.product_id = lead.product_id AND other.available AND rival.suspended_at IS NULL
) END
JOIN catalog_seller AS seller ON seller.id = sold.seller_id
WHERE lead.id IN ({})
"""

# For a higher package that joins them with its own tables.
OFFERS, PRODUCTS, SELLERS = (model._meta.db_table for model in (Offer, Product, Seller))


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


def product_keys(public_ids: Collection[str]) -> dict[str, int]:
    """The product that each known id names today: itself, or the one it was merged into."""
    return dict(rows_for(_PRODUCTS, public_ids))


def variants_of(product_keys: Collection[int]) -> dict[int, set[int]]:
    """For each of these products that has a family, all of its members."""
    found: dict[int, set[int]] = {}
    for key, member in rows_for(_VARIANTS, product_keys):
        found.setdefault(key, set()).add(member)
    return found


def policy_settings(name: str) -> dict[int | None, str]:
    """As stored, by category."""
    return dict(
        rows_for("SELECT category_id, value FROM catalog_policy WHERE name IN ({})", [name])
    )
