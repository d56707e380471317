from django.urls import path, re_path

from console.views import (
    arranging,
    catalog,
    choices,
    history,
    jobs,
    labels,
    model_actions,
    models,
    overview,
    photos,
    policies,
    policy_history,
    thresholds,
)

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("activity", overview.activity, name="activity"),
    path("upload-offers", overview.upload_offers, name="upload-offers"),
    path("jobs", jobs.jobs, name="jobs"),
    path("jobs/retry", jobs.retry, name="job-retry"),
    path("models", models.models, name="models"),
    path("models/train", model_actions.Train.as_view(), name="model-train"),
    path("models/activate", model_actions.Activate.as_view(), name="model-activate"),
    path("models/roll-back", model_actions.RollBack.as_view(), name="model-roll-back"),
    path("models/lift-hold", model_actions.LiftHold.as_view(), name="model-lift-hold"),
    path("models/labels", labels.download, name="labels"),
    path("catalog", catalog.search, name="catalog"),
    # The id is in the query: an imported one is any text, and a path would not survive "a/../b".
    path("catalog/product", catalog.product, name="product"),
    path("catalog/product/merge", arranging.merge, name="product-merge"),
    path("catalog/product/split", arranging.split, name="product-split"),
    path("catalog/product/undo", arranging.undo, name="product-undo"),
    path("catalog/product/choices", choices.choose, name="product-choices"),
    path("catalog/product/history", history.product, name="product-history"),
    path("catalog/offer/history", history.offer, name="offer-history"),
    re_path(
        r"^photos/(?P<sha256>[0-9a-f]{64})-(?P<size>large|small)\.jpg$", photos.photo, name="photo"
    ),
    path("policies", policies.PoliciesPage.as_view(), name="policies"),
    path("policies/history", policy_history.history, name="policy-history"),
    path("policies/revert", policy_history.revert, name="policy-revert"),
    path("thresholds", thresholds.ThresholdsPage.as_view(), name="thresholds"),
    path("thresholds/preview", thresholds.preview, name="threshold-preview"),
]
