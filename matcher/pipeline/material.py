"""What there is to learn from, and whether the models are behind it."""

import hashlib
import time
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Count, F, Q, Sum

from catalog.extent import SECONDS_BETWEEN_SCANS, is_large
from catalog.models import Offer
from catalog.selectors import counted, suspended_sellers
from common.arrays import Ints
from common.bulk import BATCH_SIZE
from engines.encoders.covers import PICTURED
from engines.versions import selectors
from engines.versions.models import ModelVersion
from engines.versions.training import fingerprint_of, growth_step, may_train
from matcher import names
from matcher.core.graph import no_pairs, pair_keys
from matcher.grouping.rules import Rules
from matcher.models import CatalogState, Judgement
from matcher.review.answers.acts import answers_awaited, new_answers
from matcher.store.stored_models import Models

# Fewer than this teach a network nothing, so they count as this many when asking what has doubled.
FEWEST_LABELS, FEWEST_PHOTOS = 250, 25


@dataclass(frozen=True)
class Material:
    """What there is to learn from."""

    sizes: dict[str, int]
    answers: int
    imported: int
    networks: ModelVersion | None  # those that a new model is built on
    by_siamese: bool  # some category has `decide_by=siamese`
    knowledge: str  # a digest of the decisions, the imported products and the suspensions
    data: str = ""  # a digest of that knowledge, and of the offers and photos
    force: bool = False  # an admin asked for training, so any change is enough
    given: str = ""  # a digest of the imported products and the suspensions alone
    judged: Ints = field(default_factory=no_pairs)  # the pairs' keys, negative for "different"

    @classmethod
    def survey(cls, *, force: bool = False, few_changes: bool = False) -> "Material":
        answers, imported = (
            np.fromiter((v for row in rows.iterator(BATCH_SIZE) for v in row), np.int64)
            for rows in (
                Judgement.objects.order_by("left", "right").values_list("left", "right", "same"),
                Offer.objects.exclude(imported_product=None)
                .order_by("pk")
                .values_list("pk", "imported_product"),
            )
        )
        left, right, same = answers.reshape(-1, 3).T
        counts = len(same), len(imported) // 2
        suspended = np.sort(np.fromiter(suspended_sellers(), np.int64)).tobytes()
        given = hashlib.sha256(imported.tobytes() + b"|" + suspended)
        digest = hashlib.sha256(answers.tobytes() + b"|" + imported.tobytes() + b"|" + suspended)
        census = _census(may_be_old=few_changes and not force)
        photos = census["photos"]
        sizes = {
            "photos": max(photos, FEWEST_PHOTOS) if photos > 1 else 0,
            "offers": census["offers"],
            # A second seller's first file changes what can be learned, however
            # small it is beside the first's.
            "offers_beyond_largest_seller": census["offers"] - census["largest_seller"],
            "labels": max(sum(counts), FEWEST_LABELS),
            "identified": max(census["identified"], FEWEST_LABELS),
        }
        knowledge = digest.hexdigest()
        digest.update(repr((sizes, photos, census["revisions"])).encode())
        data = digest.hexdigest()
        by_siamese = Rules().uses_siamese
        networks = _networks_to_use(by_siamese=by_siamese)
        return cls(
            sizes,
            *counts,
            networks,
            by_siamese,
            knowledge,
            data,
            force,
            given.hexdigest(),
            pair_keys(left, right) * (2 * same - 1),
        )

    def fingerprint(self) -> str:
        """With the sizes, since the decision model also learns sellers' priors."""
        steps = [growth_step(size) for size in self.sizes.values()]
        return fingerprint_of(self.knowledge, steps, self.networks and self.networks.pk)

    @property
    def without_answers(self) -> str:
        """A fingerprint of everything else that there is to learn from."""
        steps = [growth_step(size) for name, size in self.sizes.items() if name != "labels"]
        return fingerprint_of(self.given, steps, self.networks and self.networks.pk)

    def can_go_on_with(self, models: Models) -> bool:
        """`decide_by=siamese` decides nothing without the text network."""
        return models.networks.reads_titles or not self.by_siamese

    def only_answers_since(self, version: ModelVersion | None) -> int | None:
        """How many acts of answering are all that is new to the version. None if there is more:
        the catalog has changed, or an answer that it learned from was undone.
        """
        if not version or self.force or version.statistics["material"] != self.without_answers:
            return None
        new = new_answers(version)
        return None if new.some_undone else new.acts


def is_behind(material: Material) -> bool:
    if material.sizes["offers"] < 2 or not may_train(names.DECISION_MODEL, force=material.force):
        return False
    active = selectors.active_version(names.DECISION_MODEL)
    new = material.only_answers_since(active)
    if active and new is not None and new < answers_awaited(active):
        return False
    known = selectors.version_with_fingerprint(names.DECISION_MODEL, material.fingerprint())
    judged = ModelVersion.Status.ACTIVE, ModelVersion.Status.REFUSED
    return not known or known.status not in judged


def _networks_to_use(*, by_siamese: bool) -> ModelVersion | None:
    """The latest text network if it has earned its place, or else the latest photo network."""
    text = selectors.intact_versions(names.TEXT_MODEL).first()
    if text and (by_siamese or text.statistics.get("pays", True)):
        return text
    return selectors.intact_versions(names.PHOTO_MODEL).first()


def _census(*, may_be_old: bool) -> dict[str, int]:
    """It reads every offer, so in a large catalog a small change goes by one from minutes ago."""
    now, last = int(time.time()), CatalogState.load().census
    if may_be_old and is_large() and 0 <= now - last.get("taken", 0) < SECONDS_BETWEEN_SCANS:
        return dict(last)
    by_seller = (
        counted()
        .values("seller")
        .annotate(n=Count("pk"), identified=Count("pk", filter=~Q(gtin="", mpn="")))
    )
    census = {
        "offers": sum(each["n"] for each in by_seller),
        "largest_seller": max((each["n"] for each in by_seller), default=0),
        "identified": sum(each["identified"] for each in by_seller),
        "photos": Offer.objects.filter(PICTURED).values("photo").distinct().count(),
        **Offer.objects.aggregate(revisions=Sum(F("revision") - F("repricings"), default=0)),
    }
    if is_large():
        CatalogState.note(census=census | {"taken": now})
    return census
