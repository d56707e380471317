"""The job that sends messages. Its threads make the requests; only the main one writes."""

import logging
from collections import Counter
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from django.db.models import Min

from common.bulk import batches
from common.messages import Message
from common.progress import Progress
from partners.models import WebhookDelivery
from partners.webhooks import attempts
from partners.webhooks.attempts import Answer
from partners.webhooks.selectors import due_deliveries, old_deliveries

logger = logging.getLogger(__name__)

AT_ONCE = 32
AT_ONCE_PER_SELLER = 4
# While requests are under way, new messages are looked for this often.
_LOOK_SECONDS = 0.5


def send_due(*, progress: Progress) -> None:
    """Until nothing is due. The sweep asks for the job again when a retry falls due."""
    progress.stage("Sending webhooks")
    under_way: dict[Future[Answer], WebhookDelivery] = {}
    delivered = failed = 0
    with ThreadPoolExecutor(AT_ONCE) as pool:
        while True:
            for delivery in _next_to_send(under_way.values()):
                under_way[pool.submit(_send, delivery)] = delivery
            if not under_way:
                break
            for ended in wait(under_way, _LOOK_SECONDS, FIRST_COMPLETED).done:
                answer = ended.result()
                attempts.record(under_way.pop(ended).pk, answer)
                delivered, failed = delivered + (not answer.error), failed + bool(answer.error)
                progress.advance()
    for batch in batches(list(old_deliveries().values_list("pk", flat=True))):
        WebhookDelivery.objects.filter(pk__in=batch).only("pk").delete()
    progress.note(
        Message(
            "Webhooks: %(delivered)s delivered, %(failed)s not taken.",
            delivered=delivered,
            failed=failed,
        )
    )


def _next_to_send(under_way: Collection[WebhookDelivery]) -> list[WebhookDelivery]:
    """The oldest due message of each idle webhook. The webhook that has rested longest is first."""
    busy = Counter(delivery.webhook.seller_id for delivery in under_way)
    idle = due_deliveries().exclude(webhook__in=[delivery.webhook_id for delivery in under_way])
    firsts = idle.values("webhook", "webhook__seller").annotate(first=Min("pk"))
    chosen: list[int] = []
    for row in firsts.order_by("webhook__paused_until"):
        seller = row["webhook__seller"]
        if busy[seller] < AT_ONCE_PER_SELLER and len(under_way) + len(chosen) < AT_ONCE:
            busy[seller] += 1
            chosen.append(row["first"])
    return list(WebhookDelivery.objects.filter(pk__in=chosen).select_related("webhook"))


def _send(delivery: WebhookDelivery) -> Answer:
    try:
        return attempts.send(delivery)
    except Exception:  # one receiver's oddity must not end the job for all
        logger.exception("Could not send delivery %s", delivery.public_id)
        return Answer(None, Message("The request failed.", "request_failed"))
