"""One run: train what is behind, score what changed, regroup what that touches."""

from django.utils import timezone

from catalog.products.membership import Cause
from catalog.selectors import unfinished_imports
from common.progress import Progress
from engines.runs.handlers import fresh_run, main_run, networks_run
from matcher.engine import ENGINE
from matcher.grouping.rules import Rules
from matcher.models import CatalogState
from matcher.pipeline.changes import notice_changes, notice_fresh_offers, record_scored
from matcher.pipeline.grouping import group_offers
from matcher.pipeline.material import Material, is_behind
from matcher.pipeline.networks import is_due, train_due_networks
from matcher.pipeline.rescoring import score_catalog, score_neighbourhoods, scoring_fingerprint
from matcher.store.stored_models import Models

AWAITS_NETWORKS = (
    "decide_by=siamese groups nothing until the networks are trained, "
    "and the active model is not pinned to a version without them."
)


@main_run(ENGINE)
def run(progress: Progress, force: bool) -> bool:
    # Nothing learns from half a file. Its end starts another run.
    settled = force or not unfinished_imports().exists()
    # Read anew, so that a damaged file is noticed though this process has used it before.
    models = Models.active(anew=True)
    if not settled and not models:
        return False
    changes = notice_changes(_cause(), progress)
    material = Material.survey(force=force)
    behind = settled and is_behind(material)
    if models and len(changes.offer_ids):
        ENGINE.request_fresh_run()
    if behind or (
        models and CatalogState.load().scored_under != scoring_fingerprint(models, material)
    ):
        models = score_catalog(changes, material, models, retrain=behind, progress=progress)
    elif models and len(changes.offer_ids):
        score_neighbourhoods(changes, models, progress)
    else:
        record_scored(changes)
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


def _cause() -> Cause:
    return Cause("run", timezone.now().isoformat(timespec="seconds"))
