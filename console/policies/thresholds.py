"""Thresholds over the scores' histogram, with what saving them would do."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from access.signed_in import admin_required
from catalog.models import Category, PolicyChange
from catalog.policies.definitions import AUTO, DEFINITIONS
from catalog.policies.history import policy_changes
from catalog.policies.services import list_settings, policies_if_set
from console.policies.forms import PoliciesForm
from console.policies.sheet import places_following
from console.policies.tabs import MATCHING, TABS, Tab
from console.policies.views import save_form
from console.scope import PolicyScopeForm, chosen_category
from matcher.automation.preview import threshold_in
from recall.builds import NotBuilt
from reviews.previews import Evidence, Tally
from reviews.second_review.agreement import share_interval

# With fewer, the interval spans a sixth of the scale even if every answer agrees.
FEWEST_ANSWERS = 20
RECENT_CHANGES = 5


@dataclass(frozen=True)
class Measure:
    label: str
    tally: Tally

    @property
    def tells(self) -> bool:
        return self.tally.total >= FEWEST_ANSWERS

    @property
    def precision(self) -> float:
        return round(self.tally.right / self.tally.total, 3)

    @property
    def interval(self) -> list[float]:
        return [round(end, 3) for end in share_interval(*self.tally)]


@admin_required
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    tab, category = _chosen(request)
    form = PoliciesForm(category, request.POST if request.method == "POST" else None, tab.policies)
    if form.is_valid():
        save_form(request, form, PolicyChange.Origin.THRESHOLDS)
        return redirect(request.get_full_path())
    places = places_following(category, tab.policies)
    automatic = policies_if_set({"merge_at": AUTO}, category=category)
    context = {
        "tab": tab,
        "tabs": TABS.values(),
        "category": category,
        "scope": PolicyScopeForm(initial={"category": category}),
        "form": form,
        "rows": [
            (form[name], form.sheet.own.get(name), form.sheet.inherited[name], _lowest_stop(name))
            for name in tab.policies
        ],
        "bars": tab.scale.bars(tab.engine.count_scores(places, tab.scale.edges)),
        "auto_threshold": threshold_in(automatic, category.pk if category else None),
        "exceptions": [
            setting
            for setting in list_settings()
            if setting.name in tab.policies and setting.category
        ],
        "changes": policy_changes().filter(name__in=tab.policies)[:RECENT_CHANGES],
    }
    return render(request, "console/thresholds/page.html", context)


@require_GET
@admin_required
def preview(request: HttpRequest) -> HttpResponse:
    """Takes the same fields as saving does."""
    tab, category = _chosen(request)
    form = PoliciesForm(category, request.GET, tab.policies)
    try:
        context = _outcome(tab, category, form) if form.is_valid() else {"errors": form.errors}
    except NotBuilt:
        context = {"errors": {"": [_("The tag network is not built yet.")]}}
    return render(request, "console/thresholds/preview.html", context)


def _chosen(request: HttpRequest) -> tuple[Tab, Category | None]:
    tab = TABS.get(request.GET.get("tab", MATCHING.key))
    if tab is None:
        raise Http404
    return tab, None if tab.whole_catalog_only else chosen_category(request)


def _outcome(tab: Tab, category: Category | None, form: PoliciesForm) -> dict[str, Any]:
    policies = policies_if_set(form.changes(), category=category)
    place = category.pk if category else None
    places = places_following(category, tab.policies)
    outcome = tab.engine.preview(policies, place, places)
    evidence = tab.engine.evidence(policies, place, places)
    return {
        "tab": tab,
        "is_moved": form.has_changed(),
        "preview": outcome,
        "changes": [(name, label, outcome.changes[name]) for name, label in tab.changes.items()],
        "has_examples": any(change.examples for change in outcome.changes.values()),
        "evidence": evidence,
        "measures": _measures(evidence),
        "nothing_is_asked": tab is MATCHING
        and policies.value("review_at", place) >= threshold_in(policies, place),
    }


def _measures(evidence: Evidence) -> list[Measure]:
    measures = [Measure(_("Curators’ answers from this threshold up"), evidence.answers)]
    if evidence.between.total:
        label = _("Curators’ answers between the saved threshold and this one")
        measures.append(Measure(label, evidence.between))
    if evidence.audits is not None:
        measures.insert(0, Measure(_("Random audits from this threshold up"), evidence.audits))
    return measures


def _lowest_stop(name: str) -> int:
    """Some thresholds may not be 0, which is the slider's first stop."""
    try:
        DEFINITIONS[name].parser("0")
    except ValueError:
        return 1
    return 0
