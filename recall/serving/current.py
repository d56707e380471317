"""The index as this process holds it, with its patches and curators' answers laid over it."""

import threading
from collections.abc import Collection
from typing import NamedTuple

from django.db import connection

from access.models import User
from catalog.policies.services import load_policies
from recall import names
from recall.answers import load_curation, load_pair_answers
from recall.builds import NotBuilt, read_index, read_patches
from recall.core.graph.network import Network
from recall.core.scoring.index import Index
from recall.core.scoring.patches import Patch, patched
from recall.core.scoring.ranking import Ranker
from recall.models import Build, IndexPatch
from recall.triggers import request_build
from reviews.selectors import hidden_from


class _Loaded(NamedTuple):
    stamp: object
    file: str
    built: Index
    patches: list[int]
    ranker: Ranker


_loading = threading.Lock()
_loaded: _Loaded | None = None


def current_ranker() -> Ranker:
    """One small query, unless something has changed. Raises NotBuilt."""
    global _loaded
    with connection.cursor() as cursor:
        cursor.execute("SELECT stamp FROM recall_build")
        stamp = cursor.fetchone()
    if stamp is None:
        raise NotBuilt("The tag network is not built yet. A worker, or `sortiment run`, builds it.")
    if (loaded := _loaded) is None or loaded.stamp != stamp:
        with _loading:
            if (loaded := _loaded) is None or loaded.stamp != stamp:
                loaded = _loaded = _load(stamp, loaded)
    return loaded.ranker


def ranker_for(reader: User) -> Ranker:
    """Without the answers on tags and edges that the reader may yet have to review."""
    hidden = hidden_from(reader).filter(item__kind__in=(names.TAG_QUEUE, names.EDGE_QUEUE))
    keys = list(hidden.values_list("pk", flat=True))
    return curated(current_ranker().index, without=keys) if keys else current_ranker()


def curated(index: Index, *, without: Collection[int] = ()) -> Ranker:
    edge_at = load_policies().value("edge_at")
    curation = load_curation(without=without, dropped=index.dropped)
    network = Network(index.vocabulary, index.edges, curation, edge_at=edge_at)
    return Ranker(index, network, load_pair_answers())


def _load(stamp: object, loaded: _Loaded | None) -> _Loaded:
    tried = None
    # A newer build may take the file away between the query and the reading.
    while (build := Build.objects.get()).file != tried:
        same = loaded if loaded and loaded.file == build.file else None
        if (built := same.built if same else read_index(build)) is not None:
            index = built
            keys = list(IndexPatch.objects.order_by("pk").values_list("pk", flat=True))
            if same and same.patches == keys:
                index = same.ranker.index
            elif patches := read_patches(build):
                index = patched(index, Patch.joined(patches))
            return _Loaded(stamp, build.file, built, keys, curated(index))
        tried = build.file
    request_build(delay_seconds=0)
    raise NotBuilt("The tag network's file is damaged. A worker, or `sortiment run`, rebuilds it.")
