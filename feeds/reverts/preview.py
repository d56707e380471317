"""What a revert would do. Nothing of it is kept."""

from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import DatabaseError, transaction

from catalog.models import Import, Move, Offer
from common.waits import is_busy
from feeds.importing.rows.changes import values_of
from feeds.reverts.changed import Restoration
from feeds.reverts.chunks import plan_chunk
from feeds.reverts.followers import followers
from feeds.reverts.services import revert_in_transaction
from feeds.reverts.steps import Fate, Step
from feeds.reverts.values import differing

EXAMPLES = 5
# Which offers change product shows only by doing it, which keeps curators waiting meanwhile.
MOST_TRIED = 5_000
_COLUMNS_SHOWN = 3
_TELLING = ("title", "price", "availability", "product_type", "gtin", "image_link")


class Example(NamedTuple):
    offer: Offer
    # A column, what it holds now, and what it would hold.
    changes: list[tuple[str, str, str]]


@dataclass
class Preview:
    total: int = 0
    examined: int = 0
    # By fate, and under "moved" the offers of any import that would change product.
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[Example]] = field(default_factory=dict)
    knows_moves: bool = False


def preview_revert(record: Import, *, most: int | None = None) -> Preview:
    """With `most`, it stops at about that many offers for each kind of change."""
    preview = Preview()
    examined: Counter[str] = Counter()
    shown: dict[str, list[Step]] = defaultdict(list)
    for pk, kind, size in record.chunks.order_by("pk").values_list("pk", "kind", "size"):
        preview.total += size
        if most is not None and examined[kind] >= most:
            continue
        examined[kind] += size
        steps = plan_chunk(record, record.chunks.get(pk=pk))
        for step in steps:
            preview.counts[step.fate.value] += 1
            if len(shown[step.fate.value]) < EXAMPLES:
                shown[step.fate.value].append(step)
    preview.examined = examined.total()

    wanted = [step.offer for steps in shown.values() for step in steps]
    offers = Offer.objects.select_related("seller", "product").in_bulk(wanted)
    for fate in Fate:
        if steps := shown.get(fate.value, []):
            preview.examples[fate.value] = [Example(offers[s.offer], _changes(s)) for s in steps]
    if preview.total <= MOST_TRIED:
        with ExitStack() as held:
            if all(held.enter_context(each.if_between_runs()) for each in followers()):
                _add_moves(preview, record)
    return preview


def _add_moves(preview: Preview, record: Import) -> None:
    try:
        moved, moves = _try_out(record)
    except DatabaseError as error:
        if is_busy(error):
            return
        raise
    preview.knows_moves = True
    if moved:
        offers = Offer.objects.select_related("seller", "product").in_bulk([m[0] for m in moves])
        preview.counts["moved"] = moved
        preview.examples["moved"] = [
            Example(offers[pk], [("product", now, then)]) for pk, now, then in moves
        ]


@transaction.atomic
def _try_out(record: Import) -> tuple[int, list[tuple[int, str, str]]]:
    """How many offers change product, and some of them with their two products."""
    moved = revert_in_transaction(import_id=record.pk).outcome.get("moved", 0)
    moves = Move.objects.filter(reverted_import=record).order_by("offer__is_reverted", "pk")
    columns = "offer", "from_product__public_id", "to_product__public_id"
    shown = list(moves.values_list(*columns)[:EXAMPLES])
    transaction.set_rollback(True)
    return moved, shown


def _changes(step: Step) -> list[tuple[str, str, str]]:
    if not isinstance(step.detail, Restoration):
        return []
    now, then = values_of(step.detail.change.stored), step.detail.change.row.offer
    changed = set(differing(now, then)) & {*now.sent, *then.sent}
    ordered = dict.fromkeys((*_TELLING, *sorted(changed)))
    columns = [name for name in ordered if name in changed][:_COLUMNS_SHOWN]
    return [(name, now.sent.get(name, ""), then.sent.get(name, "")) for name in columns]
