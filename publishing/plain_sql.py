"""A storefront's queries about what is published. Plain SQL, as in `catalog.products.plain_sql`."""

from collections.abc import Collection
from typing import Any

from catalog.products.plain_sql import CARDS, rows_for

_PUBLISHED = """
SELECT product_key, public_id FROM publishing_version
WHERE until IS NULL AND record IS NOT NULL AND product_key IN ({})
"""
_CARDS = f"""
SELECT card.*, published.public_id FROM ({CARDS}) AS card
LEFT JOIN publishing_version AS published ON published.product_key = card.product_key
    AND published.until IS NULL AND published.record IS NOT NULL
"""


def published_ids(product_keys: Collection[int]) -> dict[int, str]:
    return dict(rows_for(_PUBLISHED, product_keys))


def cards_of(lead_keys: Collection[int]) -> list[tuple[Any, ...]]:
    """The catalog's cards, each followed by the id under which its product is published."""
    return rows_for(_CARDS, lead_keys)
