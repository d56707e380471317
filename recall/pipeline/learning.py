"""The two models that a build learns from its own tags and events: usefulness, and the blend."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Floats
from common.progress import Progress
from engines.versions import gate
from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version, version_with_fingerprint
from engines.versions.services import save_version
from engines.versions.training import admit, fingerprint_of, growth_step, may_train, train_once
from recall import names
from recall.answers import load_tag_answers
from recall.core.scoring import blending
from recall.core.scoring.histories import Histories
from recall.core.scoring.index import BLEND_PARTS, USUAL_BLEND, Rows
from recall.core.scoring.ranking import Ranker
from recall.core.tags import usefulness
from recall.core.tags.vocabulary import Vocabulary


def dropped_tags(
    rows: Rows, vocabulary: Vocabulary, products: csr_array, *, force: bool
) -> list[str]:
    """The keys of the tags that are like the banned ones. Learns from any new answers first."""
    if not (answers := load_tag_answers()) or not len(vocabulary):
        return []
    tags = usefulness.Tags.of(vocabulary, products, rows.categories, answers)
    active = active_version(names.USEFULNESS_MODEL)
    known = active.statistics["said"] if active else {}
    if answers != known and may_train(names.USEFULNESS_MODEL, force=force):
        taught = np.isin(tags.answered, [vocabulary.positions.get(key, -1) for key in known])
        verdict = gate.judge(
            candidate_losses=tags.held_out_losses(),
            incumbent_losses=tags.held_out_losses(taught),
            groups=tags.answered,
        )
        version = save_version(
            kind=names.USEFULNESS_MODEL,
            file_format="tag-usefulness/1",
            files={},
            fingerprint=fingerprint_of(sorted(answers.items())),
            feature_names=usefulness.FEATURES,
            statistics={"weights": tags.learn(), "said": answers},
            metrics={"answers": len(answers), "held_out_loss": verdict.candidate_loss},
            # What was learnt from an answer that has been undone must not stay in force.
            refusal=verdict.refusal if known.items() <= answers.items() else "",
        )
        active = admit(version) or active
    dropped = tags.dropped(np.array(active.statistics["weights"])) if active else ()
    return [vocabulary.keys[tag] for tag in dropped]


def current_blend(
    histories: Histories,
    products: int,
    ranker_from: Callable[[Histories], Ranker],
    progress: Progress,
    *,
    force: bool,
) -> Floats:
    """Learnt again each time that the events have grown by a quarter."""

    def train() -> ModelVersion:
        progress.stage("Weighing the blend")
        earlier = Histories(*(np.delete(column, latest) for column in vars(histories).values()))
        trial = blending.try_blend(ranker_from(earlier), histories, latest)
        shoppers = np.arange(len(trial.scores))
        verdict = gate.judge(
            candidate_losses=trial.held_out_losses(),
            incumbent_losses=trial.losses(weights),
            groups=shoppers,
            must_show=True,
        )
        return save_version(
            kind=names.BLEND_MODEL,
            file_format="blend/1",
            files={},
            fingerprint=fingerprint,
            feature_names=BLEND_PARTS,
            statistics={"weights": trial.learn()},
            metrics={"trained_on": len(shoppers), "held_out_loss": verdict.candidate_loss},
            refusal=verdict.refusal,
        )

    active = active_version(names.BLEND_MODEL)
    weights = np.array(active.statistics["weights"]) if active else USUAL_BLEND
    size, latest = len(histories.shoppers), blending.latest_choices(histories, products)
    fingerprint = fingerprint_of(size if force else growth_step(size), force)
    # An earlier version may be what an admin has rolled back to.
    is_due = len(latest) and not version_with_fingerprint(names.BLEND_MODEL, fingerprint)
    if is_due and may_train(names.BLEND_MODEL, force=force):
        version = train_once(names.BLEND_MODEL, fingerprint, train, progress)
        weights = np.array(version.statistics["weights"]) if version else weights
    return weights
