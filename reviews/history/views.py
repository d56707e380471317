"""A person's decisions in all queues."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, ngettext
from django.views.decorators.http import require_GET, require_POST

from access.models import User
from access.signed_in import user_of
from catalog.text import has_control_character
from common.errors import Refused
from common.pages import page_of
from reviews.history.acts import acts_by, load_acts
from reviews.history.undoing import share_a_product, undo_answer
from reviews.models import UNDONE, Decision
from reviews.registry import queues

ANSWERS_PER_PAGE = 30


@require_GET
def decisions(request: HttpRequest) -> HttpResponse:
    curator = _whose(request)
    kind = next((each.kind for each in queues() if each.kind == request.GET.get("queue")), "")
    page = page_of(request, acts_by(curator, kind).values_list("pk", flat=True), ANSWERS_PER_PAGE)
    theirs = gettext("Decisions by %(name)s") % {"name": curator.get_username()}
    context = {
        "heading": gettext("My decisions") if curator == request.user else theirs,
        "queues": queues(),
        "kind": kind,
        "page": page,
        "acts": load_acts(list(page), reader=user_of(request)),
    }
    return render(request, "history/decisions.html", context)


@require_POST
def undo(request: HttpRequest, decision_id: int) -> HttpResponse:
    decision = get_object_or_404(Decision.objects.exclude(verdict=UNDONE), pk=decision_id)
    were_together = share_a_product(decision.item)
    try:
        count = undo_answer(decision=decision, user=user_of(request))
    except Refused as refusal:
        messages.warning(request, gettext("Not undone. %(reason)s") % {"reason": refusal})
    else:
        [act] = load_acts([decision.pk], reader=user_of(request))
        undone = ngettext(
            "Undone: %(answer)s, for %(count)d item.",
            "Undone: %(answer)s, for %(count)d items.",
            count,
        )
        if act.arrangement or act.is_mixed:
            undone = gettext("Undone: %(answer)s")
        messages.success(request, undone % {"answer": act.answer, "count": count})
        if were_together and act.arrangement != "split" and share_a_product(decision.item):
            still = gettext(
                "The two offers are in one product all the same, by other decisions or by the "
                "model. The product’s history says which."
            )
            messages.warning(request, still)
    return redirect(reverse("my-decisions", query=request.GET))


def _whose(request: HttpRequest) -> User:
    user = user_of(request)
    name = request.GET.get("curator") or user.get_username()
    if name == user.get_username():
        return user
    if not user.is_admin:
        raise PermissionDenied(gettext("Only an admin can see another person’s decisions."))
    if has_control_character(name):
        raise Http404
    return get_object_or_404(User, username=name)
