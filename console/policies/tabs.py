"""The engines whose thresholds have a preview, and the words for each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from django.utils.translation import gettext_lazy as _

import anomalies.review.preview
import matcher.automation.preview
import recall.review.preview
from catalog.policies.definitions import DEFINITIONS
from catalog.policies.services import PolicyBook
from console.policies.scales import EVEN, FINE_NEAR_ONE, Scale
from reviews.previews import Evidence, Preview

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Places = Collection[int | None]


class Engine(Protocol):
    """`places` are the categories that follow the setting of `category`."""

    def count_scores(self, places: Places, edges: Sequence[float]) -> list[int]: ...

    def preview(self, policies: PolicyBook, category: int | None, places: Places) -> Preview: ...

    def evidence(self, policies: PolicyBook, category: int | None, places: Places) -> Evidence: ...


@dataclass(frozen=True)
class Tab:
    key: str
    label: "StrOrPromise"
    engine: Engine
    # The lowest first. The precision is that of the last.
    policies: tuple[str, ...]
    scale: Scale
    chart: "StrOrPromise"
    precision: "StrOrPromise"
    changes: dict[str, "StrOrPromise"]

    @property
    def whole_catalog_only(self) -> bool:
        return all(DEFINITIONS[name].whole_catalog_only for name in self.policies)


MATCHING = Tab(
    key="matching",
    label=_("Matching"),
    engine=matcher.automation.preview,
    policies=("review_at", "merge_at"),
    scale=FINE_NEAR_ONE,
    chart=_("Compared pairs by their probability of being the same"),
    precision=_("How many of the merges would be right"),
    changes={
        "merged": _("Pairs that would merge"),
        "apart": _("Pairs that would come apart"),
        "queued": _("Pairs that would be queued"),
        "unqueued": _("Pairs that would leave the queue"),
    },
)
ANOMALIES = Tab(
    key="anomalies",
    label=_("Anomalies"),
    engine=anomalies.review.preview,
    policies=("flag_at",),
    scale=FINE_NEAR_ONE,
    chart=_("Offers by suspicion"),
    precision=_("How many of the flags would be right"),
    changes={
        "flagged": _("Offers that would be flagged"),
        "unflagged": _("Offers that would be unflagged"),
    },
)
EDGES = Tab(
    key="edges",
    label=_("Edges"),
    engine=recall.review.preview,
    policies=("edge_at",),
    scale=EVEN,
    chart=_("Edges of the tag network by weight"),
    precision=_("How many of the kept edges would be right"),
    changes={"kept": _("Edges that would be added"), "pruned": _("Edges that would be pruned")},
)
TABS = {tab.key: tab for tab in (MATCHING, ANOMALIES, EDGES)}
TAB_OF_POLICY = {name: tab for tab in TABS.values() for name in tab.policies}
