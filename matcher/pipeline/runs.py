"""One run: train what is behind, score what changed, regroup what that touches."""

from django.utils import timezone

from catalog.policies.pause import unless_paused
from catalog.products.membership import Cause
from catalog.selectors import unfinished_imports
from common.progress import Progress
from engines.runs.fast_lane import running_since
from engines.runs.training_requests import reports_training
from jobs.broker import in_worker
from jobs.services import request_job
from matcher import names
from matcher.models import CatalogState
from matcher.pipeline.changes import notice_changes, notice_fresh_offers, record_scored
from matcher.pipeline.grouping import group_offers
from matcher.pipeline.material import Material, is_behind
from matcher.pipeline.rescoring import score_catalog, score_neighbourhoods, scoring_fingerprint
from matcher.store.stored_models import Models
from matcher.work import request_fresh_run


@unless_paused
@reports_training(names.DECISION_MODEL)
def run(*, progress: Progress, force: bool = False) -> None:
    # Nothing learns from half a file. Its end starts another run.
    settled, models = force or not unfinished_imports().exists(), Models.active()
    if not settled and not models:
        progress.note(names.NOTHING_TO_DO)
        return
    changes = notice_changes(_cause(), progress)
    material = Material.survey(progress, force=force)
    behind = settled and is_behind(material)
    if models and len(changes.offer_ids) and in_worker():
        request_fresh_run()
    if behind or (
        models and CatalogState.load().scored_under != scoring_fingerprint(models, material)
    ):
        models = score_catalog(changes, material, models, retrain=behind, progress=progress)
    elif models and len(changes.offer_ids):
        score_neighbourhoods(changes, models, progress)
    else:
        record_scored(changes, regroup=changes.offer_ids)
    if not group_offers(version=models.version if models else None, progress=progress):
        progress.note(names.NOTHING_TO_DO)


@unless_paused
def run_fresh(*, progress: Progress) -> None:
    """Beside a long run, match the offers of small uploads with the models that there are."""
    models = Models.active()
    changes = (
        notice_fresh_offers(_cause(), progress) if models and running_since(names.JOB) else None
    )
    if not models or not changes or not len(changes.offer_ids):
        progress.note(names.NOTHING_TO_DO)
        return
    score_neighbourhoods(changes, models, progress)
    request_job(kind=names.JOB)
    group_offers(version=models.version, progress=progress, offer_ids=changes.offer_ids.tolist())


def _cause() -> Cause:
    return Cause("run", timezone.now().isoformat(timespec="seconds"))
