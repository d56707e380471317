"""Carries news of a change to the packages above the one that made it.

Each consumer gets a row of its own for each event, not a position in a log: a position would skip
the event of a transaction that commits after a later one.
"""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from jobs.locks import lock
from jobs.models import Delivery, Event
from jobs.wakeups import wake_outbox_worker

logger = logging.getLogger(__name__)

BATCH_SIZE = 200

Handler = Callable[[list[Event]], object]


@dataclass(frozen=True)
class Subscription:
    topics: frozenset[str]
    handler: Handler


SUBSCRIPTIONS: dict[str, Subscription] = {}


def subscribe(consumer: str, topics: Iterable[str], handler: Handler) -> None:
    """Have `handler` called with batches of events, in the transaction that acknowledges them."""
    SUBSCRIPTIONS[consumer] = Subscription(frozenset(topics), handler)


@transaction.atomic(savepoint=False)
def publish(topic: str, payload: Mapping[str, Any] | None = None) -> None:
    event = Event.objects.create(topic=topic, payload=dict(payload or {}))
    deliveries = [
        Delivery(consumer=consumer, event=event)
        for consumer, subscription in SUBSCRIPTIONS.items()
        if topic in subscription.topics
    ]
    if deliveries:
        Delivery.objects.bulk_create(deliveries)
        wake_outbox_worker()


def drain() -> int:
    """Deliver all that waits, including what the handlers publish, and return how many.

    A consumer that fails keeps its events for the next drain, and holds up no other.
    """
    delivered = 0
    working = set(SUBSCRIPTIONS)
    while waiting := _with_deliveries(working):
        for consumer in waiting:
            try:
                delivered += _deliver_batch(consumer)
            except Exception:
                logger.exception("%s could not handle its events, and will try again", consumer)
                working.remove(consumer)
    return delivered


def _with_deliveries(consumers: set[str]) -> list[str]:
    waiting = Delivery.objects.filter(consumer__in=consumers)
    return sorted(waiting.values_list("consumer", flat=True).distinct())


@transaction.atomic
def _deliver_batch(consumer: str) -> int:
    lock(f"outbox.{consumer}")
    events = list(Event.objects.filter(deliveries__consumer=consumer).order_by("pk")[:BATCH_SIZE])
    if events:
        SUBSCRIPTIONS[consumer].handler(events)
        Delivery.objects.filter(consumer=consumer, event__in=events).delete()
    return len(events)
