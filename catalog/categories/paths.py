"""The category tree. Paths that differ only in case or spacing name one category."""

from collections.abc import Iterable

from django.db.models import Q
from django.utils.translation import gettext

from catalog import limits
from catalog.categories.filing import Filing
from catalog.models import Category, FormerPath
from catalog.text import one_line, quoted
from common.errors import Refused

SEPARATOR = " > "


def tidy_path(text: str) -> str:
    return SEPARATOR.join(name for part in text.split(">") if (name := one_line(part)))


def is_within_limits(path: str) -> bool:
    depth = path.count(SEPARATOR) + 1
    return depth <= limits.CATEGORY_DEPTH and len(path) <= limits.CATEGORY_PATH_LENGTH


def require_within_limits(path: str) -> None:
    if not is_within_limits(path):
        most = {"depth": limits.CATEGORY_DEPTH, "most": limits.CATEGORY_PATH_LENGTH}
        raise Refused(
            gettext("%(path)s would have more than %(depth)s levels or %(most)s characters.")
            % {"path": quoted(path, 200), **most}
        )


def find_category(path: str, *, or_retired: bool = False) -> Category:
    """By its path, a former one, or its id. What is meant for one is never done to a successor."""
    tree, named = CategoryTree(), {"path": quoted(path, 200)}
    category = tree.named(tidy_path(path))
    if category is None:
        raise Refused(
            gettext("There is no category %(path)s. Give its whole path, as A > B.") % named
        )
    if or_retired or not category.is_retired:
        return category
    if successor := tree.current(category):
        named["successor"] = quoted(successor.path, 200)
        raise Refused(gettext("%(path)s is now part of %(successor)s.") % named)
    raise Refused(gettext("%(path)s has been retired.") % named)


def keys_within(category: Category) -> list[int]:
    """Its own key, those below it, and those of the retired categories that they took in."""
    wanted = Q(pk=category.pk) | Q(path__startswith=category.path + SEPARATOR) | Q(is_retired=True)
    rows = list(Category.with_retired.filter(wanted).values_list("pk", "parent", "is_retired"))
    filing = Filing({pk: parent for pk, parent, is_retired in rows if is_retired})
    within = {pk for pk, _, is_retired in rows if not is_retired}
    return [pk for pk, _, _ in rows if filing.current(pk) in within]


class CategoryTree:
    """All categories in memory, so that an import asks the database only about new ones."""

    def __init__(self) -> None:
        # Later ones take a name from earlier ones, so the retired come first.
        self._by_key = Category.with_retired.order_by("-is_retired", "pk").in_bulk()
        every = self._by_key.values()
        self._by_id = {each.external_id.lower(): each for each in every if each.external_id}
        former = FormerPath.objects.values_list("path", "category")
        self._by_path = {
            path.lower(): self._by_key[pk] for path, pk in former if pk in self._by_key
        }
        self._by_path |= {each.path.lower(): each for each in every if not each.is_retired}

    def get(self, path: str) -> Category | None:
        """The category that a tidy path, a former one or an id stands for today."""
        return self.current(self.named(path))

    def named(self, path: str) -> Category | None:
        """Like `get`, but a retired category stands for itself."""
        if found := self._by_path.get(path.lower()) or self._by_id.get(path.lower()):
            return found
        found, missing = self._follow(path)
        return None if missing else found

    def current(self, category: Category | None) -> Category | None:
        while category and category.is_retired:
            category = self._by_key.get(category.parent_id or 0)
        return category

    def add(self, paths: Iterable[str]) -> None:
        """Create what is missing of these tidy paths, a level of the tree at a time."""
        waiting = list(dict.fromkeys(paths))
        while waiting := [path for path in waiting if path and not self.named(path)]:
            level: dict[str, Category] = {}
            for sent in waiting:
                parent, (name, *_) = self._follow(sent)
                path = parent.path + SEPARATOR + name if parent else name
                if parent and not is_within_limits(path):
                    # The parent has a longer path than the one that was sent.
                    self._by_path[sent.lower()] = parent
                elif path.lower() not in level:
                    level[path.lower()] = Category(parent=parent, name=name, path=path)
            Category.objects.bulk_create(level.values())
            self._by_path |= level

    def _follow(self, path: str) -> tuple[Category | None, list[str]]:
        """How far down the tree a path leads, and the names that are then left."""
        names = path.split(SEPARATOR, limits.CATEGORY_DEPTH)
        for known in range(len(names), 0, -1):
            if found := self._by_path.get(SEPARATOR.join(names[:known]).lower()):
                break
        else:
            return None, names
        for at in range(known, len(names)):
            parent = self.current(found)
            if parent is None:
                break
            found = self._by_path.get((parent.path + SEPARATOR + names[at]).lower())
            if found is None:
                return parent, names[at:]
        return found, []
