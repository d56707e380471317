from django.urls import path

from console.views import catalog, overview, policies

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("activity", overview.activity, name="activity"),
    path("catalog", catalog.search, name="catalog"),
    # The id is in the query: an imported one is any text, and a path would not survive "a/../b".
    path("catalog/product", catalog.product, name="product"),
    path("policies", policies.PoliciesPage.as_view(), name="policies"),
]
