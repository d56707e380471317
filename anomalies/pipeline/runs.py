"""One run: train what is behind, score what changed, and bring the queue into line."""

from anomalies import names
from anomalies.pipeline.scoring import score_offers
from anomalies.pipeline.stored_models import Models
from anomalies.pipeline.training import current_models
from anomalies.review.flags import refresh_flags
from anomalies.selectors import own_category_ids
from anomalies.work import fresh_offers, request_fresh_run, unscored
from catalog.models import Offer
from catalog.policies.pause import unless_paused
from common.progress import Progress
from engines.encoders.prints import mark_placeholders, take_prints
from engines.runs.fast_lane import running_since
from engines.runs.training_requests import reports_training
from jobs.services import request_job


@unless_paused
@reports_training(names.CLASSIFIER)
def run(*, progress: Progress, force: bool = False) -> None:
    offers = Offer.objects.all()
    if unscored(offers).exists():
        request_fresh_run()
    take_prints(progress)
    mark_placeholders(unscored(offers))
    outside_tree = own_category_ids()
    models = current_models(outside_tree, progress, force=force)
    scored = score_offers(offers, models, outside_tree, progress)
    refresh_flags()
    if not scored:
        progress.note(names.NOTHING_TO_DO)


@unless_paused
def run_fresh(*, progress: Progress) -> None:
    """Beside a long run, check the offers of small uploads with the models that there are."""
    models = Models.active()
    if not (models and running_since(names.JOB) and (offer_ids := fresh_offers())):
        progress.note(names.NOTHING_TO_DO)
        return
    offers = Offer.objects.filter(pk__among=offer_ids)
    take_prints(progress, offers)
    mark_placeholders(offers)
    try:
        score_offers(offers, models, own_category_ids(), progress)
    finally:
        # The long run may have passed these offers already, with newer models.
        request_job(kind=names.JOB)
    refresh_flags(offer_ids)
