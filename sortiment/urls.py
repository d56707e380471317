from django.urls import include, path, re_path

from access.api import reference
from access.api.base import unknown_endpoint
from sortiment.ops.health import health, metrics, ready

urlpatterns = [
    # Tried in order, so what is asked most comes first.
    path("health", health, name="health"),
    path("api/v1/", include("recall.api.urls")),
    path("api/v1/", include("publishing.api.urls")),
    path("ready", ready, name="ready"),
    path("metrics", metrics, name="metrics"),
    path("", include("access.urls")),
    path("", include("console.urls")),
    path("", include("anomalies.urls")),
    path("", include("recall.urls")),
    path("", include("reviews.urls")),
    path("", include("partners.portal.urls")),
    path("api/v1/", include("partners.api.urls")),
    path("api/v1/openapi.json", reference.schema, name="api-schema"),
    path("api/v1/docs", reference.page, name="api-reference"),
    re_path(r"^api/", unknown_endpoint),
]
