"""Trains the networks behind the first results, where they can be of use, and measures them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

from catalog.models import Offer
from common.arrays import Ints, pack_arrays
from common.bulk import batches, update_rows
from common.progress import Progress
from engines.encoders.core.gains import Gain, measure_gain, pays
from engines.encoders.core.text import title_words
from engines.encoders.devices import current_device
from engines.encoders.photo_vectors import PhotoVectors
from engines.encoders.weights import NoWeights, locate_backbone
from engines.versions.models import ModelVersion
from engines.versions.selectors import intact_versions, versions
from engines.versions.services import save_version
from engines.versions.training import fingerprint_of, may_train
from matcher import names
from matcher.core.clustering.closure import likely_groups
from matcher.core.features.comparer import Comparer
from matcher.core.features.networks import FROM_PHOTOS, FROM_TITLES, network_features
from matcher.core.model.fitting import fit_decision_model
from matcher.core.model.lessons import gather_lessons
from matcher.core.model.pseudo_labels import network_examples
from matcher.core.offer import PlainOffer
from matcher.core.training_pairs.title_pairs import TitlePairs, title_pairs
from matcher.models import Pair
from matcher.pipeline.material import FEWEST_LABELS, Material
from matcher.pipeline.photos import photo_lookup, train_photo_network
from matcher.pipeline.sample import training_sample
from matcher.pipeline.scoring import describe_pairs, read_titles
from matcher.review.answers.acts import load_answers
from matcher.store.offers import Offers, id_array, load_offers
from matcher.store.pair_table import OFFERS_AT_ONCE, OUTPUTS, PairTable
from matcher.store.stored_models import JOINT_FILE, KNOWN_FILE, SIAMESE_FILE, Models, Networks

if TYPE_CHECKING:
    from matcher.nets.joint_network import JointNetwork
    from matcher.nets.text_siamese import TextSiamese

FEWEST_OF_EACH_FOR_JOINT = 10
# Of the labelled pairs that a network did not learn from. Fewer show nothing.
FEWEST_TO_MEASURE = 30


def is_due(material: Material, models: Models) -> bool:
    return may_train(names.DECISION_MODEL, force=material.force) and (
        _photos_are_due(material)
        or (_is_worth_reading(material, models) and _text_is_due(material))
    )


def train_due_networks(material: Material, models: Models, progress: Progress) -> bool:
    """Whether there are new ones for the decision model."""
    sample = _Sample(models)
    new_photos = _photos_are_due(material) and _train_photos(sample, material, progress)
    if _is_worth_reading(material, models) and _text_is_due(material):
        text = _train_text(sample, material, in_full=material.by_siamese, progress=progress)
        if material.by_siamese or text.statistics["pays"]:
            return True
        progress.note("The text network adds nothing on this catalog's labels, so it is not used.")
        return new_photos or models.networks.reads_titles
    return new_photos


def text_network(models: Models, progress: Progress) -> Networks:
    """For what shows its own output, though the decision model may go without it."""
    if models.networks.reads_titles:
        return models.networks
    latest = intact_versions(names.TEXT_MODEL).first()
    return Networks.open(
        latest or _train_text(_Sample(models), Material.survey(), in_full=True, progress=progress)
    )


def store_text_outputs(progress: Progress) -> None:
    """For a trial of `decide_by=siamese`. A model without the network gives them no weight."""
    if not (models := Models.active()) or models.networks.reads_titles:
        return
    networks = text_network(models, progress)
    progress.stage("Running the text network")
    for offers in batches(Offer.objects.values_list("pk", flat=True), OFFERS_AT_ONCE):
        table = PairTable.touching(id_array(offers))
        read_titles(table, np.arange(len(table)), networks)
        update_rows(Pair, ["text"], table.rows[["id", "text"]].tolist())


def _is_worth_reading(material: Material, models: Models) -> bool:
    """Only labels give the text network a weight."""
    return material.by_siamese or models.version.statistics["calibrated_on"] >= FEWEST_LABELS


def _photos_are_due(material: Material) -> bool:
    photos, latest = material.sizes["photos"], intact_versions(names.PHOTO_MODEL).first()
    if not photos or not latest:
        return bool(photos)
    had = latest.statistics
    return bool(
        had["backbone"] != settings.PHOTO_BACKBONE
        or photos >= 2 * had["photos"]
        or (material.force and photos != had["photos"])
        or (material.by_siamese and not had.get("in_full", True))
    )


def _text_is_due(material: Material) -> bool:
    if not (latest := intact_versions(names.TEXT_MODEL).first()):
        return True
    had = latest.statistics
    return bool(
        Networks.open(latest).photo_version != intact_versions(names.PHOTO_MODEL).first()
        or any(size >= max(2 * had[name], 1) for name, size in material.sizes.items())
        or (material.force and had["data"] != material.data)
        or (material.by_siamese and not had.get("in_full", True))
    )


@dataclass
class _Sample:
    """The offers to learn from, with their stored pairs. Read when first needed."""

    models: Models

    @cached_property
    def _read(self) -> tuple[Offers, PairTable]:
        offer_ids, table = training_sample()
        return Offers.load(offer_ids), table

    @property
    def offers(self) -> Offers:
        return self._read[0]

    @property
    def table(self) -> PairTable:
        return self._read[1]

    @cached_property
    def plain(self) -> Sequence[PlainOffer]:
        return load_offers(self.offers.ids)

    @cached_property
    def groups(self) -> Ints:
        return likely_groups(
            self.offers.graph(self.table.keys),
            self.table.rows["probability"],
            self.offers.knowledge(),
            self.models.decision.priors,
        )


def _train_photos(sample: _Sample, material: Material, progress: Progress) -> bool:
    try:
        photos = train_photo_network(
            locate_backbone(settings.PHOTO_BACKBONE),
            sample.plain,
            sample.groups,
            sample.offers.knowledge(),
            photos=material.sizes["photos"],
            in_full=material.by_siamese,
            progress=progress,
        )
    except NoWeights as error:
        progress.note(f"{error} {names.TEXT_ALONE}")
        return False
    return photos is not None


def _train_text(
    sample: _Sample, material: Material, *, in_full: bool, progress: Progress
) -> ModelVersion:
    from engines.encoders.store import load_word_vectors, train_word_vectors

    offers, table = sample.plain, sample.table
    graph, comparer = sample.offers.graph(table.keys), Comparer(offers, sample.models.corpus)
    progress.stage("Comparing the training pairs")
    table.forget_outputs()
    comparison = comparer.compare(graph.left, graph.right).extended(_features(table))
    known, answers = sample.offers.knowledge(), load_answers(sample.offers)
    lessons = gather_lessons(comparer, graph, comparison.features, known, answers)
    chosen, labels, weights = network_examples(
        graph, comparison.features, lessons.trusted, effort=current_device().effort
    )
    titles = [title_words(offer.title) for offer in offers]
    sides = graph.left[chosen], graph.right[chosen]
    pairs = title_pairs(titles, *sides, labels=labels, weights=weights, groups=sample.groups)
    learned = table.keys[chosen[~pairs.validation[: len(chosen)]]]

    progress.stage("Training word vectors")
    vectors = train_word_vectors([offer.title for offer in offers])
    progress.stage("Training the text network")
    from matcher.nets.text_siamese import TextSiamese

    networks = Networks(intact_versions(names.PHOTO_MODEL).first())
    networks.reads_titles, photos = True, networks.photos
    networks.text = text = TextSiamese.train(
        load_word_vectors(vectors), pairs, in_full=in_full, on_epoch=progress.advance
    )
    networks.joint = joint = photos and _train_joint(
        text, photos, offers, pairs, in_full=in_full, progress=progress
    )
    files = {KNOWN_FILE: {"keys": learned}, SIAMESE_FILE: text.to_arrays()}
    if joint:
        files[JOINT_FILE] = joint.to_arrays()

    progress.stage("Measuring the networks")
    gains: dict[str, Gain] = {}
    fit = fit_decision_model(
        graph, comparison, lessons, seen_by_networks=np.isin(table.keys, learned)
    )
    fair = ~np.isin(table.keys[fit.pairs], learned) & ~lessons.disputed[fit.pairs]
    if fair.sum() >= FEWEST_TO_MEASURE:
        features = describe_pairs(
            table, fit.pairs[fair], networks, offer_ids=sample.offers.ids, comparer=comparer
        ).features
        for kind, own in _measured(photos=bool(photos)).items():
            gains[kind] = measure_gain(
                np.column_stack([features[name] for name in own]),
                fit.labels[fair],
                without=fit.held_out[fair],
                weights=fit.weights[fair],
                groups=fit.products[fair],
            )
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
    kept = Networks.open(version)
    kept.text, kept.joint = text, joint
    return version


def _features(table: PairTable) -> dict[str, np.ndarray]:
    return network_features({name: table.rows[name] for name in OUTPUTS})


def _measured(*, photos: bool) -> dict[str, tuple[str, ...]]:
    """The features that each kind of network gives the decision model."""
    return {names.TEXT_MODEL: FROM_TITLES} | ({names.PHOTO_MODEL: FROM_PHOTOS} if photos else {})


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
