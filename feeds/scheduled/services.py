"""What a seller, or an admin, does with a feed."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common.errors import Refused
from common.messages import Message
from feeds.importing.requests import Mode
from feeds.models import ScheduledFeed
from feeds.uploads.services import check_mode
from jobs.locks import lock
from jobs.services import request_job

FEEDS_JOB = "feeds"
# docs/sellers.md states these.
MOST_FEEDS = 5
LONGEST_INTERVAL = 7 * 24


def feeds_of(seller_id: int) -> QuerySet[ScheduledFeed]:
    return ScheduledFeed.objects.filter(seller=seller_id).order_by("pk")


def feeds_in_trouble() -> QuerySet[ScheduledFeed]:
    return ScheduledFeed.objects.exclude(warning="").select_related("seller").order_by("pk")


def due_feeds() -> QuerySet[ScheduledFeed]:
    return ScheduledFeed.objects.filter(due_at__lte=timezone.now()).order_by("due_at")


def add_feed(*, seller_id: int, url: str, mode: str, every_hours: int) -> ScheduledFeed:
    from access.outbound import RequestFailed, check_address  # every process loads this module

    check_mode(mode)
    if not 1 <= every_hours <= LONGEST_INTERVAL:
        raise Refused(
            Message(
                "A feed is fetched every 1 to %(most)s hours.",
                "interval_invalid",
                most=LONGEST_INTERVAL,
            )
        )
    try:
        check_address(
            url := url.strip(), private_hosts=settings.FEED_PRIVATE_HOSTS, may_sign_in=True
        )
    except RequestFailed as failure:
        raise Refused(str(failure)) from None
    with transaction.atomic():
        lock(FEEDS_JOB)
        others = list(feeds_of(seller_id))
        if any(each.url == url for each in others):
            raise Refused(Message("There is a feed at this address already.", "feed_repeated"))
        if len(others) >= MOST_FEEDS:
            raise Refused(
                Message(
                    "A seller can have %(most)s feeds. Delete one first.",
                    "too_many_feeds",
                    most=MOST_FEEDS,
                )
            )
        _require_one_whole_list([mode, *(each.mode for each in others)])
        feed = ScheduledFeed.objects.create(
            seller_id=seller_id, url=url, mode=mode, every_hours=every_hours
        )
        request_job(kind=FEEDS_JOB)
    return feed


@transaction.atomic
def fetch_now(feed: ScheduledFeed) -> ScheduledFeed:
    """The file is imported even if it has not changed, as it may have a new mapping."""
    feed.due_at, feed.conditions, feed.digest = timezone.now(), {}, ""
    ScheduledFeed.objects.filter(pk=feed.pk).update(due_at=feed.due_at, conditions={}, digest="")
    request_job(kind=FEEDS_JOB)
    return feed


def _require_one_whole_list(modes: list[str]) -> None:
    listing = [Mode(mode) for mode in modes if not Mode(mode).is_partial]
    if Mode.REPLACE in listing and len(listing) > 1:
        raise Refused(
            Message(
                "A feed that replaces the whole list would withdraw the other feed's offers. "
                "Beside it, a feed can only update.",
                "feeds_conflict",
            )
        )
