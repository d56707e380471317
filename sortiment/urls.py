from django.urls import include, path, re_path

from access.api import unknown_endpoint
from sortiment.health import health

urlpatterns = [
    path("", include("access.urls")),
    path("", include("console.urls")),
    path("", include("anomalies.urls")),
    path("", include("reviews.urls")),
    path("api/v1/", include("partners.urls")),
    path("api/v1/", include("recall.api.urls")),
    path("health", health, name="health"),
    re_path(r"^api/", unknown_endpoint),
]
