"""Taking in files of offers and of existing products."""

from catalog.importing.groups import import_groups
from catalog.importing.offers import import_offers

__all__ = ["import_groups", "import_offers"]
