from django.urls import path

from partners import views

urlpatterns = [
    path("uploads", views.UploadsView.as_view(), name="api-uploads"),
    path("uploads/<uuid:public_id>", views.UploadView.as_view(), name="api-upload"),
    path("offers", views.OffersView.as_view(), name="api-offers"),
    path("offers/<path:external_id>", views.OfferView.as_view(), name="api-offer"),
    path("products/<path:public_id>", views.ProductView.as_view(), name="api-product"),
]
