"""The tree, its policies and its split rules in memory, to be edited before anything is stored."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext

from access.models import User
from catalog.categories.filing import Filing, Rule, load_rules
from catalog.categories.paths import SEPARATOR, require_within_limits
from catalog.models import Category, Policy
from catalog.policies.definitions import DEFINITIONS, SHADOW, format_value
from catalog.policies.word_lists import NONE, WORD_LISTS, Entries, accumulate, write_lists
from catalog.text import quoted
from common.errors import Refused

Edit = Callable[["Draft"], object]


@dataclass
class Node:
    """A category. One that is not stored yet has a negative key."""

    key: int
    parent: int | None
    name: str
    path: str
    external_id: str = ""
    origin: str = Category.Origin.ADMIN
    is_retired: bool = False


class Tree:
    def __init__(
        self, nodes: dict[int, Node], policies: dict[int | None, dict[str, str]], rules: list[Rule]
    ) -> None:
        self.nodes, self.policies, self.rules = nodes, defaultdict(dict, policies), rules

    def lineage(self, key: int | None) -> Iterator[int]:
        """The category and those above it, upwards."""
        while key is not None:
            yield key
            key = self.nodes[key].parent

    def policy(self, name: str, key: int | None) -> str:
        """As it is written, and as it holds there."""
        if name in WORD_LISTS:
            holding = (entry for _, entry in sorted(self.words(key).items()))
            return write_lists(holding).get(name, NONE)
        for place in (*self.lineage(key), None):
            if name in self.policies.get(place, ()):
                return self.policies[place][name]
        return format_value(DEFINITIONS[name].default)

    def words(self, key: int | None) -> Entries:
        places = reversed([*self.lineage(key), None])
        return accumulate(self.policies.get(place, {}) for place in places)

    def filing(self, rules: list[Rule] | None = None) -> Filing:
        successors = {key: node.parent for key, node in self.nodes.items() if node.is_retired}
        return Filing(successors, self.rules if rules is None else rules)


@dataclass
class Revert:
    """The change that a draft reverts, if any, and which rows go back to which categories."""

    change: int | None = None
    names: dict[int, int] = field(default_factory=dict)
    corrections: dict[int, int] = field(default_factory=dict)
    sent_to: dict[int, int] = field(default_factory=dict)
    departments: dict[int, list[int]] = field(default_factory=dict)
    # Where the offers of `corrections` and `sent_to` are now.
    now_in: set[int] = field(default_factory=set)


class Draft(Tree):
    def __init__(self) -> None:
        fields = ("pk", "parent", "name", "path", "external_id", "origin", "is_retired")
        nodes = {row[0]: Node(*row) for row in Category.with_retired.values_list(*fields)}
        policies: dict[int | None, dict[str, str]] = defaultdict(dict)
        for policy in Policy.objects.filter(name__in=DEFINITIONS).exclude(value=""):
            policies[policy.category_id][policy.name] = policy.value
        self.before = Tree(nodes, policies, load_rules())
        super().__init__(
            {key: replace(node) for key, node in nodes.items()},
            {place: dict(values) for place, values in policies.items()},
            list(self.before.rules),
        )
        self._children: dict[int | None, dict[str, Node]] = defaultdict(dict)
        for node in self.nodes.values():
            if not node.is_retired:
                self._children[node.parent][node.name.lower()] = node
        self.notes: list[str] = []
        self.revert = Revert()

    @classmethod
    def of(cls, edit: Edit) -> "Draft":
        draft = cls()
        edit(draft)
        draft._finish()
        return draft

    def child(self, parent: int | None, name: str) -> Node | None:
        return self._children[parent].get(name.lower())

    def children(self, parent: int | None) -> list[Node]:
        return list(self._children[parent].values())

    def below(self, parent: int | None) -> list[Node]:
        """Each comes after its parent."""
        found = self.children(parent)
        for node in found:
            found.extend(self.children(node.key))
        return found

    def add(self, parent: int | None, name: str) -> Node:
        node = Node(-len(self.nodes) - 1, parent, name, name)
        self.nodes[node.key] = node
        self.attach(node, parent, name)
        return node

    def detach(self, node: Node) -> None:
        if self.child(node.parent, node.name) is node:
            del self._children[node.parent][node.name.lower()]

    def attach(self, node: Node, parent: int | None, name: str) -> None:
        self.detach(node)
        node.parent, node.name = parent, name
        self._children[parent][name.lower()] = node

    def retire(self, node: Node, successor: int | None) -> None:
        self.detach(node)
        node.is_retired, node.parent = True, successor
        self.policies.pop(node.key, None)

    def changed(self) -> list[Node]:
        return [node for key, node in self.nodes.items() if node != self.before.nodes.get(key)]

    def retired(self) -> list[Node]:
        return [node for node in self.changed() if node.is_retired and node.key > 0]

    def restored(self) -> list[Node]:
        was = self.before.nodes
        return [n for n in self.changed() if n.key in was and was[n.key].is_retired > n.is_retired]

    def new_rules(self) -> list[Rule]:
        return [rule for rule in self.rules if rule not in self.before.rules]

    def splits(self) -> list[Rule]:
        """The new rules, unless a revert has only brought them back."""
        return [] if self.revert.change else self.new_rules()

    def emptied(self) -> set[int]:
        """The categories that offers may leave."""
        ended = [rule for rule in self.before.rules if rule not in self.rules]
        filing = self.before.filing()
        found = [rule.category for rule in (*ended, *self.new_rules())]
        found += {heir for node in self.restored() if (heir := filing.current(node.key))}
        # What an earlier split has sent on may now belong elsewhere.
        for key in found:
            parts = {filing.current(r.part) for r in self.before.rules if r.category == key}
            found.extend(part for part in parts if part and part not in found)
        return {*found, *self.revert.now_in, *(node.key for node in self.retired())}

    def refiles_the_unfiled(self) -> bool:
        return any(self.before.nodes[node.key].parent is None for node in self.restored())

    def moved(self) -> set[int]:
        """The categories that have other ancestors than they had."""
        return {
            node.key
            for node in self.below(None)
            if node.key > 0 and list(self.lineage(node.key)) != list(self.before.lineage(node.key))
        }

    def new_departments(self) -> dict[User, list[int]]:
        """For the curators who need others, to keep the offers that were theirs."""
        filing, rules, changed = self.filing(), self.splits(), {}
        for user in User.objects.exclude(departments=[]).order_by("username"):
            # With no successor the key stays, because having no department would mean having all.
            own = self.revert.departments.get(user.pk, user.departments)
            keys = {filing.current(key) or key for key in own}
            for rule in rules:
                had = not keys.isdisjoint(self.lineage(rule.category))
                if had and keys.isdisjoint(self.lineage(rule.part)):
                    keys.add(rule.part)
            if keys != set(user.departments):
                changed[user] = sorted(keys)
        return changed

    def _finish(self) -> None:
        named: dict[str, Node] = {}
        for node in self.below(None):
            above = self.nodes[node.parent].path + SEPARATOR if node.parent else ""
            node.path = above + node.name
            require_within_limits(node.path)
            if node.external_id and named.setdefault(node.external_id.lower(), node) is not node:
                paths = (quoted(each.path, 200) for each in (named[node.external_id.lower()], node))
                raise Refused(
                    gettext("%(one)s and %(other)s cannot both have the id %(id)s.")
                    % dict(zip(("one", "other"), paths, strict=True), id=quoted(node.external_id))
                )
        filing = self.filing()
        self.rules = [r for r in self.rules if filing.current(r.part) != filing.current(r.category)]
        self._keep_shadow()

    def _keep_shadow(self) -> None:
        """Going live is a step of its own. No change of the tree may take it, or revert it."""
        for node in self.below(None):
            was = self.before.policy(SHADOW, node.key) if node.key > 0 else None
            if was and was != self.policy(SHADOW, node.key):
                self.policies[node.key][SHADOW] = was
        crossings = [(node.key, node.parent) for node in self.retired()]
        for source, target in crossings + [(r.category, r.part) for r in self.new_rules()]:
            if self.before.policy(SHADOW, source) != self.policy(SHADOW, target):
                raise Refused(
                    gettext(
                        "The offers of %(path)s would enter or leave shadow mode. First give it "
                        "the same mode as the place that they go to."
                    )
                    % {"path": quoted(self.before.nodes[source].path, 200)}
                )
