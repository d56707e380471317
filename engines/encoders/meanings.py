"""What each title means to a pretrained sentence encoder: computed once, then read."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from common.arrays import Arrays, Floats
from common.bulk import batches
from common.messages import Message
from common.progress import SILENT, Progress
from engines.encoders import tasks
from engines.encoders.devices import arithmetic, current_device
from engines.encoders.models import Meaning
from engines.encoders.weights import NoWeights, locate_model
from engines.versions.cache import opened
from engines.versions.models import ModelVersion
from jobs.chunks import spread

if TYPE_CHECKING:
    from engines.encoders.core.sentences import SentenceEncoder

SETTING = "SORTIMENT_SENTENCE_ENCODER"
TEXTS_PER_CHUNK = 1000
WORDS_READ = 14


class Meanings:
    """The `version` names its encoder, whose weights stay where the hub's client keeps them."""

    def __init__(self, version: ModelVersion) -> None:
        self.version = version
        self._stored = Meaning.objects.filter(version=version)

    def encode_missing(self, titles: Iterable[str], progress: Progress = SILENT) -> None:
        """Raises NoWeights."""
        missing: list[str] = []
        for batch in batches(dict.fromkeys(filter(None, map(_words, titles)))):
            texts = {_key(text): text for text in batch}
            known = set(self._stored.filter(key__among=texts).values_list("key", flat=True))
            missing += [text for key, text in texts.items() if key not in known]
        if not missing:
            return
        locate_model(self.version.statistics["encoder"], setting=SETTING)
        progress.stage("Reading what titles mean", len(missing))
        chunks = (
            {"texts": np.frombuffer(json.dumps(batch).encode(), np.uint8)}
            for batch in batches(missing, TEXTS_PER_CHUNK)
        )
        for result in spread(tasks.encode_titles, chunks, {"version": np.array(self.version.pk)}):
            progress.advance(int(result["encoded"]))

    def load(self, titles: Sequence[str]) -> Floats:
        """Rows of length 1. A title without words, or not yet encoded, has zeros."""
        keys = [_key(_words(title)) for title in titles]
        found = dict(self._stored.filter(key__among=set(keys)).values_list("key", "vector"))
        rows = np.zeros((len(keys), self.version.statistics["dimensions"]), np.float32)
        for row, key in zip(rows, keys, strict=True):
            if key in found:
                row[:] = np.frombuffer(found[key], np.int8)
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1))


def dimensions_of(name: str) -> int:
    """Downloads the encoder if need be. Raises NoWeights."""
    config = Path(locate_model(name, setting=SETTING), "config.json")
    try:
        stated = json.loads(config.read_text("utf-8"))
        if stated["model_type"] == "bert" and config.with_name("tokenizer.json").exists():
            return int(stated["hidden_size"])
    except (OSError, ValueError, KeyError):
        pass
    raise NoWeights(Message("%(name)s is not a sentence encoder of the BERT family.", name=name))


def encode_chunk(given: Arrays) -> Arrays:
    version = ModelVersion.objects.get(pk=int(given["version"]))
    texts = json.loads(given["texts"].tobytes())
    rows = opened(_open, version).encode(texts, arithmetic(), current_device().token_batch)
    # Only their directions count, and a byte for each dimension keeps those.
    rows *= np.iinfo(np.int8).max / np.abs(rows).max(axis=1, keepdims=True).clip(min=1e-9)
    Meaning.objects.bulk_create(
        (
            Meaning(version=version, key=_key(text), vector=row.tobytes())
            for text, row in zip(texts, rows.round().astype(np.int8), strict=True)
        ),
        ignore_conflicts=True,
    )
    return {"encoded": np.array(len(texts))}


def _words(title: str) -> str:
    """Codes and sizes tell products apart, but not kinds."""
    words = "".join(c if c.isalnum() else " " for c in title.lower()).split()
    return " ".join([word for word in words if word.isalpha()][:WORDS_READ])


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _open(version: ModelVersion) -> "SentenceEncoder":
    from engines.encoders.core.sentences import SentenceEncoder

    return SentenceEncoder(Path(locate_model(version.statistics["encoder"], setting=SETTING)))
