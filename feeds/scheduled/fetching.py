"""The job that fetches feeds. Its threads make the requests; only the main one writes."""

import hashlib
import logging
import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from access.outbound import Limits, RequestFailed, download_into
from catalog import limits
from common.errors import Refused
from common.messages import Message
from common.progress import Progress
from feeds.models import ScheduledFeed, Upload
from feeds.scheduled.services import due_feeds
from feeds.scheduled.warnings import review_feed
from feeds.uploads.services import finish_upload, receive_upload
from jobs.outages import is_outage

logger = logging.getLogger(__name__)

AT_ONCE = 4
# docs/sellers.md states these.
SECONDS_TO_FETCH = 300
FIRST_RETRY = timedelta(minutes=5)

Status = Upload.Status
# The conditions for asking again, None if the file has not changed, or why there is no answer.
Answer = dict[str, str] | RequestFailed | None


def fetch_due(*, progress: Progress) -> None:
    progress.stage("Fetching feeds")
    while feeds := list(due_feeds()[:AT_ONCE]):
        with ExitStack() as stack:
            files = {
                feed: stack.enter_context(TemporaryFile()) for feed in filter(_is_ready, feeds)
            }
            pool = stack.enter_context(ThreadPoolExecutor(AT_ONCE))
            fetches = {pool.submit(_fetch, feed, file): feed for feed, file in files.items()}
            for ended in as_completed(fetches):
                feed = fetches[ended]
                _record(feed, ended.result(), files[feed])
                review_feed(feed.pk)
                progress.advance()


def _is_ready(feed: ScheduledFeed) -> bool:
    """Files must not pile up behind one that is still to be imported."""
    latest = feed.uploads.order_by("pk").values_list("status", flat=True).last()
    if latest in Upload.UNFINISHED:
        ScheduledFeed.objects.filter(pk=feed.pk).update(due_at=timezone.now() + FIRST_RETRY)
        return False
    if latest == Status.FAILED:
        feed.conditions, feed.digest = {}, ""
    return True


def _fetch(feed: ScheduledFeed, file: IO[bytes]) -> Answer:
    headers = {"Accept": "*/*", "Accept-Encoding": "gzip", **feed.conditions}
    allowed = Limits(limits.FILE_BYTES, SECONDS_TO_FETCH, settings.FEED_PRIVATE_HOSTS)
    try:
        return download_into(file, feed.url, headers=headers, limits=allowed)
    except RequestFailed as failure:
        return failure
    except Exception:  # one server's oddity must not end the job for all
        logger.exception("Could not fetch feed %s", feed.public_id)
        return RequestFailed(Message("The request failed.", "request_failed"), passing=True)


def _record(feed: ScheduledFeed, answer: Answer, file: IO[bytes]) -> None:
    row, now = ScheduledFeed.objects.filter(pk=feed.pk), timezone.now()
    wait = timedelta(hours=feed.every_hours)
    if isinstance(answer, dict) and row.exists():
        try:
            row.update(conditions=answer, **_import(feed, file))
        except Refused as refusal:
            if is_outage(refusal):
                raise
            answer = RequestFailed(str(refusal), passing=True)
    if isinstance(answer, RequestFailed):
        if answer.passing:
            asked = timedelta(seconds=min(answer.retry_after or 0, wait.total_seconds()))
            wait = max(min(FIRST_RETRY * 2 ** min(feed.failures, 12), wait), asked)
        row.update(error=str(answer), failures=feed.failures + 1, due_at=now + wait)
    else:
        row.update(error="", failures=0, fetched_at=now, due_at=now + wait)


def _import(feed: ScheduledFeed, file: IO[bytes]) -> dict[str, object]:
    """Returns what has changed about the feed. Many servers send an unchanged file again."""
    size = file.tell()
    file.seek(0)
    if (digest := hashlib.file_digest(file, "sha256").hexdigest()) == feed.digest:  # type: ignore[call-overload]
        return {}
    name = re.sub(r"[^\w.-]+", "_", unquote(urlsplit(feed.url).path.rpartition("/")[2]))
    earlier = feed.uploads.order_by("pk").values_list("header_row", flat=True).last()
    upload = receive_upload(
        seller_id=feed.seller_id,
        file=UploadedFile(file, name.strip(".") or "feed", size=size),
        mode=feed.mode,
        header_row=earlier,
        feed_id=feed.pk,
    )
    with transaction.atomic():
        waiting = feed.uploads.filter(status__in=Upload.CONFIRMABLE, pk__lt=upload.pk)
        for each in waiting.select_for_update():
            finish_upload(
                each,
                Status.CANCELLED,
                error=Message("A later file from the same address took its place.", "superseded"),
            )
    return {"digest": digest, "changed_at": timezone.now()}
