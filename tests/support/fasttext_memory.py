"""Many tests stock the same shop, and fastText takes a second even on a few words."""

from functools import lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from fasttext import train_unsupervised

# A model takes 160 MB, whatever it has learnt.
MOST_MODELS = 4


def train_once(corpus, **options):
    """The real training, which repeats exactly on one thread, unless it was just done."""
    assert options["thread"] == 1
    return _train(Path(corpus).read_bytes(), **options)


@lru_cache(MOST_MODELS)
def _train(text, **options):
    with NamedTemporaryFile() as corpus:
        corpus.write(text)
        corpus.flush()
        return train_unsupervised(corpus.name, **options)
