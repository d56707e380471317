"""One run: train what is behind, assess what changed, and bring the queue into line."""

import hashlib

from django.db import transaction
from django.db.models import F

from anomalies import names
from anomalies.flags import refresh_flags
from anomalies.models import Assessment
from anomalies.pipeline.assessing import FIELDS, assess
from anomalies.pipeline.reading import load_goods, pictured
from anomalies.pipeline.training import current_models
from anomalies.selectors import own_category_ids, settled_reasons, unassessed
from catalog import products
from catalog.bulk import batches, insert_rows, update_rows
from catalog.models import Offer
from encoders.prints import mark_placeholders, take_prints
from jobs.locks import lock
from jobs.progress import Progress

OFFERS_AT_ONCE = 2000


def run(*, progress: Progress) -> None:
    take_prints(progress)
    mark_placeholders(unassessed(Offer.objects.all()))
    outside_tree = own_category_ids()
    models = current_models(outside_tree, progress)
    grounds = models and models.version.pk, sorted(outside_tree)
    scored_under = hashlib.sha256(repr(grounds).encode()).hexdigest()

    current = Assessment.objects.filter(scored_under=scored_under, revision=F("offer__revision"))
    behind = Offer.objects.exclude(pk__in=current.values("offer"))
    # By category, so that a batch meets few categories' detectors.
    waiting = list(behind.order_by("category", "pk").values_list("pk", "revision"))
    if not waiting:
        refresh_flags()
        progress.note(names.NOTHING_TO_DO)
        return
    if models and models.encoders.photos:
        models.encoders.photos.encode_missing(
            list(pictured(behind).values_list("photo", flat=True)), progress
        )
    settled = settled_reasons()
    progress.stage("Assessing offers", len(waiting))
    for batch in batches(waiting, OFFERS_AT_ONCE):
        revisions = dict(batch)
        goods = load_goods(list(revisions), outside_tree)
        assessed = zip(goods, assess(goods, models, settled), strict=True)
        _store({each.id: (revisions[each.id], scored_under, *values) for each, values in assessed})
        progress.advance(len(batch))
    refresh_flags()


@transaction.atomic
def _store(rows: dict[int, tuple[object, ...]]) -> None:
    lock(products.LOCK)
    stored = dict(Assessment.objects.filter(offer__in=rows).values_list("offer", "pk"))
    fields = ["revision", "scored_under", *FIELDS]
    update_rows(Assessment, fields, ((stored[offer], *rows[offer]) for offer in stored))
    insert_rows(
        Assessment,
        ["offer_id", *fields],
        ((offer, *rows[offer]) for offer in rows if offer not in stored),
    )
