"""Taking in files of offers and of existing products."""

from catalog.import_records import Origin
from catalog.importing.groups import import_groups
from catalog.importing.offers import import_offers, import_rows
from catalog.importing.report import OfferReport
from catalog.importing.requests import Mode, Turn
from catalog.importing.withdrawals import withdraw_offers

__all__ = [
    "Mode",
    "OfferReport",
    "Origin",
    "Turn",
    "import_groups",
    "import_offers",
    "import_rows",
    "withdraw_offers",
]
