"""One run: train what is behind, assess what changed, and bring the queue into line."""

import hashlib
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, F, OuterRef

from anomalies import names
from anomalies.flags import refresh_flags
from anomalies.models import Assessment
from anomalies.pipeline.assessing import FIELDS, PRICE_FIELDS, assess, assess_prices
from anomalies.pipeline.reading import load_goods, pictured, tree_edits
from anomalies.pipeline.training import current_models
from anomalies.selectors import own_category_ids, settled_reasons, unassessed
from catalog import products
from catalog.bulk import batches, insert_rows, update_rows
from catalog.models import Offer
from catalog.pause import unless_paused
from encoders.prints import mark_placeholders, take_prints
from jobs.locks import lock
from jobs.progress import Progress
from modelstore.training_requests import reports_training

OFFERS_AT_ONCE = 2000


@unless_paused
@reports_training(names.CLASSIFIER)
def run(*, progress: Progress, afresh: bool = False) -> None:
    take_prints(progress)
    mark_placeholders(unassessed(Offer.objects.all()))
    outside_tree = own_category_ids()
    models = current_models(outside_tree, progress, afresh=afresh)
    grounds = models and models.version.pk, sorted(outside_tree), *tree_edits()
    scored_under = hashlib.sha256(repr(grounds).encode()).hexdigest()

    assessed = Assessment.objects.filter(scored_under=scored_under)
    current = assessed.filter(revision=F("offer__revision"))
    behind = Offer.objects.exclude(pk__in=current.values("offer"))
    same_content = assessed.filter(content_revision=F("offer__revision") - F("offer__repricings"))
    # By category, so that a batch meets few categories' detectors.
    waiting = list(
        behind.order_by("category", "pk")
        .annotate(repriced=Exists(same_content.filter(offer=OuterRef("pk"))))
        .values_list("pk", "revision", F("revision") - F("repricings"), "repriced")
    )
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
    for repriced in (False, True):
        for batch in batches((row for row in waiting if row[3] == repriced), OFFERS_AT_ONCE):
            states = {row[0]: (*row[1:3], scored_under) for row in batch}
            goods = load_goods(list(states), outside_tree)
            if repriced and models:
                fields, rows = PRICE_FIELDS, assess_prices(goods, models, settled)
            else:
                fields, rows = FIELDS, assess(goods, models, settled)
            pairs = zip(goods, rows, strict=True)
            _store(fields, {each.id: (*states[each.id], *values) for each, values in pairs})
            progress.advance(len(batch))
    refresh_flags()


@transaction.atomic
def _store(assessed: Sequence[str], rows: dict[int, tuple[object, ...]]) -> None:
    lock(products.LOCK)
    stored = dict(Assessment.objects.filter(offer__in=rows).values_list("offer", "pk"))
    fields = ["revision", "content_revision", "scored_under", *assessed]
    update_rows(Assessment, fields, ((stored[offer], *rows[offer]) for offer in stored))
    insert_rows(
        Assessment,
        ["offer_id", *fields],
        ((offer, *rows[offer]) for offer in rows if offer not in stored),
    )
