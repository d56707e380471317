from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from catalog import limits
from recall.builds import NotBuilt

View = Callable[[HttpRequest], HttpResponse]


def needs_network(view: View) -> View:
    """Until there is one, the page says how to get it."""

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        try:
            return view(request)
        except NotBuilt:
            return render(request, "recall/not_built.html")

    return guarded


def asked(request: HttpRequest, name: str) -> str:
    """A parameter, as a database can compare it."""
    return request.GET.get(name, "").replace("\0", " ").strip()[: limits.NAME_LENGTH]
