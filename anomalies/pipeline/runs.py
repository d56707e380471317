"""One run: train what is behind, score what changed, and bring the queue into line."""

from collections.abc import Collection

from anomalies import names
from anomalies.engine import ENGINE
from anomalies.pipeline.changes import scoring_fingerprint
from anomalies.pipeline.encoders import meanings_are_due, read_meanings
from anomalies.pipeline.networks import siamese_is_due, train_due_siamese
from anomalies.pipeline.reading import filed_offers
from anomalies.pipeline.scoring import score_offers
from anomalies.pipeline.stored_models import Models
from anomalies.pipeline.training import current_models
from anomalies.review.flags import asked_again, refresh_flags
from catalog.models import Offer
from catalog.taxonomy.category_names import own_category_ids
from common.progress import Progress
from engines.encoders.prints import mark_placeholders, take_prints
from engines.runs.handlers import fresh_run, main_run, networks_run
from engines.runs.worklists import Worklist
from engines.versions.training import fingerprint_of, may_train


@main_run(ENGINE)
def run(progress: Progress, force: bool) -> bool:
    outside_tree, models = own_category_ids(), Models.active()
    # Without models, any offer may be the one that makes training possible.
    work = Worklist.read(ENGINE, context=_context(models, outside_tree), force=force or not models)
    if work.offer_ids is None:
        models = _prepare_all(outside_tree, progress, force=force)
        offers = Offer.objects.all()
    else:
        offers = Offer.objects.filter(pk__among=work.offer_ids)
        take_prints(progress, offers)
        mark_placeholders(offers)
    context = _context(models, outside_tree)
    scored = score_offers(offers, models, outside_tree, progress)
    if work.offer_ids is None:
        # Scoring has seen to the flags of what it scored.
        refresh_flags(asked_again() if scored else None, own=outside_tree)
        filed = filed_offers(outside_tree)
        is_due = (models and meanings_are_due()) or siamese_is_due(filed, force=force)
        if is_due and may_train(names.CLASSIFIER, force=force):
            ENGINE.request_networks(force=force)
    work.finish(context=context)
    return scored > 0


def _context(models: Models | None, outside_tree: Collection[int]) -> str:
    return fingerprint_of(scoring_fingerprint(models), sorted(outside_tree))


def _prepare_all(
    outside_tree: Collection[int], progress: Progress, *, force: bool
) -> Models | None:
    if ENGINE.unscored().exists():
        ENGINE.request_fresh_run()
    take_prints(progress)
    mark_placeholders(ENGINE.unscored())
    return current_models(outside_tree, progress, force=force)


@networks_run(ENGINE)
def train_networks(progress: Progress, force: bool) -> bool:
    if not may_train(names.CLASSIFIER, force=force):
        return False
    has_read = meanings_are_due() and read_meanings(progress)
    return train_due_siamese(filed_offers(own_category_ids()), progress, force=force) or has_read


@fresh_run(ENGINE, Models)
def run_fresh(offer_ids: list[int], models: Models, progress: Progress) -> None:
    score_offers(Offer.objects.filter(pk__among=offer_ids), models, own_category_ids(), progress)
