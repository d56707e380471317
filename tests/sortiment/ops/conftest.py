import pytest

from tests.sortiment.conftest import cli  # noqa: F401
from tests.support.shop import Shop


@pytest.fixture
def shop(db, tmp_path, curator):
    return Shop(tmp_path, curator)
