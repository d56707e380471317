"""What a revert would do, from the plans that it would follow. It only reads."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from catalog.models import Import, Offer, Product
from feeds.importing.rows.changes import values_of
from feeds.reverts.changed import Restoration
from feeds.reverts.chunks import plan_chunk
from feeds.reverts.memberships import History
from feeds.reverts.steps import Fate, Step
from feeds.reverts.values import differing

EXAMPLES = 5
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


def preview_revert(record: Import, *, most: int | None = None) -> Preview:
    """With `most`, it stops at about that many offers for each kind of change."""
    preview, history = Preview(), History(record)
    examined: Counter[str] = Counter()
    shown: dict[str, list[Step]] = defaultdict(list)
    moving: dict[int, int] = {}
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
        plan = history.plan_return([step.offer for step in steps if step.regroups])
        moving |= {offer: plan.homes[offer] for offer in plan.moving}
    preview.examined = examined.total()

    homes = dict(sorted(moving.items())[:EXAMPLES])
    wanted = [*homes, *(step.offer for steps in shown.values() for step in steps)]
    offers = Offer.objects.select_related("seller", "product").in_bulk(wanted)
    for fate in Fate:
        if steps := shown.get(fate.value, []):
            preview.examples[fate.value] = [Example(offers[s.offer], _changes(s)) for s in steps]
    if moving:
        ids = Product.objects.in_bulk(homes.values())
        preview.counts["moved"] = len(moving)
        preview.examples["moved"] = [
            Example(offers[pk], [("product", offers[pk].product.public_id, ids[home].public_id)])
            for pk, home in homes.items()
        ]
    return preview


def _changes(step: Step) -> list[tuple[str, str, str]]:
    if not isinstance(step.detail, Restoration):
        return []
    now, then = values_of(step.detail.change.stored), step.detail.change.row.offer
    changed = set(differing(now, then)) & {*now.sent, *then.sent}
    ordered = dict.fromkeys((*_TELLING, *sorted(changed)))
    columns = [name for name in ordered if name in changed][:_COLUMNS_SHOWN]
    return [(name, now.sent.get(name, ""), then.sent.get(name, "")) for name in columns]
