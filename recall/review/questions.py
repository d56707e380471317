"""Keeps the three queues in step with the network."""

from collections.abc import Callable, Iterable

from django.db import transaction

from catalog.models import Offer, Variant
from recall import names
from recall.answers import edge_key, pair_key
from recall.core import doubts
from recall.core.doubts import Doubt
from recall.core.scoring.ranking import Ranker
from reviews.selectors import open_items, standing_decisions
from reviews.services import Proposal, propose, withdraw

# Each build tops a queue up to one question for so many products, within these bounds.
PRODUCTS_PER_QUESTION = 300
FEWEST_OPEN, MOST_OPEN = 5, 50


def room_for(products: int) -> int:
    return min(max(products // PRODUCTS_PER_QUESTION, FEWEST_OPEN), MOST_OPEN)


def edge_proposal(ranker: Ranker, doubt: Doubt) -> Proposal:
    key = edge_key(*(ranker.index.vocabulary.keys[tag] for tag in doubt.subject))
    return _proposal(key, doubt, doubts.edge_lessons(ranker, *doubt.subject))


def tag_proposal(ranker: Ranker, doubt: Doubt) -> Proposal:
    [tag] = doubt.subject
    return _proposal(ranker.index.vocabulary.keys[tag], doubt, [])


def pair_proposal(ranker: Ranker, doubt: Doubt) -> Proposal:
    rows = ranker.index.rows
    leads = tuple(rows.leads[list(doubt.subject)].tolist())
    category = int(rows.categories[doubt.subject[0]]) or None
    lessons = doubts.pair_lessons(ranker, *doubt.subject)
    return _proposal(pair_key(*leads), doubt, lessons, category, leads)


def refresh_queues(ranker: Ranker) -> None:
    _refresh(names.EDGE_QUEUE, ranker, doubts.doubtful_edges, edge_proposal)
    _refresh(names.TAG_QUEUE, ranker, doubts.doubtful_tags, tag_proposal)
    _refresh(names.PAIR_QUEUE, ranker, doubts.doubtful_pairs, pair_proposal)


def _refresh(
    kind: str,
    ranker: Ranker,
    find: Callable[[Ranker, int], Iterable[Doubt]],
    as_proposal: Callable[[Ranker, Doubt], Proposal],
) -> None:
    answered = set(standing_decisions(kind).values_list("item__key", flat=True))
    room = room_for(len(ranker.index.rows))
    wanted: dict[str, Proposal] = {}
    for doubt in find(ranker, room + len(answered)):
        proposal = as_proposal(ranker, doubt)
        if proposal.key not in answered and not (
            kind == names.PAIR_QUEUE and _are_variants(proposal)
        ):
            wanted[proposal.key] = proposal
        if len(wanted) == room:
            break
    with transaction.atomic():
        propose(kind=kind, proposals=wanted.values())
        # What is on a curator's screen stays until they have dealt with it.
        idle = open_items(kind).filter(leased_to=None).values_list("key", flat=True)
        withdraw(kind=kind, keys=set(idle) - wanted.keys())


def _are_variants(proposal: Proposal) -> bool:
    products = Offer.objects.filter(pk__in=proposal.offers).values("product")
    families = Variant.objects.filter(pk__in=products).exclude(family="").values_list("family")
    return len(families) == 2 and families[0] == families[1]


def _proposal(
    key: str,
    doubt: Doubt,
    lessons: list[list[float]],
    category: int | None = None,
    offers: tuple[int, ...] = (),
) -> Proposal:
    return Proposal(key, doubt.priority, doubt.belief, category, {"lessons": lessons}, offers)
