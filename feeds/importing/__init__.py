"""Taking in files of offers and of existing products."""

from feeds.importing.groups import import_groups
from feeds.importing.offers import import_offers, import_rows
from feeds.importing.records import Origin
from feeds.importing.report import OfferReport
from feeds.importing.requests import Mode, Turn
from feeds.importing.withdrawals import withdraw_offers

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
