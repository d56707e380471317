from django.urls import include, path, re_path

from access.api import unknown_endpoint

urlpatterns = [
    path("", include("access.urls")),
    path("", include("console.urls")),
    path("", include("anomalies.urls")),
    path("", include("reviews.urls")),
    path("api/v1/", include("partners.urls")),
    re_path(r"^api/", unknown_endpoint),
]
