"""One run: tag the products, relate the tags, learn from histories, and refill the queues.

Where only a few offers of a large catalog have changed, it patches the index instead.
"""

from dataclasses import replace

from django.db.models import Max
from scipy.sparse import csr_array

from catalog.models import Category
from catalog.policies.services import load_policies
from common.messages import Message
from common.progress import Progress
from engines.runs.handlers import main_run
from engines.runs.worklists import Worklist
from recall.answers import load_curation
from recall.builds import is_whole, read_index, save_index
from recall.core.graph.edges import find_edges
from recall.core.graph.network import Network
from recall.core.graph.space import Space
from recall.core.graph.weighting import edge_weights
from recall.core.scoring import histories as behaviour
from recall.core.scoring.habits import Habits
from recall.core.scoring.histories import Histories
from recall.core.scoring.index import USUAL_BLEND, Index, Rows
from recall.core.scoring.profiles import all_profiles
from recall.core.tags.vocabulary import Vocabulary
from recall.engine import ENGINE
from recall.models import Build, Relation
from recall.pipeline.changes import changed_ranges, record_seen
from recall.pipeline.learning import current_blend, dropped_tags
from recall.pipeline.patching import patch_index
from recall.pipeline.reading import load_histories, tree_relations
from recall.pipeline.tagging import tag_catalog
from recall.pipeline.traffic import write_traffic
from recall.pipeline.training import current_correction, current_vectors
from recall.review.questions import refresh_queues
from recall.serving.current import curated
from recall.work import Fingerprint, models_fingerprint


@main_run(ENGINE)
def run(progress: Progress, force: bool) -> bool:
    work, build = Worklist.read(ENGINE, force=force), Build.objects.first()
    worked = _bring_up_to_date(build, work.offer_ids, progress, force=force)
    work.finish()
    return worked


def _bring_up_to_date(
    build: Build | None, offer_ids: list[int] | None, progress: Progress, *, force: bool
) -> bool:
    if build and not force and is_whole(build):
        fingerprint = Fingerprint.read() if offer_ids is None else Fingerprint.without_catalog()
        if offer_ids is None and build.fingerprint == fingerprint.all:
            return False
        if build.basis == fingerprint.basis(build.last_category):
            taken = patch_index(build, offer_ids, progress)
            if taken is not None:
                # After a look at some offers, the sweep has a run look at the others.
                if taken or offer_ids is None:
                    Build.objects.update(fingerprint=fingerprint.all)
                return taken > 0
    _build_anew(build, progress, force=force)
    return True


def _build_anew(build: Build | None, progress: Progress, *, force: bool) -> None:
    # Read first: whatever changes during the build is then work for the next.
    fingerprint = Fingerprint.read()
    last_category = Category.with_retired.aggregate(last=Max("pk", default=0))["last"]
    unchanged = fingerprint.basis(last_category)
    # From here on the offers count as seen, which only a finished build makes true.
    Build.objects.update(basis="", fingerprint="")
    record_seen(changed_ranges())
    earlier = read_index(build) if build and build.catalog == fingerprint.catalog else None
    if earlier:
        tagged = earlier.rows, earlier.vocabulary, earlier.products.rows
    else:
        tagged = tag_catalog(progress)
    index = _build(*tagged, progress, force=force)
    metrics = {
        "products": len(index.rows),
        "tags": len(index.vocabulary),
        "edges": int((index.edges.weights >= load_policies().value("edge_at")).sum()),
        "shoppers": len(index.shopper_keys),
    }
    progress.stage("Choosing what to ask")
    ranker = curated(index)
    built_on = fingerprint._replace(models=models_fingerprint())
    # Unfinished until the queues are filled, which needs the index that their pages will show.
    save_index(ranker.index, catalog=fingerprint.catalog, fingerprint="", metrics=metrics)
    write_traffic()
    refresh_queues(ranker)
    basis = built_on.basis(last_category) if fingerprint.basis(last_category) == unchanged else ""
    Build.objects.update(fingerprint=built_on.all, basis=basis, last_category=last_category)
    progress.note(
        Message(
            "The network has %(tags)s tags and %(edges)s edges, "
            "from %(products)s products and %(shoppers)s shoppers.",
            **metrics,
        )
    )


def _build(
    rows: Rows, vocabulary: Vocabulary, weights: csr_array, progress: Progress, *, force: bool
) -> Index:
    vectors = current_vectors(vocabulary, weights, progress, force=force)
    correction = current_correction(progress, force=force)
    dropped = dropped_tags(rows, vocabulary, weights, force=force)
    curation, edge_at = load_curation(dropped=dropped), load_policies().value("edge_at")
    vectors = vectors.taught(alike=curation.confirmed | curation.synonyms, unlike=curation.rejected)
    shopper_keys, histories = load_histories(rows)

    def index_of(histories: Histories) -> Index:
        """Without the shoppers' profiles."""
        now = float(histories.seconds.max(initial=0))
        sequels = behaviour.sequels(histories, len(rows))
        edges = find_edges(
            vocabulary,
            weights,
            sequels=sequels,
            vectors=vectors,
            relations=Relation.objects.values_list("head", "tail", "weight").iterator(),
            tree=tree_relations(),
        )
        edges = replace(edges, weights=edge_weights(edges.evidence, correction)).strongest()
        kernel = Network(vocabulary, edges, curation, edge_at=edge_at).kernel
        products = Space.of(weights, kernel)
        return Index(
            rows,
            vocabulary,
            edges,
            products,
            behaviour.companions(sequels, histories),
            behaviour.popularity(histories, len(rows), now),
            shopper_keys,
            Space.of(weights[:0], kernel),
            now,
            Habits.learn(products, sequels, histories),
            USUAL_BLEND,
            dropped,
        )

    blend = current_blend(
        histories, len(rows), lambda earlier: curated(index_of(earlier)), progress, force=force
    )
    progress.stage("Relating tags")
    index = index_of(histories)

    progress.stage("Profiling shoppers")
    profiles = all_profiles(index.products, histories, len(shopper_keys), index.newest_event)
    return replace(index, shoppers=Space.of(profiles, index.products.kernel), blend=blend)
