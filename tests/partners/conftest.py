import pytest

from tests.support.selling import Partner


@pytest.fixture
def partner(db):
    return Partner("partner")


@pytest.fixture
def rival(db):
    return Partner("rival")


@pytest.fixture
def import_waiting(db):
    """A function that runs the uploads' job as a worker would, and no other job."""
    from jobs.runner import run_next

    return lambda: run_next(kind="uploads")
