"""Noting what a merge or a retirement replaces, and an edit that puts it back.

Each value is noted as it was and as the change left it. One that has changed again stays.
"""

from dataclasses import asdict
from datetime import datetime
from functools import cache
from itertools import islice

from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.utils.translation import gettext

from access.models import User
from catalog.categories.filing import Rule
from catalog.categories.paths import SEPARATOR, tidy_path
from catalog.models import Category, CategoryName, FormerPath, Offer, TreeChange
from catalog.policies.definitions import SHADOW
from catalog.selectors import unreverted
from catalog.taxonomy.draft import Draft, Node, Revert
from catalog.taxonomy.followers import followers_of, still_with_successor
from catalog.text import quoted
from common.errors import Refused


def revertible() -> QuerySet[TreeChange]:
    """Newest first."""
    return TreeChange.objects.filter(reverted_at=None).defer("replaced").order_by("-pk")


def note(draft: Draft, *, author: str) -> None:
    """Before anything of the draft is stored. Other changes are undone by their opposites."""
    if not (retired := {node.key for node in draft.retired()}):
        return
    was, filing = draft.before, draft.filing()
    names = CategoryName.objects.filter(category__in=retired)
    corrected = Offer.objects.filter(corrected_category__in=retired)
    replaced = {
        "nodes": [(asdict(was.nodes[n.key]), asdict(n)) for n in draft.changed() if n.key > 0],
        "policies": [
            (key, was.policies.get(key, {}), draft.policies.get(key, {}))
            for key in {*was.policies, *draft.policies}
            if key and key > 0 and was.policies.get(key, {}) != draft.policies.get(key, {})
        ],
        "rules": [rule for rule in was.rules if rule not in draft.rules],
        "departments": [(u.pk, u.departments, new) for u, new in draft.new_departments().items()],
        "names": list(names.values_list("pk", "category")),
        "corrections": list(corrected.values_list("pk", "corrected_category")),
        "followers": followers_of(retired),
    }
    summary = sorted(
        (was.nodes[key].path, draft.nodes[heir].path if (heir := filing.current(key)) else "")
        for key in retired
        if was.nodes[key].parent not in retired
    )
    TreeChange.objects.create(summary=summary, replaced=replaced, author=author)


def revert(draft: Draft, *, change: int) -> None:
    record = TreeChange.objects.filter(pk=change).first() if 0 < change < 2**63 else None
    if record is None or record.reverted_at:
        raise Refused(gettext("That change has been reverted already, or does not exist."))
    replaced = record.replaced
    _put_nodes_back(draft, [(Node(**old), Node(**new)) for old, new in replaced["nodes"]])
    for key, old, new in replaced["policies"]:
        own = draft.policies[key]
        for name in {*old, *new} - {SHADOW}:
            if own.get(name) == new.get(name):
                own.pop(name, None)
                own |= {name: old[name]} if name in old else {}
    ruled = {rule[:2] for rule in draft.rules}
    draft.rules += [Rule(*rule) for rule in replaced["rules"] if tuple(rule[:2]) not in ruled]
    now = dict(User.objects.values_list("pk", "departments"))
    filing, offers = draft.before.filing(), Offer.objects.all()
    corrected = offers.values_list("pk", "corrected_category")
    names = CategoryName.objects.values_list("pk", "category")
    draft.revert = back = Revert(
        change,
        names=still_with_successor(names, replaced["names"], filing),
        corrections=still_with_successor(corrected, replaced["corrections"], filing),
        sent_to=_sent_below_restored(draft, since=record.made_at),
        departments={pk: old for pk, old, new in replaced["departments"] if now[pk] == new},
    )
    filed = offers.filter(pk__among=[*back.corrections, *back.sent_to]).exclude(category=None)
    back.now_in = set(filed.values_list("category", flat=True).distinct())


def _sent_below_restored(draft: Draft, *, since: datetime) -> dict[int, int]:
    """An offer that named a new subcategory meanwhile was put below the successor, or nowhere."""
    known = {path.lower(): key for path, key in FormerPath.objects.values_list("path", "category")}
    known |= {n.path.lower(): key for key, n in draft.before.nodes.items() if not n.is_retired}
    restored = {node.key for node in draft.restored()}

    @cache
    def meant(text: str) -> int | None:
        names = tidy_path(text).split(SEPARATOR)
        paths = [SEPARATOR.join(names[:depth]).lower() for depth in range(1, len(names) + 1)]
        depth = max((at for at, path in enumerate(paths) if path in known), default=len(names))
        if depth + 1 >= len(names) or (key := known[paths[depth]]) not in restored:
            return None
        for name in names[depth + 1 :]:
            if not (node := draft.child(key, name)):
                node = draft.add(key, name)
                node.origin = Category.Origin.FEED
            key = node.key
        return key

    sent = unreverted().filter(set_at__gte=since).exclude(sent_category=None).order_by("pk")
    rows = sent.values_list("pk", KT("sent__product_type")).iterator()
    return {pk: key for pk, text in rows if text and (key := meant(text))}


def _put_nodes_back(draft: Draft, changed: list[tuple[Node, Node]]) -> None:
    moving = []
    for old, new in changed:
        node = draft.nodes[old.key]
        for field in "external_id", "origin":
            if getattr(node, field) == getattr(new, field):
                setattr(node, field, getattr(old, field))
        # A successor that the change itself made had no key yet.
        is_as_left = node.is_retired if new.is_retired else _place(node) == _place(new)
        if is_as_left and _place(old) != _place(new):
            moving.append((node, old, node.parent))
            draft.detach(node)
            node.parent, node.name, node.is_retired = old.parent, old.name, False
    for node, old, successor in moving:
        for key in filter(None, (old.parent, successor)):
            if draft.nodes[key].is_retired:
                reason = gettext("%(path)s has been removed since. Revert that first.")
                raise Refused(reason % {"path": quoted(draft.nodes[key].path, 200)})
        above = islice(draft.lineage(old.parent), len(draft.nodes))
        if draft.child(old.parent, old.name) or node.key in above:
            reason = gettext("Another category has taken the place of %(path)s. Move it first.")
            raise Refused(reason % {"path": quoted(old.path, 200)})
        draft.attach(node, old.parent, old.name)


def _place(node: Node) -> tuple[object, ...]:
    return node.parent, node.name, node.is_retired
