"""The index as this process holds it, with curators' latest answers laid over it."""

import threading
from collections.abc import Collection

from django.db import connection

from access.models import User
from catalog.policies.services import load_policies
from recall import names
from recall.answers import load_curation, load_pair_answers
from recall.builds import NotBuilt, read_index
from recall.core.index import Index
from recall.core.network import Network
from recall.core.ranking import Ranker
from recall.models import Build
from recall.triggers import request_build
from reviews.selectors import hidden_from

_loading = threading.Lock()
_loaded: tuple[object, str, Ranker] | None = None


def current_ranker() -> Ranker:
    """One small query, unless something has changed. Raises NotBuilt."""
    global _loaded
    with connection.cursor() as cursor:
        cursor.execute("SELECT stamp FROM recall_build")
        stamp = cursor.fetchone()
    if stamp is None:
        raise NotBuilt("The tag network is not built yet. A worker, or `sortiment run`, builds it.")
    if (loaded := _loaded) is None or loaded[0] != stamp:
        with _loading:
            if (loaded := _loaded) is None or loaded[0] != stamp:
                loaded = _loaded = (stamp, *_load(loaded))
    return loaded[2]


def ranker_for(reader: User) -> Ranker:
    """Without the answers on tags and edges that the reader may yet have to review."""
    hidden = hidden_from(reader).filter(item__kind__in=(names.TAG_QUEUE, names.EDGE_QUEUE))
    keys = list(hidden.values_list("pk", flat=True))
    return curated(current_ranker().index, without=keys) if keys else current_ranker()


def curated(index: Index, *, without: Collection[int] = ()) -> Ranker:
    edge_at = load_policies().value("edge_at")
    curation = load_curation(without=without)
    network = Network(index.vocabulary, index.edges, curation, edge_at=edge_at)
    return Ranker(index, network, load_pair_answers())


def _load(loaded: tuple[object, str, Ranker] | None) -> tuple[str, Ranker]:
    tried = None
    # A newer build may take the file away between the query and the reading.
    while (build := Build.objects.get()).file != tried:
        index = loaded[2].index if loaded and loaded[1] == build.file else read_index(build)
        if index is not None:
            return build.file, curated(index)
        tried = build.file
    request_build(delay_seconds=0)
    raise NotBuilt("The tag network's file is damaged. A worker, or `sortiment run`, rebuilds it.")
