"""A synthetic marketplace for the demo and the tests.

Every seller, brand, author, book, barcode and shopper is made up by this code from a seed.
"""

from sortiment.demo.sample.faults import OWN_NAMES_SELLER
from sortiment.demo.sample.market import COLUMNS, Marketplace, marketplace, write_offers
from sortiment.demo.sample.shoppers import write_events, write_relations
from sortiment.demo.sample.shops import OWN_SELLER

__all__ = [
    "COLUMNS",
    "OWN_NAMES_SELLER",
    "OWN_SELLER",
    "Marketplace",
    "marketplace",
    "write_events",
    "write_offers",
    "write_relations",
]
