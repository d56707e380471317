"""Telling when a feed no longer keeps its seller's offers up to date."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from common.messages import Message, code_of, sentences
from feeds.models import ScheduledFeed, Upload
from jobs import outbox
from jobs.models import Event

FEED_WARNED = "feed.warned"  # the outbox's topic: {"feed_id": ...}
# docs/sellers.md states this.
STALE_AFTER = timedelta(days=7)

Status = Upload.Status


def hear_uploads(events: list[Event]) -> None:
    uploads = [event.payload["upload_id"] for event in events]
    for pk in set(Upload.objects.filter(pk__in=uploads).values_list("feed", flat=True)) - {None}:
        review_feed(pk)


@transaction.atomic
def review_feed(feed_id: int) -> None:
    """Bring its warning up to date. A new kind of trouble is announced once."""
    if feed := ScheduledFeed.objects.select_for_update().filter(pk=feed_id).first():
        before, feed.warning = feed.warning, _trouble(feed)
        feed.save(update_fields=["warning"])
        if feed.warning and code_of(feed.warning) != code_of(before):
            outbox.publish(FEED_WARNED, {"feed_id": feed.pk})


def _trouble(feed: ScheduledFeed) -> str:
    if feed.error:
        return sentences(Message("The file could not be fetched.", "feed_unreachable"), feed.error)
    latest = feed.uploads.defer("announced").order_by("pk").last()
    if latest and latest.status in Upload.UNFINISHED:
        is_of_a_file = code_of(feed.warning) in ("feed_held", "feed_refused")
        return feed.warning if is_of_a_file else ""
    if latest and (trouble := _trouble_of(latest)):
        return trouble
    patience = max(STALE_AFTER, 2 * timedelta(hours=feed.every_hours))
    if (age := timezone.now() - (feed.changed_at or feed.created_at)) > patience:
        return Message(
            "The file has not changed for %(days)s days, so its prices and stock may be out of "
            "date.",
            "feed_stale",
            days=age.days,
        )
    return ""


def _trouble_of(upload: Upload) -> str:
    if upload.status in Upload.CONFIRMABLE:
        return Message("The latest file waits to be confirmed.", "feed_held")
    if upload.status != Status.DONE:
        return sentences(Message("The latest file was not imported.", "feed_refused"), upload.error)
    report = upload.report or {}
    if (report["created"] + report["updated"] + report["unchanged"]) < max(
        1, report["rejected_count"]
    ):
        return Message(
            "Most rows of the latest file were left out, or it had none.", "feed_refused"
        )
    return ""
