import pytest

from tests.support.matching import Market
from tests.support.mirroring import Mirror


@pytest.fixture
def market(db):
    """Offers a to c are books and x is a toy, each a product of its own."""
    market = Market()
    market.add("abc", price="10", product_type="Books > Fiction")
    market.add("x", price="10", product_type="Toys")
    market.set(merge_at=0.9)
    return market


@pytest.fixture
def mirror(market):
    mirror = Mirror()
    mirror.catch_up()
    return mirror
