"""What an admin does to a model. GET says what will follow, and POST does it."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views import View

from access.models import User
from access.signed_in import admin_required, user_of
from catalog.policies.pause import is_paused
from common.errors import Refused
from common.pages import key_in, telling_refusals
from console.versions.sheets import Sheet
from console.versions.views import model_kinds, named_kind, training_job
from engines.runs.registry import ModelKind
from engines.runs.training_requests import request_training
from engines.versions import selectors, services
from engines.versions.models import ModelVersion
from jobs.locks import lock


@method_decorator(admin_required, name="dispatch")
class ModelAction(View):
    http_method_names = ["get", "post"]
    template: str
    kind: ModelKind

    def facts(self) -> dict[str, Any]:
        """For the confirmation. `Refused` where the action cannot be taken."""
        raise NotImplementedError

    def act(self, facts: dict[str, Any], user: User) -> str:
        """Do it, and say what was done."""
        raise NotImplementedError

    def get(self, request: HttpRequest) -> HttpResponse:
        with telling_refusals(request):
            context = self._checked_facts() | {"kind": self.kind, "back": self._back()}
            return render(request, self.template, context)
        return redirect(self._back())

    def post(self, request: HttpRequest) -> HttpResponse:
        with telling_refusals(request):
            with transaction.atomic():
                lock(services.LOCK)
                done = self.act(self._checked_facts(), user_of(request))
            messages.success(request, done)
        return redirect(self._back())

    def _checked_facts(self) -> dict[str, Any]:
        self.kind = named_kind(model_kinds(), self.request.GET.get("kind"))
        if self.kind.part_of:
            raise Refused(_("This model is part of another, and changes only with it."))
        return self.facts()

    def _back(self) -> str:
        return reverse("models", query={"kind": self.kind.name})


class Train(ModelAction):
    template = "console/model_train.html"

    def facts(self) -> dict[str, Any]:
        if not (job := training_job(self.kind)):
            raise Refused(_("No job trains this kind of model."))
        if is_paused():
            raise Refused(_("Nothing is trained while automation is paused. Resume it first."))
        return {"job": job, "is_pinned": selectors.is_pinned(self.kind.name)}

    def act(self, facts: dict[str, Any], user: User) -> str:
        request_training(job_kind=facts["job"])
        return _("Training is requested. A worker takes it up next.")


class Activate(ModelAction):
    template = "console/model_switch.html"

    def facts(self) -> dict[str, Any]:
        asked = key_in(self.request.GET, "version")
        version = selectors.versions(self.kind.name).filter(number=asked).first()
        services.refuse_outdated(version)
        if version is None or not Sheet(version).can_be_chosen:
            raise Refused(_("That version is active already, was refused, or does not exist."))
        return {"version": version, "active": selectors.active_version(self.kind.name)}

    def act(self, facts: dict[str, Any], user: User) -> str:
        services.choose(facts["version"], user=user)
        return _now_pinned(facts["version"])


class RollBack(ModelAction):
    template = "console/model_switch.html"

    def facts(self) -> dict[str, Any]:
        active = selectors.active_version(self.kind.name)
        if active is None or active.replaced is None:
            services.refuse_outdated(selectors.predecessor(self.kind.name))
            raise Refused(_("There is no earlier version to return to."))
        return {"version": active.replaced, "active": active, "is_rollback": True}

    def act(self, facts: dict[str, Any], user: User) -> str:
        # A second click must not go back two versions, nor a stale tab leave one that it never saw.
        if self.request.POST.get("active") != str(facts["active"].number):
            raise Refused(_("Another version has become active meanwhile. Nothing was changed."))
        return _now_pinned(services.roll_back(kind=self.kind.name, user=user))


class Unpin(ModelAction):
    template = "console/model_unpin.html"

    def facts(self) -> dict[str, Any]:
        if not selectors.is_pinned(self.kind.name):
            raise Refused(_("This model is not pinned."))
        return {}

    def act(self, facts: dict[str, Any], user: User) -> str:
        services.unpin(kind=self.kind.name)
        return _("The model is unpinned. New versions can become active again.")


def _now_pinned(version: ModelVersion) -> str:
    done = _("Version %(number)s is active, and stays so until you unpin it.")
    return done % {"number": version.number}
