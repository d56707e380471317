"""The models behind the edges: the tags' vectors, and the weighting that answers teach."""

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Floats, pack_arrays
from common.messages import Message
from common.progress import Progress
from engines.encoders.devices import arithmetic
from engines.versions import gate
from engines.versions.curves import curve_metrics
from engines.versions.files import read_arrays
from engines.versions.selectors import active_version
from engines.versions.services import save_version
from engines.versions.training import admit, fingerprint_of, may_train
from recall import names
from recall.answers import load_lessons
from recall.core.graph import weighting
from recall.core.graph.tag_vectors import TagVectors, frequent_tags
from recall.core.tags.vocabulary import Vocabulary

VECTORS_FILE = "vectors.npz"
# Vectors are trained again when they lack this share of the tags that should have one.
STALE_FROM = 0.1


def current_vectors(
    vocabulary: Vocabulary, products: csr_array, progress: Progress, *, force: bool = False
) -> TagVectors:
    wanted = [vocabulary.keys[tag] for tag in frequent_tags(vocabulary)]
    if active := active_version(names.VECTOR_MODEL):
        vectors = TagVectors.from_arrays(read_arrays(active, VECTORS_FILE))
        fresh = len(set(wanted).difference(vectors.keys)) <= STALE_FROM * len(wanted)
        doubled = products.shape[0] >= 2 * active.statistics["products"]
        if (fresh and not doubled and not force) or not may_train(names.VECTOR_MODEL, force=force):
            return vectors
    progress.stage("Training tag vectors")
    vectors = TagVectors.train(vocabulary, products, arithmetic())
    if vectors.keys:
        version = save_version(
            kind=names.VECTOR_MODEL,
            file_format="tag-vectors/1",
            files={VECTORS_FILE: pack_arrays(vectors.to_arrays())},
            fingerprint=fingerprint_of(wanted, products.shape, products.nnz),
            statistics={"products": products.shape[0], "tags": len(wanted)},
        )
        if not admit(version) and active:
            return TagVectors.from_arrays(read_arrays(active, VECTORS_FILE))
    return vectors


def current_correction(progress: Progress, *, force: bool = False) -> Floats:
    """Learns from any new answers first."""
    lessons, active = load_lessons(), active_version(names.WEIGHTING_MODEL)
    answers = np.unique(lessons.answers).tolist()
    known = active.statistics["answers"] if active else []
    if answers != known and may_train(names.WEIGHTING_MODEL, force=force):
        verdict = gate.judge(
            candidate_losses=weighting.held_out_losses(lessons),
            incumbent_losses=weighting.held_out_losses(lessons, np.array(known)),
            groups=lessons.answers,
        )
        version = save_version(
            kind=names.WEIGHTING_MODEL,
            file_format="edge-weighting/1",
            files={},
            fingerprint=fingerprint_of(answers),
            feature_names=weighting.FEATURES,
            statistics={"correction": weighting.learn(lessons), "answers": answers},
            metrics={
                "answers": len(answers),
                "held_out_loss": verdict.candidate_loss,
                **curve_metrics(
                    scores=weighting.held_out_odds(lessons),
                    truth=lessons.right,
                    weights=lessons.weights,
                ),
            },
            # What was learnt from an answer that has been undone must not stay in force.
            refusal=verdict.refusal if set(known) <= set(answers) else "",
        )
        if admit(version):
            active = version
            progress.note(
                Message(
                    "The weighting of edges has learnt from %(number)s answers.",
                    number=len(answers),
                )
            )
    return (
        np.array(active.statistics["correction"]) if active else np.zeros(len(weighting.FEATURES))
    )
