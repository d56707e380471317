"""One run: train what is behind, score what changed, and bring the queue into line."""

from anomalies import names
from anomalies.engine import ENGINE
from anomalies.pipeline.networks import siamese_is_due, train_due_siamese
from anomalies.pipeline.reading import filed_offers
from anomalies.pipeline.scoring import score_offers
from anomalies.pipeline.stored_models import Models
from anomalies.pipeline.training import current_models
from anomalies.review.flags import asked_again, refresh_flags
from catalog.models import Offer
from catalog.taxonomy.category_names import own_category_ids
from common.progress import Progress
from engines.encoders.covers import PICTURED
from engines.encoders.prints import mark_placeholders, take_prints
from engines.runs.fast_lane import MOST_FRESH_OFFERS
from engines.runs.handlers import fresh_run, main_run, networks_run
from engines.versions.training import may_train


@main_run(ENGINE)
def run(progress: Progress, force: bool) -> bool:
    unscored = ENGINE.unscored()
    if first := list(unscored.values_list("pk", flat=True)[:MOST_FRESH_OFFERS]):
        ENGINE.request_fresh_run()
    take_prints(progress)
    # Finding them again would read every offer.
    mark_placeholders(
        Offer.objects.filter(pk__among=first) if len(first) < MOST_FRESH_OFFERS else unscored
    )
    outside_tree = own_category_ids()
    models = current_models(outside_tree, progress, force=force)
    scored = score_offers(Offer.objects.all(), models, outside_tree, progress)
    # Scoring has seen to the flags of what it scored.
    refresh_flags(asked_again() if scored else None, own=outside_tree)
    photos = filed_offers(outside_tree).filter(PICTURED).count()
    if may_train(names.CLASSIFIER, force=force) and siamese_is_due(photos, force=force):
        ENGINE.request_networks(force=force)
    return scored > 0


@networks_run(ENGINE)
def train_networks(progress: Progress, force: bool) -> bool:
    filed = filed_offers(own_category_ids())
    return may_train(names.CLASSIFIER, force=force) and train_due_siamese(
        filed, progress, force=force
    )


@fresh_run(ENGINE, Models)
def run_fresh(offer_ids: list[int], models: Models, progress: Progress) -> None:
    score_offers(Offer.objects.filter(pk__among=offer_ids), models, own_category_ids(), progress)
