from django.urls import path

from publishing.api import views

urlpatterns = [
    path("changes", views.ChangesView.as_view(), name="api-changes"),
    path("catalog", views.SnapshotView.as_view(), name="api-catalog"),
    path("catalog/<path:id>", views.ProductView.as_view(), name="api-catalog-product"),
    path("photos/<str:photo>/<str:size>.jpg", views.PhotoView.as_view(), name="api-photo"),
]
