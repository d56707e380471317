from catalog.models.categories import Category, CategoryName, FormerPath, SplitRule, TreeChange
from catalog.models.history import Choice, Move
from catalog.models.imports import HeldNews, Import, ImportChunk
from catalog.models.offers import Condition, Offer, OfferPhoto, Product, SearchText, new_public_id
from catalog.models.photos import Photo, PhotoSource
from catalog.models.policies import Policy, PolicyChange
from catalog.models.records import BrandSpelling, GroupedOffer, Variant
from catalog.models.sellers import Seller, StandingChange
from common import lookups  # noqa: F401 (it registers `among`)

__all__ = [
    "BrandSpelling",
    "Category",
    "CategoryName",
    "Choice",
    "Condition",
    "FormerPath",
    "GroupedOffer",
    "HeldNews",
    "Import",
    "ImportChunk",
    "Move",
    "Offer",
    "OfferPhoto",
    "Photo",
    "PhotoSource",
    "Policy",
    "PolicyChange",
    "Product",
    "SearchText",
    "Seller",
    "SplitRule",
    "StandingChange",
    "TreeChange",
    "Variant",
    "new_public_id",
]
