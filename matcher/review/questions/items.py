"""How a question about a pair is put to the review queue."""

from dataclasses import replace
from zlib import crc32

from matcher import names
from matcher.models import Question
from reviews.models import ReviewItem
from reviews.services import Proposal

# This share of ordinary pairs is shown without its score too, or audits would stand out.
ONE_BLIND_IN = 5


def item_key(left: int, right: int) -> str:
    return f"{left}-{right}"


def pair_of(item: ReviewItem) -> tuple[int, int]:
    return item.payload["left"], item.payload["right"]


def is_blind(left: int, right: int) -> bool:
    return crc32(item_key(left, right).encode()) % ONE_BLIND_IN == 0


def proposal_for(
    left: int,
    right: int,
    *,
    priority: float,
    score: float,
    category: int | None,
    audit: bool = False,
) -> Proposal:
    payload = {"left": left, "right": right, "blind": audit or is_blind(left, right)}
    return Proposal(
        item_key(left, right), priority, round(score, 5), category or None, payload, (left, right)
    )


def proposal_of(question: Question) -> Proposal:
    proposal = proposal_for(
        question.left_id,
        question.right_id,
        priority=question.priority,
        score=question.score,
        category=question.category_id,
    )
    if not question.reason:
        return proposal
    # Never blind: the curator has to know that the answer changes a product that stands.
    sides = {names.SIDES: question.sides} if question.sides else {}
    payload = proposal.payload | {"blind": False} | sides
    return replace(proposal, payload=payload, reason=question.reason)
