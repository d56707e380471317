from django.urls import path

from anomalies.views import categories, names

urlpatterns = [
    path("categories", categories.index, name="categories"),
    path("categories/search", categories.search, name="category-search"),
    path("categories/names", names.NamesPage.as_view(), name="category-names"),
    path("categories/<int:category_id>", categories.detail, name="category"),
    path("categories/<int:category_id>/references", categories.refer, name="category-reference"),
]
