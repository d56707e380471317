"""The tree as a table: reading one, making the tree agree with it, and writing one."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from django.db.models import Count
from django.utils.translation import gettext, ngettext

from catalog import limits
from catalog.categories.paths import SEPARATOR
from catalog.exports import ExportTable
from catalog.models import Category
from catalog.selectors import unreverted
from catalog.taxonomy.category_names import own_category_ids
from catalog.taxonomy.draft import Draft, Node
from catalog.taxonomy.operations import absorb, checked_id, checked_path
from catalog.taxonomy.selectors import in_sight
from catalog.text import quoted
from common.errors import Refused
from common.wording import worded
from feeds.tables import Row, Source, open_table

FAULTS_SHOWN = 10
_IDS = ("id", "category_id", "external_id")
_PARENTS = ("parent_id", "parent")
_PATHS = ("path", "product_type", "category")
# How shop systems write "no parent".
_NO_PARENT = {"", "0", "-1", "null", "none", "nan", "\\n"}


class Listed(NamedTuple):
    external_id: str
    path: str


def read_tree(source: Source) -> list[Listed]:
    """A tree is taken whole or not at all, since every row may rest on another."""
    rows = _rows(source)
    by_id = {_cell(row, _IDS).lower(): row for row in rows if _cell(row, _IDS)}
    by_name = _names_parents(rows[0])
    listed: dict[str, tuple[int, Listed]] = {}
    path_of: dict[str, str] = {}
    faults = []
    for row in rows:
        try:
            if fault := row.fault or next(iter(row.doubts), None):
                raise Refused(fault)
            path = checked_path(_path_by_parents(row, by_id) if by_name else _cell(row, _PATHS))
            entry = Listed(checked_id(_cell(row, _IDS)), path)
            name = entry.external_id.lower()
            number, twin = listed.setdefault(path.lower(), (row.number, entry))
            if twin.external_id.lower() != name:
                raise Refused(gettext("Row %(row)s gives this path another id.") % {"row": number})
            if name and path_of.setdefault(name, path.lower()) != path.lower():
                number = listed[path_of[name]][0]
                raise Refused(gettext("Row %(row)s gives this id another path.") % {"row": number})
        except Refused as refusal:
            faults.append(
                gettext("Row %(row)s: %(fault)s") % {"row": row.number, "fault": worded(refusal)}
            )
    if faults:
        raise Refused("\n".join(faults[:FAULTS_SHOWN] + ["…"] * (len(faults) > FAULTS_SHOWN)))
    return [entry for _, entry in listed.values()]


def import_tree(draft: Draft, *, listed: Sequence[Listed]) -> None:
    """A known id is renamed and moved to its path. Categories that are not listed stay."""
    by_id = {node.external_id.lower(): node for node in draft.below(None) if node.external_id}
    known = {path.lower(): by_id[name.lower()] for name, path in listed if name.lower() in by_id}
    # Taken out first, so that one can take the place that another leaves.
    for node in known.values():
        draft.detach(node)
    reached: dict[str, Node] = {}
    # Parents first, so that the spelling of a name comes from its own row.
    for external_id, path in sorted(listed, key=lambda each: each.path.count(SEPARATOR)):
        names, parent = path.split(SEPARATOR), None
        for depth, name in enumerate(names, 1):
            step = SEPARATOR.join(names[:depth]).lower()
            if step not in reached:
                reached[step] = _place(draft, known.get(step), parent, name)
            parent = reached[step].key
        node = reached[path.lower()]
        draft.attach(node, node.parent, names[-1])
        node.external_id, node.origin = external_id or node.external_id, Category.Origin.FILE
    _take_in_ids_sent_early(draft, reached)
    keys = {node.key for node in reached.values()}
    if left := sorted(node.path for node in draft.below(None) if node.key not in keys):
        draft.notes.append(
            ngettext(
                "%(number)s category is not in the file, and stays: %(paths)s",
                "%(number)s categories are not in the file, and stay: %(paths)s",
                len(left),
            )
            % {"number": len(left), "paths": "; ".join(left[:5] + ["…"] * (len(left) > 5))}
        )


def tree_table() -> ExportTable:
    """Without the names that are only one seller's own."""
    own = own_category_ids()
    sizes = dict(unreverted().order_by().values_list("category").annotate(Count("pk")))
    tree = [each for each in in_sight() if each.pk not in own]
    tree.sort(key=lambda each: each.path.lower().split(SEPARATOR))
    rows = ((each.external_id or None, each.path, sizes.get(each.pk, 0)) for each in tree)
    return ("id", "path", "offers"), rows


def _place(draft: Draft, known: Node | None, parent: int | None, name: str) -> Node:
    there = draft.child(parent, name)
    if known is None:
        return there or draft.add(parent, name)
    if there and there.external_id:
        raise Refused(
            gettext(
                "The id %(id)s would take the path of %(path)s, whose id %(other)s is not in the "
                "file. List that one too, or merge the two first."
            )
            % {
                "id": quoted(known.external_id),
                "path": quoted(there.path, 200),
                "other": quoted(there.external_id),
            }
        )
    draft.attach(known, parent, name)
    if there:
        # Feeds began to send the new path before the tree arrived.
        absorb(draft, there, known)
    return known


def _take_in_ids_sent_early(draft: Draft, reached: dict[str, Node]) -> None:
    """An id that a feed sent before it was known became a category of that name."""
    for node in reached.values():
        early = draft.child(None, node.external_id)
        is_stray = early and early.origin == Category.Origin.FEED
        if early and is_stray and early.name.lower() not in reached:
            absorb(draft, early, node)


def _rows(source: Source) -> list[Row]:
    refusals = []
    layouts = [("path",), *(("name", parent) for parent in _PARENTS), *zip(_PATHS[1:])]
    for required in layouts:
        if not isinstance(source, Path):
            source.seek(0)
        opened = False
        try:
            with open_table(source, required=required, optional=(*_IDS, *_PARENTS)) as table:
                opened = True
                rows = list(islice(table.rows(), limits.CATEGORIES + 1))
        except Refused as refusal:
            if opened:
                raise
            refusals.append(worded(refusal))
            continue
        if not rows or len(rows) > limits.CATEGORIES:
            raise Refused(
                gettext("The file must list from 1 to %(most)s categories.")
                % {"most": f"{limits.CATEGORIES:,}"}
            )
        return rows
    if len(set(refusals)) == 1:
        raise Refused(refusals[0])
    raise Refused(f"{refusals[0]} " + gettext("Or give the columns id, name and parent_id."))


def _names_parents(row: Row) -> bool:
    columns = row.values.keys()
    return "name" in columns and not columns.isdisjoint(_PARENTS)


def _cell(row: Row, names: Sequence[str]) -> str:
    return next((row.values[name] for name in names if name in row.values), "")


def _path_by_parents(row: Row, by_id: dict[str, Row]) -> str:
    names = []
    for _ in range(limits.CATEGORY_DEPTH):
        name, parent = row.values["name"], _cell(row, _PARENTS)
        # A column with gaps comes out of a data frame as decimals.
        parent = parent if parent.lower() in by_id else re.sub(r"[.,]0+$", "", parent)
        if ">" in name:
            raise Refused(gettext("The name %(name)s holds “>”.") % {"name": quoted(name)})
        names.append(checked_path(name))
        if parent.lower() in by_id:
            row = by_id[parent.lower()]
        elif parent.lower() in _NO_PARENT:
            return SEPARATOR.join(reversed(names))
        else:
            raise Refused(gettext("No row has the parent’s id, %(id)s.") % {"id": quoted(parent)})
    raise Refused(
        gettext("Its parents go round in a circle, or more than %(depth)s levels up.")
        % {"depth": limits.CATEGORY_DEPTH}
    )
