"""One run: train what is behind, score what changed, and bring the queue into line."""

from anomalies.engine import ENGINE
from anomalies.pipeline.scoring import score_offers
from anomalies.pipeline.stored_models import Models
from anomalies.pipeline.training import current_models
from anomalies.review.flags import refresh_flags
from catalog.models import Offer
from catalog.taxonomy.category_names import own_category_ids
from common.progress import Progress
from engines.encoders.prints import mark_placeholders, take_prints
from engines.runs.handlers import fresh_run, main_run


@main_run(ENGINE)
def run(progress: Progress, force: bool) -> bool:
    if ENGINE.unscored().exists():
        ENGINE.request_fresh_run()
    take_prints(progress)
    mark_placeholders(ENGINE.unscored())
    outside_tree = own_category_ids()
    models = current_models(outside_tree, progress, force=force)
    scored = score_offers(Offer.objects.all(), models, outside_tree, progress)
    refresh_flags()
    return scored > 0


@fresh_run(ENGINE, Models)
def run_fresh(offer_ids: list[int], models: Models, progress: Progress) -> None:
    score_offers(Offer.objects.filter(pk__among=offer_ids), models, own_category_ids(), progress)
    refresh_flags(offer_ids)
