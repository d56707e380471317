"""What an edit of the tree would do."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils.translation import gettext, pgettext

from catalog.policies.definitions import SHADOW
from catalog.selectors import unreverted
from catalog.taxonomy.draft import Draft, Edit, Node
from catalog.taxonomy.refiling import placings, unfiled
from common.bulk import batches, rows_among

EXAMPLES = 3


class Change(NamedTuple):
    action: str
    before: str
    after: str
    offers: int


@dataclass
class Flow:
    """Offers that leave one category for another, or for none."""

    source: str
    target: str
    count: int = 0
    examples: list[str] = field(default_factory=list)


Flows = dict[tuple[int | None, int | None], Flow]  # by source and target


class PolicyShift(NamedTuple):
    """What holds for the offers that are in a category now, and what will."""

    category: str
    name: str
    before: str
    after: str


@dataclass(frozen=True)
class Preview:
    changes: list[Change]
    flows: list[Flow]
    policies: list[PolicyShift]
    notes: list[str]
    seal: str

    @property
    def counts(self) -> list[tuple[str, int]]:
        return Counter(change.action for change in self.changes).most_common()


def preview(edit: Edit) -> Preview:
    draft = Draft.of(edit)
    flows = _flows(draft)
    shifts = _policy_shifts(draft, flows)
    changes = _changes(draft, flows)
    return Preview(changes, list(flows.values()), shifts, _notes(draft), seal_of(draft))


def seal_of(draft: Draft) -> str:
    """The same for two drafts that do the same to the tree."""
    changed = sorted(draft.changed(), key=lambda node: node.key)
    nodes = [(node.key, node.parent, node.path, node.external_id) for node in changed]
    return hashlib.sha256(repr((nodes, draft.rules)).encode()).hexdigest()


def _changes(draft: Draft, flows: Flows) -> list[Change]:
    changed = draft.changed()
    counts = unreverted().order_by().values_list("category").annotate(Count("pk"))
    sizes = dict(rows_among(counts, "category", (node.key for node in changed if node.key > 0)))
    for node in draft.restored():
        sizes[node.key] = sum(flow.count for way, flow in flows.items() if way[1] == node.key)
    changes = [
        Change(*told, sizes.get(node.key, 0))
        for node in sorted(changed, key=lambda node: node.path.lower())
        if (told := _told(draft, node))
    ]
    worded = {rule[:2]: rule.words for rule in draft.before.rules if rule not in draft.rules}
    worded = dict.fromkeys(worded, ()) | {rule[:2]: rule.words for rule in draft.new_rules()}
    for (category, part), words in worded.items():
        source, target = draft.nodes[category].path, draft.nodes[part].path
        flow = flows.get((category, part) if words else (part, category))
        if words:
            action, target = pgettext("tree change", "Split"), f"{target}: {', '.join(words)}"
        else:
            action = gettext("Split ended")
        changes.append(Change(action, source, target, flow.count if flow else 0))
    return changes


def _told(draft: Draft, node: Node) -> tuple[str, str, str] | None:
    old = draft.before.nodes.get(node.key)
    if old is None:
        return pgettext("tree change", "Created"), "", _labelled(node)
    if node.is_retired:
        heirs = (draft.nodes[key] for key in draft.lineage(node.key))
        successor = next((heir for heir in heirs if not heir.is_retired), None)
        return (
            pgettext("tree change", "Removed"),
            _labelled(old),
            _labelled(successor) if successor else "",
        )
    if old.is_retired:
        return pgettext("tree change", "Restored"), "", _labelled(node)
    if old.parent != node.parent:
        action = pgettext("tree change", "Moved")
    elif old.name != node.name:
        action = pgettext("tree change", "Renamed")
    elif old.external_id != node.external_id:
        action = gettext("New id")
    elif old.path != node.path:
        action = gettext("New path")
    else:
        return None
    return action, _labelled(old), _labelled(node)


def _labelled(node: Node) -> str:
    return f"{node.path} [{node.external_id}]" if node.external_id else node.path


def _flows(draft: Draft) -> Flows:
    filing = draft.filing()
    corrections = draft.filing(draft.splits())
    places = [Q(category__in=keys) for keys in batches(sorted(draft.emptied()))]
    flows: Flows = {}
    for place in places + [unfiled()] * draft.refiles_the_unfiled():
        offers = unreverted().filter(place)
        for placed in placings(offers, filing, corrections=corrections, draft=draft):
            if placed.old != placed.new:
                source = draft.before.nodes[placed.old].path if placed.old else ""
                target = draft.nodes[placed.new].path if placed.new else ""
                flow = flows.setdefault((placed.old, placed.new), Flow(source, target))
                flow.count += 1
                if len(flow.examples) < EXAMPLES and placed.title not in flow.examples:
                    flow.examples.append(placed.title)
    return flows


def _policy_shifts(draft: Draft, flows: Flows) -> list[PolicyShift]:
    """Without those that a category merely shares with its parent."""
    names = sorted({name for values in draft.before.policies.values() for name in values})

    def shifts(old: int | None, new: int | None) -> list[tuple[str, str, str]]:
        both = ((name, draft.before.policy(name, old), draft.policy(name, new)) for name in names)
        return [each for each in both if each[1] != each[2]]

    kept = {node.key: shifts(node.key, node.key) for node in draft.below(None) if node.key > 0}
    found = [
        PolicyShift(draft.before.nodes[key].path, *shift)
        for key, own in kept.items()
        for shift in own
        if shift not in kept.get(draft.nodes[key].parent or 0, ())
    ]
    found += [
        PolicyShift(flow.source, *shift) for way, flow in flows.items() for shift in shifts(*way)
    ]
    return list(dict.fromkeys(found))


def _notes(draft: Draft) -> list[str]:
    notes = list(draft.notes)
    for key, values in draft.policies.items():
        if key and SHADOW in values and SHADOW not in draft.before.policies.get(key, ()):
            notes.append(
                gettext("%(path)s stays live or in shadow as it is now, by a setting of its own.")
                % {"path": draft.nodes[key].path}
            )
    for user, keys in draft.new_departments().items():
        paths = "; ".join(sorted(draft.nodes[key].path for key in keys if key in draft.nodes))
        notes.append(
            gettext("%(name)s will review: %(departments)s.")
            % {"name": user.get_username(), "departments": paths}
        )
    return notes
