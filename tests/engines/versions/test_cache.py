"""A worker that outlives a restore meets ids that it has seen, and that now name other things."""

from contextlib import contextmanager

import numpy as np
import pytest
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

from anomalies.pipeline import stored_models as anomalies
from common.progress import SILENT
from engines.encoders.photo_vectors import ENCODER_FILE, PhotoVectors
from engines.runs.registry import ENGINES
from engines.versions.cache import opened
from engines.versions.selectors import active_version
from engines.versions.services import save_version
from jobs.services import run_now
from matcher import names
from matcher.pipeline.photos import _sketches
from matcher.store import stored_models as matcher
from recall.serving.current import current_ranker
from tests.support.matching import Market
from tests.support.pictures import stored_photo
from tests.support.versions import version

pytestmark = pytest.mark.django_db


def as_a_chunk_opens(stored):
    return stored.open(active_version(stored.kind).pk)


IN_USE = {
    "match": lambda: as_a_chunk_opens(matcher.Models).corpus,
    "anomalies": lambda: as_a_chunk_opens(anomalies.Models).classifier,
    "recall": lambda: current_ranker().index,
}


@contextmanager
def lost_in_a_restore():
    def reset_ids():
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
                cursor.execute(statement)

    reset_ids()
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    reset_ids()


@contextmanager
def in_another_process(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("engines.versions.cache._kept", {})
        patch.setattr("recall.serving.current._loaded", None)
        yield


@pytest.mark.parametrize("engine", ENGINES)
def test_engine_uses_the_models_of_the_restored_database(engine, monkeypatch):
    def in_use():
        return {name: array.tobytes() for name, array in IN_USE[engine]().to_arrays().items()}

    def train(*things):
        Market().upload(
            *(
                {"seller": f"s{n % 2}", "id": f"{thing}{n}", "title": f"Arvo {thing} K{n // 2}0"}
                | {"product_type": thing}
                for thing in things
                for n in range(6)
            )
        )
        with in_another_process(monkeypatch):
            run_now(kind=engine, progress=SILENT)
            return in_use()

    with lost_in_a_restore():
        lost = train("kettle", "boots")
        assert in_use() == lost

    assert lost != train("tent", "stove", "mug") == in_use()


def test_version_is_opened_once_and_only_the_last_of_a_kind_is_kept():
    first, second, other = version("trees"), version("trees"), version("words")
    seen = []

    for each in first, other, first, second, other, first:
        opened(seen.append, each)

    assert seen == [first, other, second, first]


def colour_encoder(*, factor):
    """A photo's vector is its mean colour, times the factor."""
    from engines.encoders.nets.photo_encoder import PhotoEncoder

    # isort: split
    import keras

    given = keras.Input((224, 224, 3))
    colour = keras.layers.Rescaling(factor)(keras.layers.GlobalAveragePooling2D()(given))
    files = {ENCODER_FILE: PhotoEncoder(keras.Model(given, colour)).to_bytes()}
    return save_version(kind=names.PHOTO_MODEL, file_format="toy/1", files=files, fingerprint="f")


def test_photos_are_encoded_by_the_encoder_of_the_restored_database():
    photo = stored_photo(0).pk
    with lost_in_a_restore():
        lost = PhotoVectors(colour_encoder(factor=1)).load([photo])

    np.testing.assert_array_equal(PhotoVectors(colour_encoder(factor=-1)).load([photo]), -lost)


def test_candidates_come_from_the_photos_of_the_restored_database():
    vectors = PhotoVectors(colour_encoder(factor=1))

    def sketched(*seeds):
        photos = np.array([stored_photo(seed).pk for seed in seeds])
        return _sketches(vectors, photos, SILENT)

    with lost_in_a_restore():
        lost = sketched(0, 1)

    np.testing.assert_array_equal(sketched(1, 0), lost[::-1])
