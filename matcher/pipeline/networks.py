"""Trains the slow part of the matcher: word vectors and the networks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from common.arrays import Ints, pack_arrays
from common.progress import Progress
from engines.encoders.core.text import title_words
from engines.encoders.photo_vectors import PhotoVectors
from engines.encoders.weights import NoWeights
from engines.versions.cache import opened
from engines.versions.services import save_version
from matcher import names
from matcher.core.features.comparer import Comparer
from matcher.core.graph import Knowledge, pair_keys
from matcher.core.model.lessons import read_identifiers
from matcher.core.model.pseudo_labels import network_examples
from matcher.core.model.screening import without_suspects
from matcher.core.model.study import Study
from matcher.core.offer import PlainOffer
from matcher.core.training_pairs.title_pairs import TitlePairs, title_pairs
from matcher.pipeline.photos import fitting_photo_network, photo_lookup
from matcher.store.stored_models import JOINT_FILE, KNOWN_FILE, SIAMESE_FILE, Networks

if TYPE_CHECKING:
    from matcher.nets.joint_network import JointNetwork
    from matcher.nets.text_siamese import TextSiamese

FEWEST_OF_EACH_FOR_JOINT = 10


def train_networks(
    comparer: Comparer,
    offer_ids: Ints,
    study: Study,
    known: Knowledge,
    *,
    statistics: dict[str, Any],
    fingerprint: str,
    progress: Progress,
    force: bool = False,
) -> Networks:
    from engines.encoders.store import load_word_vectors, train_word_vectors

    offers, graph, groups = comparer.offers, study.graph, study.groups
    features = comparer.compare(graph.left, graph.right).features
    known = read_identifiers(comparer, graph, features)[1].added_to(known, graph)
    known = without_suspects(graph, features, known)
    chosen, labels, weights = network_examples(graph, features, known)
    titles = [title_words(offer.title) for offer in offers]
    pairs = title_pairs(
        titles,
        graph.left[chosen],
        graph.right[chosen],
        labels=labels,
        weights=weights,
        groups=groups,
    )

    progress.stage("Training word vectors")
    vectors = train_word_vectors([offer.title for offer in offers])

    progress.stage("Training the text network")
    from matcher.nets.text_siamese import TextSiamese

    text = TextSiamese.train(load_word_vectors(vectors), pairs, on_epoch=progress.advance)
    learned = chosen[~pairs.validation[: len(chosen)]]
    files = {
        KNOWN_FILE: pack_arrays(
            {"keys": pair_keys(offer_ids[graph.left[learned]], offer_ids[graph.right[learned]])}
        ),
        SIAMESE_FILE: pack_arrays(text.to_arrays()),
    }

    photos = joint = None
    if statistics["backbone"]:
        try:
            photos = fitting_photo_network(
                offers,
                groups,
                known,
                photos=statistics["photos"],
                progress=progress,
                force=force,
            )
        except NoWeights as error:
            progress.note(f"{error} {names.TEXT_ALONE}")
    if photos and (joint := _train_joint(text, photos, offers, pairs, progress)):
        files[JOINT_FILE] = pack_arrays(joint.to_arrays())

    version = save_version(
        kind=names.TEXT_MODEL,
        file_format="text-siamese/2",
        files=files,
        fingerprint=fingerprint,
        statistics={**statistics, "pairs": len(pairs.labels)},
        metrics={
            "validation_loss": min(text.validation_losses, default=None),
            "epochs": len(text.validation_losses),
            "joint_validation_loss": min(joint.validation_losses) if joint else None,
        },
        parts=[vectors, *([photos.version] if photos else [])],
    )
    networks = opened(Networks, version)
    networks.text, networks.photos, networks.joint = text, photos, joint
    return networks


def _train_joint(
    text: "TextSiamese",
    photos: PhotoVectors,
    offers: Sequence[PlainOffer],
    pairs: TitlePairs,
    progress: Progress,
) -> "JointNetwork | None":
    """On the text network's pairs that have two photos, if enough do."""
    from matcher.nets.joint_network import JointNetwork
    from matcher.nets.pairwise import Examples

    pictured = np.zeros(len(pairs.titles), bool)
    pictured[: len(offers)] = [bool(offer.photo) for offer in offers]
    both = pictured[pairs.left] & pictured[pairs.right]
    if min(pairs.labels[both].sum(), (1 - pairs.labels[both]).sum()) < FEWEST_OF_EACH_FOR_JOINT:
        return None
    lookup = photo_lookup(photos, offers, progress)
    progress.stage("Training the network over text and photo")
    examples = Examples(
        pairs.left[both],
        pairs.right[both],
        pairs.labels[both],
        pairs.weights[both],
        pairs.validation[both],
    )
    return JointNetwork.train(text, pairs.titles, lookup, examples, on_epoch=progress.advance)
