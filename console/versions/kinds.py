"""The kinds of model, as the pages name them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.http import Http404
from django.utils.translation import gettext_lazy as _

from anomalies import names as anomalies
from engines.versions.selectors import kinds as stored_kinds
from matcher import names as matcher
from recall import names as recall

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class ModelKind:
    name: str
    label: "StrOrPromise"
    purpose: "StrOrPromise" = ""
    job: str = ""
    part_of: str = ""  # the kind that pins it, and with which alone it changes
    learns_from_labels: bool = False


_KNOWN = (
    ModelKind(
        matcher.DECISION_MODEL,
        _("Matching model"),
        _("Gives the probability that two offers are one product."),
        matcher.JOB,
        learns_from_labels=True,
    ),
    ModelKind(matcher.TEXT_MODEL, _("Text network"), part_of=matcher.DECISION_MODEL),
    ModelKind(matcher.PHOTO_MODEL, _("Photo network"), part_of=matcher.DECISION_MODEL),
    ModelKind("word-vectors", _("Word vectors"), part_of=matcher.DECISION_MODEL),
    ModelKind(
        anomalies.CLASSIFIER,
        _("Category classifier"),
        _("Finds offers with a wrong category, photo or price."),
        anomalies.JOB,
        learns_from_labels=True,
    ),
    ModelKind(anomalies.TITLE_MODEL, _("Title vectors"), part_of=anomalies.CLASSIFIER),
    ModelKind(anomalies.KIND_MODEL, _("Photo kinds"), part_of=anomalies.CLASSIFIER),
    ModelKind(
        recall.WEIGHTING_MODEL,
        _("Edge weighting"),
        _("Weighs the edges that no curator has reviewed."),
        recall.JOB,
        learns_from_labels=True,
    ),
    ModelKind(
        recall.VECTOR_MODEL, _("Tag vectors"), _("Finds tags that are used alike."), recall.JOB
    ),
)


def model_kinds() -> dict[str, ModelKind]:
    """Those that the engines train, and any other in the store."""
    known = {kind.name: kind for kind in _KNOWN}
    return known | {name: ModelKind(name, name) for name in stored_kinds() if name not in known}


def named_kind(kinds: dict[str, ModelKind], name: str | None) -> ModelKind:
    try:
        return kinds[name or matcher.DECISION_MODEL]
    except KeyError:
        raise Http404 from None
