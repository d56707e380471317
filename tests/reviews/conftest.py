import pytest

from access.models import User
from reviews import registry
from tests.support.toy_queue import ToyQueue, open_items


@pytest.fixture
def toy(monkeypatch):
    queue = ToyQueue()
    monkeypatch.setitem(registry._queues, queue.kind, queue)
    return queue


@pytest.fixture
def ask(toy, db):
    return open_items


@pytest.fixture
def ana(db):
    return User.objects.create_user("ana")


@pytest.fixture
def ben(db):
    return User.objects.create_user("ben")
