"""What an admin can do to the tree. Each takes what was typed, and edits a draft."""

from collections.abc import Sequence

from django.utils.translation import gettext

from catalog import limits
from catalog.categories.filing import Rule, spoken
from catalog.categories.paths import SEPARATOR, find_category, require_within_limits, tidy_path
from catalog.models import Category
from catalog.policies.definitions import DEFINITIONS, SHADOW
from catalog.policies.word_lists import WORD_LISTS, accumulate, with_entries, write_lists
from catalog.taxonomy.draft import Draft, Node
from catalog.text import has_control_character, one_line, quoted
from common.errors import Refused

MOST_WORDS = 200


def create(draft: Draft, *, path: str, external_id: str = "") -> None:
    node = _reach(draft, path)
    if node.key > 0:
        raise Refused(gettext("%(path)s exists already.") % {"path": quoted(node.path, 200)})
    node.external_id = checked_id(external_id)


def rename(draft: Draft, *, category: str, name: str, external_id: str | None = None) -> None:
    """An empty name, like no id at all, leaves that as it is."""
    node = _find(draft, category)
    if ">" in name:
        raise Refused(gettext("A name cannot hold “>”. To give it another parent, move it."))
    _put(draft, node, node.parent, checked_path(name) if name.strip() else node.name)
    if external_id is not None:
        node.external_id = checked_id(external_id)


def move(draft: Draft, *, category: str, parent: str) -> None:
    """An empty parent is the top of the tree."""
    node = _find(draft, category)
    above = _find(draft, parent).key if parent.strip() else None
    _require_outside(draft, node, above)
    _put(draft, node, above, node.name)


def merge(draft: Draft, *, category: str, into: str) -> None:
    source, target = _find(draft, category), _find(draft, into)
    _require_outside(draft, source, target.key)
    absorb(draft, source, target)
    _adopt(target)


def retire(draft: Draft, *, category: str) -> None:
    """With all below it. Their offers go to its parent, or are left with no category."""
    node = _find(draft, category)
    for each in reversed([node, *draft.below(node.key)]):
        draft.retire(each, node.parent)


def split(draft: Draft, *, category: str, parts: Sequence[tuple[str, str]]) -> None:
    """Each part is a path, and its words with commas between. No words end an earlier split."""
    source = _find(draft, category)
    if not parts:
        raise Refused(gettext("Name at least one part, with the words that its titles hold."))
    given: dict[int, list[str]] = {}
    for path, text in parts:
        top = checked_path(path).split(SEPARATOR)[0]
        if draft.child(None, top) is None:
            draft.notes.append(
                gettext(
                    "%(path)s becomes a new department at the top of the tree. "
                    "For a part below %(category)s, give its whole path."
                )
                % {"path": top, "category": source.path}
            )
        part, words = _reach(draft, path), _checked_words(text)
        named = {"path": quoted(path, 200)}
        if part is source:
            raise Refused(gettext("%(path)s keeps the rest. Name only the other parts.") % named)
        if not words and not any(rule[:2] == (source.key, part.key) for rule in draft.rules):
            raise Refused(gettext("Give the words that send an offer to %(path)s.") % named)
        given.setdefault(part.key, []).extend(words)
        _adopt(part)
        if part.key < 0:
            _copy_policies(draft, source, part)
    kept = [
        rule._replace(words=given.pop(rule.part, rule.words))
        if rule.category == source.key
        else rule
        for rule in draft.rules
    ]
    added = [Rule(source.key, part, words) for part, words in given.items()]
    draft.rules = [rule for rule in (*kept, *added) if rule.words]


def absorb(draft: Draft, source: Node, target: Node) -> None:
    """Merge, and with them their children of the same name."""
    # Above the source, its policies would reach siblings that never had them.
    if target.key not in draft.lineage(source.key):
        carried = {name: v for name, v in draft.policies[source.key].items() if name != SHADOW}
        own = draft.policies[target.key]
        draft.policies[target.key] = with_entries(
            carried | own, accumulate([carried, own]).values()
        )
    draft.retire(source, target.key)
    for child in draft.children(source.key):
        if twin := draft.child(target.key, child.name):
            absorb(draft, child, twin)
        else:
            draft.attach(child, target.key, child.name)


def checked_path(text: str) -> str:
    path = tidy_path(text)
    if not path or has_control_character(path):
        raise Refused(gettext("A category needs a name, in plain text."))
    require_within_limits(path)
    return path


def checked_id(text: str) -> str:
    text = one_line(text)
    if len(text) > limits.NAME_LENGTH or ">" in text or has_control_character(text):
        raise Refused(
            gettext("A category’s id is plain text of at most %(most)s characters, without “>”.")
            % {"most": limits.NAME_LENGTH}
        )
    return text


def _checked_words(text: str) -> list[str]:
    words = [word for part in text.split(",") if (word := one_line(part))]
    if len(words) > MOST_WORDS:
        raise Refused(gettext("A part may have at most %(most)s words.") % {"most": MOST_WORDS})
    for word in words:
        if not spoken(word) or has_control_character(word) or len(word) > limits.NAME_LENGTH:
            raise Refused(gettext("%(word)s is no word to look for.") % {"word": quoted(word)})
    return words


def _find(draft: Draft, path: str) -> Node:
    key = find_category(path).pk
    if key not in draft.nodes:
        raise Refused(gettext("The tree has just changed. Try again."))
    return draft.nodes[key]


def _reach(draft: Draft, path: str) -> Node:
    """The category at this path, after creating what is missing of it."""
    top, *names = checked_path(path).split(SEPARATOR)
    node = draft.child(None, top) or draft.add(None, top)
    for name in names:
        node = draft.child(node.key, name) or draft.add(node.key, name)
    return node


def _put(draft: Draft, node: Node, parent: int | None, name: str) -> None:
    twin = draft.child(parent, name)
    if twin and twin is not node:
        raise Refused(
            gettext("%(path)s exists already. Merge the two instead.")
            % {"path": quoted(twin.path, 200)}
        )
    draft.attach(node, parent, name)
    _adopt(node)


def _adopt(node: Node) -> None:
    """What an admin has chosen is in the tree, even if it began as one seller's own name."""
    if node.origin == Category.Origin.FEED:
        node.origin = Category.Origin.ADMIN


def _require_outside(draft: Draft, node: Node, place: int | None) -> None:
    if node.key in draft.lineage(place):
        raise Refused(
            gettext("%(path)s cannot go into itself, or into a category below it.")
            % {"path": quoted(node.path, 200)}
        )


def _copy_policies(draft: Draft, source: Node, part: Node) -> None:
    inherited = draft.words(part.key)
    missing = (e for key, e in draft.words(source.key).items() if inherited.get(key) != e)
    draft.policies[part.key] |= write_lists(missing)
    for name in sorted(DEFINITIONS.keys() - WORD_LISTS):
        if (value := draft.policy(name, source.key)) != draft.policy(name, part.key):
            draft.policies[part.key][name] = value
