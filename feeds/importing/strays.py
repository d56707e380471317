"""Warns of rows whose category is not in the tree that the marketplace imported."""

from collections.abc import Sequence
from functools import cached_property

from catalog.taxonomy.categories import CategoryTree
from catalog.taxonomy.category_names import has_imported_tree, load_mappings, outside_imported_tree
from catalog.text import quoted
from feeds.importing.offer_rows import CleanRow


class Strays:
    """For one import. It reads the tree before the first of its categories is created."""

    def warn(self, rows: Sequence[CleanRow]) -> None:
        filed = [row for row in rows if row.offer.product_type]
        if not (filed and self._known):
            return
        tree, outside, mappings = self._known
        for row in filed:
            category = tree.named(row.offer.product_type)
            if category is None or (
                category.pk in outside and (row.seller, category.pk) not in mappings
            ):
                row.warnings.append(
                    f"The product_type {quoted(row.offer.product_type)} is not in the "
                    "marketplace's category tree. Send a path or an id from the tree, "
                    "or have a curator map it."
                )

    @cached_property
    def _known(self) -> tuple[CategoryTree, set[int], dict[tuple[str, int | None], int]] | None:
        if not has_imported_tree():
            return None
        outside = outside_imported_tree()
        return CategoryTree(), outside, load_mappings(outside)
