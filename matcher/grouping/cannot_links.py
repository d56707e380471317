"""What a curator's "different" about two offers says of the other offers in their products."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import Any

from django.db.models import Exists, OuterRef

from common.bulk import batches, insert_rows
from matcher.models import CannotLink, Judgement

# Larger products are not drawn together by their newest offers alone.
MOST_PER_SIDE = 30


def keep_apart(judged: tuple[int, int], one: Sequence[int], other: Sequence[int]) -> None:
    """In place of whatever an earlier answer about this pair said."""
    CannotLink.objects.filter(judged_left=judged[0], judged_right=judged[1]).delete()
    pairs = {(min(p), max(p)) for p in product(one[:MOST_PER_SIDE], other[:MOST_PER_SIDE])}
    fields = ["left_id", "right_id", "judged_left_id", "judged_right_id"]
    insert_rows(CannotLink, fields, [(*pair, *judged) for pair in sorted(pairs - {judged})])


def kept_apart(offer_ids: Collection[int], **judged_as: bool) -> list[Any]:
    """The pairs, by their older offer, whose judgement stands and has these values."""
    judged = Judgement.objects.filter(
        left=OuterRef("judged_left"), right=OuterRef("judged_right"), same=False, **judged_as
    )
    pairs = CannotLink.objects.filter(Exists(judged)).values_list("left", "right")
    return [pair for batch in batches(offer_ids) for pair in pairs.filter(left__in=batch)]


def let_join(joined: Collection[frozenset[int]]) -> None:
    """Each is two products that have now been judged the same."""
    rows = CannotLink.objects.values_list("pk", "left__product", "right__product")
    freed = [
        pk
        for batch in batches({each for two in joined for each in two})
        for pk, *two in rows.filter(left__product__in=batch)
        if frozenset(two) in joined
    ]
    for batch in batches(freed):
        CannotLink.objects.filter(pk__in=batch).delete()
