"""Each kind of part has a module that plans its steps and applies them."""

import json
from collections.abc import Collection, Sequence

from catalog.models import Import, ImportPart
from feeds.reverts import changed, created, grouped, withdrawn
from feeds.reverts.steps import Fate, Step

_MODULES = {
    ImportPart.Kind.CREATED.value: created,
    ImportPart.Kind.CHANGED.value: changed,
    ImportPart.Kind.WITHDRAWN.value: withdrawn,
    ImportPart.Kind.GROUPED.value: grouped,
}


def plan_part(record: Import, part: ImportPart, among: Collection[int] | None = None) -> list[Step]:
    entries = json.loads(part.entries)
    if among is not None:
        entries = [entry for entry in entries if _offer_of(entry) in among]
    return list(_MODULES[part.kind].plan(record, entries)) if entries else []


def apply_part(record: Import, part: ImportPart, steps: Sequence[Step]) -> None:
    if due := [step for step in steps if step.fate is not Fate.KEPT]:
        _MODULES[part.kind].apply(record, due)


def _offer_of(entry: int | list[int] | dict[str, int]) -> int:
    if isinstance(entry, int):
        return entry
    return entry["id"] if isinstance(entry, dict) else entry[0]
