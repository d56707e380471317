"""A storefront's queries about what is published. Plain SQL, as in `catalog.products.plain_sql`."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import connection

from catalog.products.plain_sql import CARDS, rows_for
from common.bulk import batches

_PUBLISHED = """
SELECT product_key, public_id FROM publishing_version
WHERE until IS NULL AND record IS NOT NULL AND product_key IN ({})
"""
_OFFERS = "SELECT id, product_key FROM publishing_publishedoffer WHERE id IN ({})"
_CARDS = f"""
SELECT card.*, published.public_id, {{title}} FROM ({CARDS}) AS card
LEFT JOIN publishing_version AS published ON published.product_key = card.product_key
    AND published.until IS NULL AND published.record IS NOT NULL
"""
_TITLE = {
    "postgresql": "published.record ->> 'title'",
    "sqlite": "json_extract(published.record, '$.title')",
}


def published_ids(product_keys: Collection[int]) -> dict[int, str]:
    return dict(rows_for(_PUBLISHED, product_keys))


def products_of_offers(offer_keys: Iterable[int]) -> list[tuple[int, int]]:
    """Those that are published, each with the key of the product that it is published in."""
    return [row for batch in batches(offer_keys) for row in rows_for(_OFFERS, batch)]


def cards_of(lead_keys: Collection[int]) -> list[tuple[Any, ...]]:
    """The catalog's cards, each followed by the id and title under which it is published."""
    return rows_for(_CARDS.replace("{title}", _TITLE[connection.vendor]), lead_keys)
