"""Questions that a curator picks from a page, and sends to their own desk."""

import numpy as np
from django.utils.translation import gettext

from access.models import User
from catalog.selectors import product_offers, resolve_product
from common.errors import Refused
from recall import names
from recall.answers import pair_key
from recall.core.doubts import Doubt
from recall.core.scoring.index import ABSENT
from recall.review import questions
from recall.serving.current import current_ranker, ranker_for
from recall.serving.tags import Tag, tag_with_key
from reviews import departments
from reviews.selectors import hidden_from
from reviews.services import Proposal, take_up

# The curator gets it at once. If they leave it, it is no more urgent for having been picked.
PRIORITY = 0.0
UNSURE = 0.5


def ask_about_tag(*, key: str, curator: User) -> None:
    tag = _live_tag(key, curator)
    doubt = Doubt((tag.position,), PRIORITY, UNSURE)
    _take_up(names.TAG_QUEUE, questions.tag_proposal(tag.ranker, doubt), curator)


def ask_about_edge(*, key: str, other_key: str, curator: User) -> None:
    one, other = _live_tag(key, curator), _live_tag(other_key, curator)
    if one.head == other.head:
        raise Refused(gettext("The two tags already mean the same."))
    doubt = Doubt((one.position, other.position), PRIORITY, UNSURE)
    _take_up(names.EDGE_QUEUE, questions.edge_proposal(one.ranker, doubt), curator)


def ask_about_pair(*, public_id: str, other_id: str, curator: User) -> None:
    ranker, leads = current_ranker(), (_lead_offer(public_id, curator), _lead_offer(other_id))
    if leads[0] == leads[1]:
        raise Refused(gettext("The two are one product now."))
    rows = tuple(ranker.index.rows.of_offers(np.array(leads)).tolist())
    if ABSENT in rows or rows[0] == rows[1]:
        # Newer than the build, or split since: the answer counts from the next.
        proposal = Proposal(pair_key(*leads), PRIORITY, UNSURE, offers=leads)
    else:
        proposal = questions.pair_proposal(ranker, Doubt(rows, PRIORITY, UNSURE))
    _take_up(names.PAIR_QUEUE, proposal, curator)


def _take_up(kind: str, proposal: Proposal, curator: User) -> None:
    # The queue's own refusal would name the answer.
    if hidden_from(curator).filter(item__kind=kind, item__key=proposal.key).exists():
        raise Refused(gettext("It has been answered, and awaits a second review."))
    take_up(kind=kind, proposal=proposal, curator=curator)


def _live_tag(key: str, curator: User) -> Tag:
    tag = tag_with_key(key, ranker_for(curator))
    if tag is None:
        raise Refused(gettext("That tag is no longer in the catalog."))
    if tag.is_banned:
        raise Refused(
            gettext("“%(name)s” is banned. Undo the ban on its page first.") % {"name": tag.name}
        )
    return tag


def _lead_offer(public_id: str, curator: User | None = None) -> int:
    """With a curator, the product has to be in their departments."""
    product = resolve_product(public_id)
    if product is None or not (offers := product_offers(product)):
        raise Refused(gettext("That product is no longer in the catalog."))
    departments.require(curator is None or departments.has_product(curator, product.pk))
    return offers[0].pk
