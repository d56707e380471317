"""Which networks are worth training behind the first results, and when."""

import numpy as np
from django.conf import settings

from catalog.models import Offer
from common.bulk import batches, update_rows
from common.messages import Message, sentences
from common.progress import Progress
from engines.encoders.weights import NoWeights, locate_backbone
from engines.versions.selectors import intact_versions
from engines.versions.training import may_train
from matcher import names
from matcher.models import Pair
from matcher.pipeline.material import FEWEST_LABELS, Material
from matcher.pipeline.photos import train_photo_network
from matcher.pipeline.sample import ScoredSample
from matcher.pipeline.scoring import read_titles
from matcher.pipeline.text_training import train_text_network
from matcher.store.offers import id_array
from matcher.store.pair_table import OFFERS_AT_ONCE, PairTable
from matcher.store.stored_models import Models, Networks


def is_due(material: Material, models: Models) -> bool:
    return may_train(names.DECISION_MODEL, force=material.force) and (
        _photos_are_due(material)
        or (_is_worth_reading(material, models) and _text_is_due(material))
    )


def train_due_networks(material: Material, models: Models, progress: Progress) -> bool:
    """Whether there are new ones for the decision model."""
    sample = ScoredSample(models)
    new_photos = _photos_are_due(material) and _train_photos(sample, material, progress)
    if _is_worth_reading(material, models) and _text_is_due(material):
        text = train_text_network(sample, material, in_full=material.by_siamese, progress=progress)
        if material.by_siamese or text.statistics["pays"]:
            return True
        progress.note(
            Message("The text network adds nothing on this catalog's labels, so it is not used.")
        )
        return new_photos or models.networks.reads_titles
    return new_photos


def text_network(models: Models, progress: Progress) -> Networks:
    """For what shows its own output, though the decision model may go without it."""
    if models.networks.reads_titles:
        return models.networks
    latest = intact_versions(names.TEXT_MODEL).first()
    return Networks.open(
        latest
        or train_text_network(
            ScoredSample(models), Material.survey(), in_full=True, progress=progress
        )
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


def _train_photos(sample: ScoredSample, material: Material, progress: Progress) -> bool:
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
        earlier = Message("Photos are compared by the earlier network until it can be had.")
        has_one = intact_versions(names.PHOTO_MODEL).exists()
        progress.note(sentences(str(error), earlier if has_one else names.TEXT_ALONE))
        return False
    return photos is not None
