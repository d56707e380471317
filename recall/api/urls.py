from django.urls import path

from recall.api import views

# Ids go in the query, where a slash or ".." is text like any other.
urlpatterns = [
    path("events", views.EventsView.as_view(), name="api-events"),
    path("recommendations", views.RecommendationsView.as_view(), name="api-recommendations"),
    path("similar-products", views.SimilarProductsView.as_view(), name="api-similar-products"),
    path("chosen-together", views.ChosenTogetherView.as_view(), name="api-chosen-together"),
    path("similar-users", views.SimilarUsersView.as_view(), name="api-similar-users"),
    path("related-tags", views.RelatedTagsView.as_view(), name="api-related-tags"),
    path("search", views.SearchView.as_view(), name="api-search"),
    path("users", views.UsersView.as_view(), name="api-users"),
]
