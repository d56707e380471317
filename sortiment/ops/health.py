"""What load balancers and monitors ask. Anyone may ask the first two, so they give no details."""

from functools import cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

UNCACHED = {"Cache-Control": "no-store"}


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return _verdict(False)
    return _verdict(True)


@login_not_required
@require_safe
def ready(request: HttpRequest) -> JsonResponse:
    """Whether the database also has the tables that this version needs."""
    try:
        applied = set(MigrationRecorder.Migration.objects.values_list("app", "name"))
    except Error:
        return _verdict(False)
    return _verdict(_newest_migrations() <= applied)


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse("Metrics are off.", status=404, content_type="text/plain")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        challenge = {"WWW-Authenticate": "Bearer", "Content-Type": "text/plain"}
        return HttpResponse("Send the metrics token.", status=401, headers=challenge)
    from sortiment.ops.metrics import exposition

    text_format = "text/plain; version=0.0.4; charset=utf-8"
    return HttpResponse(exposition(), content_type=text_format, headers=UNCACHED)


def _verdict(is_well: bool) -> JsonResponse:
    if is_well:
        return JsonResponse({"status": "ok"}, headers=UNCACHED)
    return JsonResponse({"status": "unavailable"}, status=503, headers=UNCACHED)


@cache
def _newest_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())
