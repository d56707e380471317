import pytest

from tests.support.recalling import Storefront


@pytest.fixture
def storefront(db, tmp_path):
    """Empty: call `stock()`, `campers()` and `build()` as needed."""
    return Storefront(tmp_path)
