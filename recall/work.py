"""What a build depends on, as fingerprints, so that the work left is a query."""

from typing import NamedTuple

from django.db.models import Count, F, Max, Sum

from catalog.models import Category, Move, PolicyChange, Seller
from catalog.policies.record_lists import ATTRIBUTE_LISTS
from catalog.policies.services import load_policies
from catalog.selectors import suspended_sellers, unreverted
from engines.runs.selectors import aside_ids
from engines.versions.models import ModelVersion, Pin
from engines.versions.training import fingerprint_of
from recall import names
from recall.engine import ENGINE
from recall.models import Relation, ShopperEvent
from reviews.models import Decision

# Counted as well, because a transaction can commit after one with higher keys.
_ROWS = {"count": Count("pk"), "last": Max("pk")}
# Raise it with any change to how terms are read, so that the stored ones are read again.
READING = 2


class Fingerprint(NamedTuple):
    catalog: str
    data: str
    models: str

    @property
    def all(self) -> str:
        return fingerprint_of(*self)

    def basis(self, last_category: int) -> str:
        """What no patch can follow. A newer category is only one more tag of its offers."""
        paths = Category.objects.filter(pk__lte=last_category).order_by("pk").values_list("path")
        own = Seller.objects.filter(is_own=True).order_by("pk").values_list("pk")
        return fingerprint_of(self.data, self.models, list(paths), list(own), reading_rules())

    @classmethod
    def read(cls) -> "Fingerprint":
        catalog = fingerprint_of(
            unreverted().aggregate(**_ROWS, revisions=Sum(F("revision") - F("repricings"))),
            Move.objects.aggregate(**_ROWS),
            reading_rules(),
            list(Category.objects.order_by("pk").values_list("path")),
            list(Seller.objects.filter(is_own=True).values_list("pk")),
            *sorted(suspended_sellers()),
            *map(str, aside_ids(names.JOB)),
        )
        return cls(catalog, _data_fingerprint(), models_fingerprint())

    @classmethod
    def without_catalog(cls) -> "Fingerprint":
        """It reads no offer."""
        return cls("", _data_fingerprint(), models_fingerprint())


def reading_rules() -> int:
    """Changes with how offers are read, and with which of their attributes are published."""
    return READING << 24 | PolicyChange.objects.filter(name__in=ATTRIBUTE_LISTS).count()


def _data_fingerprint() -> str:
    return fingerprint_of(
        ShopperEvent.objects.aggregate(**_ROWS),
        Relation.objects.aggregate(**_ROWS, weights=Sum(F("weight") * F("pk"))),
        Decision.objects.filter(item__kind__in=names.QUEUES).aggregate(**_ROWS),
        load_policies().value("edge_at"),
    )


def models_fingerprint() -> str:
    active = ModelVersion.objects.filter(
        kind__in=ENGINE.whole_models, status=ModelVersion.Status.ACTIVE
    )
    pinned = Pin.objects.filter(kind__in=ENGINE.whole_models).order_by("kind")
    return fingerprint_of(
        list(active.order_by("pk").values_list("pk")), list(pinned.values_list("kind"))
    )
