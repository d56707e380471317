from django.urls import path, re_path

from console.going_live import views as going_live
from console.overview import views as overview
from console.people import disagreements
from console.people import views as people
from console.policies import attributes, thresholds, words
from console.policies import views as policies
from console.products import arranging, family, record
from console.products import views as catalog
from console.sign_on import views as sign_on
from console.versions import actions
from console.versions import views as models
from console.views import changes, history, imports, jobs, labels, sellers, taxonomy

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("activity", overview.activity, name="activity"),
    path("sign-on", sign_on.leave, name="sign-on"),
    path("sign-on/done", sign_on.come_back, name="signed-on"),
    path("imports", imports.imports, name="imports"),
    path("imports/<int:import_id>", imports.one_import, name="import"),
    path("changes", changes.changes, name="changes"),
    path("changes/switch", changes.switch, name="automation-switch"),
    path("changes/run", changes.one_run, name="run"),
    path("changes/version", changes.one_version, name="version-revert"),
    path("jobs", jobs.jobs, name="jobs"),
    path("jobs/retry", jobs.retry, name="job-retry"),
    path("jobs/set-aside/retry", jobs.retry_set_aside, name="set-aside-retry"),
    path("models", models.models, name="models"),
    path("models/train", actions.Train.as_view(), name="model-train"),
    path("models/activate", actions.Activate.as_view(), name="model-activate"),
    path("models/roll-back", actions.RollBack.as_view(), name="model-roll-back"),
    path("models/unpin", actions.Unpin.as_view(), name="model-unpin"),
    path("models/labels", labels.download, name="labels"),
    path("catalog", catalog.search, name="catalog"),
    # The id is in the query: an imported one is any text, and a path would not survive "a/../b".
    path("catalog/product", catalog.product, name="product"),
    path("catalog/product/merge", arranging.merge, name="product-merge"),
    path("catalog/product/split", arranging.split, name="product-split"),
    path("catalog/product/undo", arranging.undo, name="product-undo"),
    path("catalog/product/record", record.page, name="product-record"),
    path("catalog/product/variants", family.page, name="product-family"),
    path("catalog/product/history", history.product, name="product-history"),
    path("catalog/offer/history", history.offer, name="offer-history"),
    re_path(
        r"^photos/(?P<sha256>[0-9a-f]{64})-(?P<size>large|small)\.jpg$", catalog.photo, name="photo"
    ),
    path("going-live", going_live.index, name="going-live"),
    path("going-live/department", going_live.department, name="going-live-department"),
    path("going-live/switch", going_live.switch, name="going-live-switch"),
    path("going-live/differences", going_live.download, name="going-live-export"),
    path("policies", policies.PoliciesPage.as_view(), name="policies"),
    path("policies/history", policies.history, name="policy-history"),
    path("policies/revert", policies.revert, name="policy-revert"),
    path("taxonomy", taxonomy.tree, name="taxonomy"),
    path("taxonomy/<int:key>", taxonomy.tree, name="taxonomy-category"),
    path("taxonomy/change", taxonomy.change, name="taxonomy-change"),
    path("taxonomy/export", taxonomy.download, name="taxonomy-export"),
    path("thresholds", thresholds.page, name="thresholds"),
    path("thresholds/preview", thresholds.preview, name="threshold-preview"),
    path("words", words.WordsPage.as_view(), name="words"),
    path("attributes", attributes.page, name="attributes"),
    path("people", people.people, name="people"),
    path("people/<int:user_id>", people.person, name="person"),
    path("people/<int:user_id>/access", people.change_access, name="person-access"),
    path("people/<int:user_id>/withdraw", people.withdraw, name="withdraw-decisions"),
    path("sellers", sellers.index, name="sellers"),
    path("sellers/<int:seller_id>", sellers.seller, name="seller"),
    path("disagreements", disagreements.index, name="disagreements"),
    path("disagreements/<int:decision_id>", disagreements.rule, name="resolve-disagreement"),
]
