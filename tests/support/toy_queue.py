from django.template import engines

from common.errors import Refused
from reviews import registry
from reviews.models import ReviewItem
from reviews.services import Proposal, propose
from reviews.summaries import Subject, Summary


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

    def summarise(self, items):
        return {item.pk: Summary((Subject(item.key),)) for item in items}

    def apply(self, decisions):
        if any(decision.item.key == "stone" for decision in decisions):
            raise Refused("A stone is no fruit.")
        self.applied.append([(decision.item.key, decision.verdict) for decision in decisions])

    def revert(self, decision):
        self.reverted.append((decision.item.key, decision.verdict))


def open_items(*keys):
    """Open toy items, the first named with the highest priority, and return them."""
    proposals = [Proposal(key, priority=-place, score=0.5) for place, key in enumerate(keys)]
    propose(kind="toy", proposals=proposals)
    return [ReviewItem.objects.get(kind="toy", key=key) for key in keys]
