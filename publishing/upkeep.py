"""Once a day the feed forgets its oldest changes, and the whole catalog is compared.

The first such comparison publishes a catalog that is older than the feed.
"""

from datetime import timedelta

from django.utils import timezone

from catalog.models import Offer
from common.bulk import BATCH_SIZE
from publishing import backlog
from publishing.isolation import sole_publisher
from publishing.models import Backlog, Change, OfferVersion, Upkeep, Version

KEEP_DAYS = 30
EVERY = timedelta(days=1)


def is_due() -> bool:
    recent = Upkeep.objects.filter(done_at__gt=timezone.now() - EVERY)
    return not recent.exists() and Offer.objects.exists()


def do_if_due() -> None:
    if not is_due():
        return
    while _forget_batch():
        pass
    with sole_publisher():
        Upkeep.objects.update_or_create(pk=1, defaults={"done_at": timezone.now()})
        if not Change.objects.exists():
            # Nothing is waiting for a turn yet, and the comparison covers all of it.
            Backlog.objects.all().delete()
        backlog.note_everything()


def _forget_batch() -> bool:
    """The newest of the expired changes stays: a reader who got that far has missed nothing."""
    expiry = timezone.now() - timedelta(days=KEEP_DAYS)
    with sole_publisher():
        ends = Change.objects.filter(closes_group=True).order_by("pk")
        oldest = ends.values_list("pk", "published_at")[:BATCH_SIZE]
        horizon = max((number for number, at in oldest if at < expiry), default=0)
        forgotten, _ = Change.objects.filter(pk__lt=horizon).delete()
        Version.objects.filter(until__lte=horizon).delete()
        OfferVersion.objects.filter(until__lte=horizon).delete()
    return bool(forgotten)
