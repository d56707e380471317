"""How far a new installation has come, from its first file to its first curator."""

from dataclasses import dataclass

from access.models import Role, User
from catalog.selectors import unreverted
from matcher.models import OfferState
from reviews.models import Decision


@dataclass(frozen=True)
class FirstSteps:
    has_offers: bool
    is_scored: bool
    has_answer: bool
    has_curator: bool

    @property
    def done(self) -> int:
        return sum((self.has_offers, self.is_scored, self.has_answer, self.has_curator))


def first_steps(user: User) -> FirstSteps | None:
    """None once all that this person can do is done."""
    has_answer = Decision.objects.exclude(curator=None).exists()
    has_curator = User.objects.filter(role=Role.CURATOR).exists()
    if has_answer and (has_curator or not user.is_admin):
        return None
    return FirstSteps(
        has_offers=unreverted().exists(),
        is_scored=OfferState.objects.filter(grouped=True).exists(),
        has_answer=has_answer,
        has_curator=has_curator,
    )
