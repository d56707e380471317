"""What a file changes in the offers that are stored, column by column."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypedDict

from catalog.models import Offer
from feeds.importing.rows.changes import Change, Effect
from feeds.importing.rows.offer_rows import NOT_ATTRIBUTES, OfferValues

ATTRIBUTES, RELISTED, SALE = "attributes", "relisted", "sale_price"
EXAMPLES = 2
_EXAMPLE_LENGTH = 80


class Difference(TypedDict):
    # How many offers, and how many of them lose the value.
    changed: int
    removed: int
    # Each an id, the text before, and the text after.
    examples: list[list[str]]


@dataclass
class Differences:
    by_column: dict[str, Difference] = field(default_factory=dict)

    def add(self, changes: Iterable[Change]) -> None:
        for change in changes:
            if change.effect is Effect.NONE:
                continue
            old, new = change.stored, change.row.offer
            found = {
                name if name in NOT_ATTRIBUTES else ATTRIBUTES: (
                    _shown(name, old),
                    _shown(name, new),
                )
                for name in sorted({name for name, _ in old.sent.items() ^ new.sent.items()})
            }
            if old.withdrawn_at:
                found[RELISTED] = "", ""
            if old.later_prices != new.later_prices:
                found[SALE] = "", ""
            for name, texts in found.items():
                known = self.by_column.setdefault(
                    name, {"changed": 0, "removed": 0, "examples": []}
                )
                known["changed"] += 1
                known["removed"] += _is_removed(name, old, new)
                if len(known["examples"]) < EXAMPLES:
                    known["examples"].append(
                        [new.external_id, *(t[:_EXAMPLE_LENGTH] for t in texts)]
                    )

    def mostly_removed(self, offers: float) -> dict[str, int]:
        """The columns that more than half of so many offers lose, and at least two."""
        removed = {name: known["removed"] for name, known in self.by_column.items()}
        return {name: count for name, count in removed.items() if count > max(1, offers / 2)}


def _shown(name: str, offer: Offer | OfferValues) -> str:
    """As it was sent, or nothing if that could not be used."""
    text = offer.sent.get(name, "")
    if name not in NOT_ATTRIBUTES:
        return text and f"{name}: {text}"
    return "" if name in OfferValues._fields and getattr(offer, name) in ("", None) else text


def _is_removed(name: str, old: Offer, new: OfferValues) -> bool:
    if name in ("availability", "active"):
        return name not in new.sent
    if name in ("shipping_price", "delivery_days"):
        return getattr(old, name) is not None and getattr(new, name) is None
    # A barcode may be there, and damaged.
    return name in OfferValues._fields and bool(getattr(old, name)) and not getattr(new, name)
