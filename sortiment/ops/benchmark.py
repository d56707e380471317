"""The networks' speed on the device at hand, and how far its scores are from the CPU's."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import engines.encoders.nets  # noqa: F401 (sets TensorFlow up before anything imports it)

# isort: split
import keras
import numpy as np
from django.conf import settings
from numpy.typing import NDArray
from PIL import Image
from scipy.special import expit

from catalog.photos.files import SIZES, make_copies, read_jpeg
from catalog.words import title_words
from common.arrays import Ints
from common.progress import Progress
from engines.encoders.core.pictures import pixels
from engines.encoders.core.word_vectors import WordVectors
from engines.encoders.devices import CPU, running_as
from engines.encoders.nets.backbones import load_backbone
from engines.encoders.nets.photo_encoder import PhotoEncoder
from engines.encoders.photo_files import read_pixels
from engines.encoders.weights import locate_backbone
from matcher.core.training_pairs.title_pairs import title_pairs
from matcher.nets import pairwise
from matcher.nets.text_siamese import TextSiamese
from sortiment.demo.sample.artwork import artwork
from sortiment.demo.sample.market import marketplace

# Keras's own default.
PLAIN_BATCH = 32
# The plain loop and the CPU are slow, so they get only the first of the work.
MOST_PLAIN_PHOTOS, MOST_PLAIN_PAIRS = 512, 1024
DIFFERENT_PHOTOS, OFFERS = 64, 2000

Scores = NDArray[np.floating]


@dataclass(frozen=True)
class Measure:
    name: str
    rate: float
    plain_rate: float
    difference: float
    unit: str


def describe_software() -> str:
    backend = keras.backend.backend()
    return f"Keras {keras.__version__} on {backend} {version(backend)}"


def measure_photos(count: int, progress: Progress) -> Measure:
    """From JPEG files, as the storage holds them, to vectors."""
    progress.stage("Timing photos")
    backbone = load_backbone(locate_backbone(settings.PHOTO_BACKBONE))
    with tempfile.TemporaryDirectory() as folder:
        different = _write_photos(Path(folder), min(count, DIFFERENT_PHOTOS))
        files = list(islice(cycle(different), count))
        encoder = PhotoEncoder.untuned(backbone, read_pixels(_open, different))
        stored = encoder.to_bytes()
        plain = PhotoEncoder.from_bytes(stored).network

        def encode(encoder: PhotoEncoder, files: Sequence[str]) -> Scores:
            return np.array(list(encoder.encode(read_pixels(_open, files))))

        def plain_loop(count: int) -> None:
            for start in range(0, count, PLAIN_BATCH):
                batch = [pixels(_open(file)) for file in files[start:count][:PLAIN_BATCH]]
                plain.predict(np.array(batch, np.float32), verbose=0)

        found = encode(encoder, different)
        with _on_cpu():
            expected = encode(PhotoEncoder.from_bytes(stored), different)
        return Measure(
            "Photos",
            _rate(lambda count: encode(encoder, files[:count]), count),
            _rate(plain_loop, min(count, MOST_PLAIN_PHOTOS)),
            float(np.abs(found @ found.T - expected @ expected.T).max()),
            "cosine",
        )


def measure_text(count: int, progress: Progress) -> list[Measure]:
    """Titles are read from their text. Pairs are among titles that are read already."""
    progress.stage("Training a text network")
    market = marketplace(size=min(count, OFFERS))
    offers = sorted(market.offers, key=lambda row: market.truth[row["seller"], row["id"]])
    texts = [row["title"] for row in offers]
    products = np.unique(
        [market.truth[row["seller"], row["id"]] for row in offers], return_inverse=True
    )[1]
    titles, vectors = [title_words(text) for text in texts], WordVectors.train(texts)
    # In this order, neighbours are one product or near relatives, as candidates are.
    left = np.arange(count) % len(texts)
    right = (left + 1) % len(texts)
    one, other = left[: len(texts)], right[: len(texts)]
    labels = (products[one] == products[other]).astype(np.float32)
    lessons = title_pairs(
        titles, one, other, labels=labels, weights=np.ones(len(one)), groups=products
    )
    trained = TextSiamese.train(vectors, lessons, on_epoch=progress.advance)

    progress.stage("Timing titles and pairs")
    siamese, plain = (TextSiamese.from_arrays(vectors, trained.to_arrays()) for _ in range(2))
    lookup = siamese.look_up(titles)

    def read_titles(count: int) -> None:
        read = siamese.look_up([title_words(texts[at]) for at in left[:count]])
        pairwise.predict(siamese.runner, [read], *_halves(count))

    def read_titles_plainly(count: int) -> None:
        for start in range(0, count, 2 * PLAIN_BATCH):
            batch = [texts[at] for at in left[start:count][: 2 * PLAIN_BATCH]]
            read = plain.look_up([title_words(text) for text in batch])
            sides = [read.table[read.rows[side]] for side in _halves(len(batch))]
            plain.network.predict(sides, verbose=0)

    def score(count: int) -> None:
        pairwise.predict(siamese.runner, [lookup], left[:count], right[:count])

    def score_plainly(count: int) -> None:
        for start in range(0, count, PLAIN_BATCH):
            sides = (side[start:count][:PLAIN_BATCH] for side in (left, right))
            plain.network.predict([lookup.table[lookup.rows[side]] for side in sides], verbose=0)

    found = expit(siamese.logits(titles, one, other))
    with _on_cpu():
        on_cpu = TextSiamese.from_arrays(vectors, trained.to_arrays())
        difference = float(np.abs(found - expit(on_cpu.logits(titles, one, other))).max())
    few = min(count, MOST_PLAIN_PAIRS)
    return [
        Measure(name, _rate(ours, count), _rate(theirs, few), difference, "probability")
        for name, ours, theirs in (
            ("Titles", read_titles, read_titles_plainly),
            ("Pairs", score, score_plainly),
        )
    ]


def _rate(work: Callable[[int], Any], count: int) -> float:
    """Items a second, after a first call that traces and compiles."""
    work(min(count, 2 * PLAIN_BATCH))
    started = time.perf_counter()
    work(count)
    return count / (time.perf_counter() - started)


def _halves(count: int) -> tuple[Ints, Ints]:
    firsts = np.arange(0, count, 2)
    return firsts, (firsts + 1) % count


@contextmanager
def _on_cpu() -> Iterator[None]:
    with keras.device("cpu:0"), running_as(CPU):
        yield


def _write_photos(folder: Path, count: int) -> list[str]:
    files = []
    for number, article in enumerate(marketplace(size=count).articles.values()):
        file = folder / f"{number}.jpg"
        artwork(article, seed=number).resize((SIZES["large"],) * 2).save(file)
        file.write_bytes(make_copies(file.read_bytes()).jpegs["large"])
        files.append(str(file))
    return files


def _open(name: str, *, at_least: int | None = None) -> Image.Image:
    with Path(name).open("rb") as file:
        return read_jpeg(file, at_least=at_least)
