import pytest
from django.template import engines

from access.models import User
from jobs.errors import Refused
from reviews import registry
from reviews.models import ReviewItem
from reviews.services import Proposal, propose


class ToyQueue:
    """Asks whether a fruit is ripe, and remembers what it was told to do."""

    kind = "toy"
    title = "Fruit"
    lock = "fruit"
    verdicts = (registry.Verdict("ripe", "Ripe", "y"), registry.Verdict("green", "Green", "n"))

    def __init__(self):
        self.template = engines["django"].from_string("Is the {{ fruit }} ripe?")
        self.applied = []
        self.reverted = []

    def present(self, item):
        return {"fruit": item.key}

    def apply(self, decisions):
        if any(decision.item.key == "stone" for decision in decisions):
            raise Refused("A stone is no fruit.")
        self.applied.append([(decision.item.key, decision.verdict) for decision in decisions])

    def revert(self, decision):
        self.reverted.append((decision.item.key, decision.verdict))


@pytest.fixture
def toy(monkeypatch):
    queue = ToyQueue()
    monkeypatch.setitem(registry._queues, queue.kind, queue)
    return queue


@pytest.fixture
def ask(toy, db):
    """Opens items, the first named with the highest priority, and returns them."""

    def open_items(*keys):
        proposals = [Proposal(key, priority=-place, score=0.5) for place, key in enumerate(keys)]
        propose(kind="toy", proposals=proposals)
        return [ReviewItem.objects.get(kind="toy", key=key) for key in keys]

    return open_items


@pytest.fixture
def ana(db):
    return User.objects.create_user("ana")


@pytest.fixture
def ben(db):
    return User.objects.create_user("ben")
