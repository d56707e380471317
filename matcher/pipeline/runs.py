"""One run: train what is behind, score what changed, regroup what that touches."""

from django.utils import timezone

from catalog.products.membership import Cause
from catalog.selectors import unfinished_imports
from common.messages import Message
from common.progress import Progress
from engines.runs.fast_lane import MOST_FRESH_OFFERS
from engines.runs.handlers import fresh_run, main_run, networks_run
from engines.runs.worklists import Worklist
from jobs.broker import in_worker
from jobs.presence import live_workers
from jobs.services import request_job
from matcher.core.graph import no_pairs
from matcher.engine import ENGINE
from matcher.grouping.rules import Rules
from matcher.models import CatalogState
from matcher.pipeline.after_answers import follow_answers, follow_refit
from matcher.pipeline.around_changes import score_neighbourhoods
from matcher.pipeline.changes import Changes, notice_changes, notice_fresh_offers, record_scored
from matcher.pipeline.grouping import group_offers
from matcher.pipeline.material import Material, is_behind
from matcher.pipeline.networks import is_due, train_due_networks
from matcher.pipeline.refitting import Refit
from matcher.pipeline.rescoring import score_catalog, scoring_fingerprint
from matcher.store.stored_models import Models

AWAITS_NETWORKS = Message(
    "Deciding by the networks alone groups nothing until they are trained, and the "
    "active model is not pinned to a version without them."
)
REST_FOLLOWS = Message(
    "The best questions have its scores. A worker is scoring the rest of the catalog."
)


@main_run(ENGINE)
def run(progress: Progress, force: bool) -> bool:
    # Nothing learns from half a file. Its end starts another run.
    settled = force or not unfinished_imports().exists()
    # Read anew, so that a damaged file is noticed though this process has used it before.
    models = Models.active(anew=True)
    if not settled and not models:
        return False
    work = Worklist.read(ENGINE, force=force or not models)
    changes = notice_changes(_cause(), progress, named=work.offer_ids)
    few_changes = len(changes.offer_ids) <= MOST_FRESH_OFFERS
    material = Material.survey(force=force, few_changes=few_changes)
    behind = settled and is_behind(material)
    if models and len(changes.offer_ids):
        ENGINE.request_fresh_run()
    if behind and models and (refit := Refit.plan(material, models)):
        had_work = len(changes.offer_ids) > 0 or not _is_scored(models, material)
        if len(changes.offer_ids) and not refit.is_large:
            score_neighbourhoods(changes, models, progress)
            changes = Changes(no_pairs(), no_pairs(), [])
        models, behind = follow_refit(refit, progress), False
        # Only once in a row, or a stream of answers would put off the rest for ever.
        if not had_work and not _is_scored(models, material) and (in_worker() or live_workers()):
            request_job(kind=ENGINE.job)
            progress.note(REST_FOLLOWS)
            return True
    if behind or (models and not _is_scored(models, material)):
        models = score_catalog(changes, material, models, retrain=behind, progress=progress)
    elif models:
        if len(changes.offer_ids):
            score_neighbourhoods(changes, models, progress)
        follow_answers(material, models, progress)
    else:
        record_scored(changes)
    work.finish()
    if models and settled and is_due(material, models):
        ENGINE.request_networks(force=force)
    if models and not material.can_go_on_with(models):
        progress.note(AWAITS_NETWORKS)
        return True
    return group_offers(version=models.version if models else None, progress=progress)


@networks_run(ENGINE)
def train_networks(progress: Progress, force: bool) -> bool:
    models = Models.active()
    return bool(models and train_due_networks(Material.survey(force=force), models, progress))


@fresh_run(ENGINE, Models)
def run_fresh(offer_ids: list[int], models: Models, progress: Progress) -> None:
    changes = notice_fresh_offers(offer_ids, _cause(), progress)
    score_neighbourhoods(changes, models, progress)
    if models.networks.reads_titles or not Rules().uses_siamese:
        group_offers(
            version=models.version, progress=progress, offer_ids=changes.offer_ids.tolist()
        )


def _is_scored(models: Models, material: Material) -> bool:
    return CatalogState.load().scored_under == scoring_fingerprint(models, material)


def _cause() -> Cause:
    return Cause("run", timezone.now().isoformat(timespec="seconds"))
