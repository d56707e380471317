"""Trains the slow part of the matcher: catalog statistics, word vectors and the siamese network."""

from collections.abc import Sequence

from encoders.core.text import title_words
from jobs.progress import Progress
from matcher import names
from matcher.core.features import Comparer
from matcher.core.graph import Graph, Knowledge
from matcher.core.listing import Listing
from matcher.core.teaching import network_examples, study_catalog
from matcher.core.title_pairs import title_pairs
from matcher.stored_models import CORPUS_FILE, SIAMESE_FILE, Networks
from modelstore.arrays import pack_arrays
from modelstore.services import save_version


def train_networks(
    listings: Sequence[Listing],
    graph: Graph,
    known: Knowledge,
    *,
    sizes: dict[str, int],
    fingerprint: str,
    progress: Progress,
) -> tuple[Networks, Graph]:
    """The networks, and the graph with the pairs that studying the catalog added."""
    from encoders.store import load_word_vectors, train_word_vectors

    progress.stage("Studying the catalog")
    corpus, graph = study_catalog(listings, graph, known)
    features = Comparer(listings, corpus).compare(graph.left, graph.right)
    chosen, labels, weights = network_examples(listings, graph, features, known)

    progress.stage("Training word vectors")
    vectors = train_word_vectors([listing.title for listing in listings])

    progress.stage("Training the text network")
    from matcher.nets.text_siamese import TextSiamese

    titles = [title_words(listing.title) for listing in listings]
    pairs = title_pairs(
        titles,
        graph.left[chosen],
        graph.right[chosen],
        labels=labels,
        weights=weights,
        groups=known.groups,
    )
    siamese = TextSiamese.train(load_word_vectors(vectors), pairs, on_epoch=progress.advance)
    version = save_version(
        kind=names.TEXT_MODEL,
        file_format="text-siamese/1",
        files={
            CORPUS_FILE: pack_arrays(corpus.to_arrays()),
            SIAMESE_FILE: pack_arrays(siamese.to_arrays()),
        },
        fingerprint=fingerprint,
        statistics={**sizes, "pairs": len(pairs.labels)},
        figures={
            "validation_loss": min(siamese.validation_losses, default=None),
            "epochs": len(siamese.validation_losses),
        },
        pins=[vectors],
    )
    networks = Networks(version)
    networks.text = siamese
    return networks, graph
