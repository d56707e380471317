"""The category tree. Paths that differ only in case or spacing name one category."""

from collections.abc import Iterable

from django.utils.translation import gettext

from catalog.models import Category
from catalog.text import one_line, quoted
from jobs.errors import Refused

SEPARATOR = " > "


def tidy_path(text: str) -> str:
    return SEPARATOR.join(name for part in text.split(">") if (name := one_line(part)))


def find_category(path: str) -> Category:
    category = CategoryTree().get(tidy_path(path))
    if category is None:
        raise Refused(
            gettext("There is no category %(path)s. Give its whole path, as A > B.")
            % {"path": quoted(path, 200)}
        )
    return category


class CategoryTree:
    """All categories in memory, so that an import asks the database only about new ones."""

    def __init__(self) -> None:
        self._by_path = {category.path.lower(): category for category in Category.objects.all()}

    def get(self, path: str) -> Category | None:
        return self._by_path.get(path.lower())

    def add(self, paths: Iterable[str]) -> None:
        """Create what is missing of these tidy paths, a level of the tree at a time."""
        missing = [p.split(SEPARATOR) for p in dict.fromkeys(paths) if p and not self.get(p)]
        for depth in range(max(map(len, missing), default=0)):
            level: dict[str, Category] = {}
            for names in missing:
                key = SEPARATOR.join(names[: depth + 1]).lower()
                if len(names) > depth and key not in self._by_path and key not in level:
                    parent = self.get(SEPARATOR.join(names[:depth]))
                    path = parent.path + SEPARATOR + names[depth] if parent else names[depth]
                    level[key] = Category(parent=parent, name=names[depth], path=path)
            Category.objects.bulk_create(level.values())
            self._by_path |= level
