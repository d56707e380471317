from dataclasses import dataclass
from typing import cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from access.models import User
from access.signed_in import admin_required, user_of
from catalog.models import Category
from catalog.policies.services import whole_catalog_value
from common.errors import Refused
from common.pages import page_of, telling_refusals
from reviews.history.words import summarise
from reviews.models import Decision
from reviews.registry import Queue, queue_for, queues, verdict_label
from reviews.second_review.agreement import agreements, disagreements, resolve
from reviews.second_review.opinions import SHARE_POLICY
from reviews.summaries import Summary

PAGE_SIZE = 20


@dataclass(frozen=True)
class Answer:
    decision: Decision
    label: str
    detail: str


@dataclass(frozen=True)
class Case:
    queue: Queue
    summary: Summary | None
    category: Category | None  # when it was asked: the first answer may have moved the offer
    first: Answer
    second: Answer


@admin_required
@require_GET
def index(request: HttpRequest) -> HttpResponse:
    waiting = disagreements().select_related(
        "curator", "item__category", "item__first_answer__curator"
    )
    page = page_of(request, waiting, PAGE_SIZE)
    agreed = agreements()
    people = User.objects.filter(pk__in=list(agreed.by_person)).order_by("username")
    context = {
        "page": page,
        "cases": _cases(list(page)),
        "share": whole_catalog_value(SHARE_POLICY),
        "overall": agreed.overall,
        "by_queue": [
            (queue.title, agreed.by_queue[queue.kind])
            for queue in queues()
            if queue.kind in agreed.by_queue
        ],
        "by_person": [(each.username, agreed.by_person[each.pk]) for each in people],
    }
    return render(request, "console/people/disagreements.html", context)


@admin_required
@require_POST
def rule(request: HttpRequest, decision_id: int) -> HttpResponse:
    second = get_object_or_404(Decision, pk=decision_id)
    outcomes = {"first": _("The first answer stands."), "second": _("The second answer now holds.")}
    with telling_refusals(request):
        if (choice := request.POST.get("keep", "")) not in outcomes:
            raise Refused(_("Nothing was changed."))
        resolve(second=second, admin=user_of(request), keep_first=choice == "first")
        messages.success(request, outcomes[choice])
    return redirect(reverse("disagreements", query={"page": request.POST.get("page", "1")[:9]}))


def _cases(seconds: list[Decision]) -> list[Case]:
    pairs = [(cast("Decision", second.item.first_answer), second) for second in seconds]
    places = Category.with_retired.in_bulk(
        {each.detail["category"] for pair in pairs for each in pair if "category" in each.detail}
    )
    summaries = summarise(second.item for second in seconds)

    def worded(queue: Queue, decision: Decision) -> Answer:
        detail = places.get(decision.detail.get("category")) or decision.detail.get("name", "")
        return Answer(decision, verdict_label(queue, decision.verdict), str(detail))

    cases = []
    for first, second in pairs:
        queue, summary = queue_for(second.item.kind), summaries.get(second.item_id)
        answers = worded(queue, first), worded(queue, second)
        cases.append(Case(queue, summary, second.item.category, *answers))
    return cases
