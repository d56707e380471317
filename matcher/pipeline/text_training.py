"""Trains the networks that read titles, and measures what each network adds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from catalog.words import title_words
from common.arrays import Flags, pack_arrays
from common.progress import Progress
from engines.encoders.core.gains import FEWEST_TO_MEASURE, Gain, measure_gain, pays
from engines.encoders.devices import current_device
from engines.encoders.photo_vectors import PhotoVectors
from engines.versions.models import ModelVersion
from engines.versions.selectors import intact_versions, versions
from engines.versions.services import save_version
from engines.versions.training import fingerprint_of
from matcher import names
from matcher.core.features.comparer import Comparer, Comparison
from matcher.core.features.networks import FROM_PHOTOS, FROM_TITLES
from matcher.core.model.fitting import fit_decision_model
from matcher.core.model.lessons import Lessons, gather_lessons
from matcher.core.model.pseudo_labels import network_examples
from matcher.core.offer import PlainOffer
from matcher.core.training_pairs.title_pairs import TitlePairs, title_pairs
from matcher.pipeline.material import Material
from matcher.pipeline.photos import photo_lookup
from matcher.pipeline.sample import ScoredSample
from matcher.pipeline.scoring import describe_pairs
from matcher.review.answers.acts import load_answers
from matcher.store.stored_models import JOINT_FILE, KNOWN_FILE, SIAMESE_FILE, Networks

if TYPE_CHECKING:
    from matcher.nets.joint_network import JointNetwork
    from matcher.nets.text_siamese import TextSiamese

FEWEST_OF_EACH_FOR_JOINT = 10


def train_text_network(
    sample: ScoredSample, material: Material, *, in_full: bool, progress: Progress
) -> ModelVersion:
    from engines.encoders.store import load_word_vectors, train_word_vectors
    from matcher.nets.text_siamese import TextSiamese

    progress.stage("Comparing the training pairs")
    offers, table = sample.plain, sample.table
    graph, comparer = sample.offers.graph(table.keys), Comparer(offers, sample.models.corpus)
    table.forget_outputs()
    plain = describe_pairs(
        table, np.arange(len(table)), Networks(None), offer_ids=sample.offers.ids, comparer=comparer
    )
    known, answers = sample.offers.knowledge(), load_answers(sample.offers)
    lessons = gather_lessons(comparer, graph, plain.features, known, answers)
    chosen, labels, weights = network_examples(
        graph, plain.features, lessons.trusted, effort=current_device().effort
    )
    titles = [title_words(offer.title) for offer in offers]
    sides = graph.left[chosen], graph.right[chosen]
    pairs = title_pairs(titles, *sides, labels=labels, weights=weights, groups=sample.groups)
    learned = np.isin(np.arange(len(table)), chosen[~pairs.validation[: len(chosen)]])

    progress.stage("Training word vectors")
    vectors = train_word_vectors([offer.title for offer in offers])
    progress.stage("Training the text network")
    networks = Networks(intact_versions(names.PHOTO_MODEL).first())
    text = TextSiamese.train(
        load_word_vectors(vectors), pairs, in_full=in_full, on_epoch=progress.advance
    )
    photos, joint = networks.photos, None
    files = {KNOWN_FILE: {"keys": table.keys[learned]}, SIAMESE_FILE: text.to_arrays()}
    if photos and (
        joint := _train_joint(text, photos, offers, pairs, in_full=in_full, progress=progress)
    ):
        files[JOINT_FILE] = joint.to_arrays()

    progress.stage("Measuring the networks")
    gains = _measure(networks.hold(text, joint), sample, comparer, plain, lessons, learned=learned)
    earlier = versions(names.TEXT_MODEL).first()
    version = save_version(
        kind=names.TEXT_MODEL,
        file_format="text-siamese/2",
        files={name: pack_arrays(arrays) for name, arrays in files.items()},
        # It has to become the latest, even where an older one had the same data.
        fingerprint=fingerprint_of(material.data, earlier and earlier.number),
        statistics={
            **material.sizes,
            "data": material.data,
            "pairs": len(pairs.labels),
            "in_full": in_full,
            "pays": names.TEXT_MODEL in gains and pays(gains[names.TEXT_MODEL]),
        },
        metrics={
            "validation_loss": min(text.validation_losses, default=None),
            "epochs": len(text.validation_losses),
            "joint_validation_loss": min(joint.validation_losses) if joint else None,
            "gains": gains,
        },
        parts=[vectors, *([photos.version] if photos else [])],
    )
    Networks.open(version).hold(text, joint)
    return version


def _measure(
    networks: Networks,
    sample: ScoredSample,
    comparer: Comparer,
    plain: Comparison,
    lessons: Lessons,
    *,
    learned: Flags,
) -> dict[str, Gain]:
    """Against a decision model that has only the `plain` features."""
    graph = sample.offers.graph(sample.table.keys)
    fit = fit_decision_model(graph, plain, lessons, seen_by_networks=learned)
    fair = ~(learned | lessons.disputed)[fit.pairs]
    if fair.sum() < FEWEST_TO_MEASURE:
        return {}
    features = describe_pairs(
        sample.table, fit.pairs[fair], networks, offer_ids=sample.offers.ids, comparer=comparer
    ).features
    given: dict[str, Sequence[str]] = {names.TEXT_MODEL: FROM_TITLES}
    if networks.photos:
        given[names.PHOTO_MODEL] = FROM_PHOTOS
    return {
        kind: measure_gain(
            np.column_stack([features[name] for name in own]),
            fit.labels[fair],
            without=fit.held_out[fair],
            weights=fit.weights[fair],
            groups=fit.products[fair],
        )
        for kind, own in given.items()
    }


def _train_joint(
    text: "TextSiamese",
    photos: PhotoVectors,
    offers: Sequence[PlainOffer],
    pairs: TitlePairs,
    *,
    in_full: bool,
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
    return JointNetwork.train(
        text, pairs.titles, lookup, examples, in_full=in_full, on_epoch=progress.advance
    )
