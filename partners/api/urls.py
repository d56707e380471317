from django.urls import include, path

from partners.api import appeals, mapping, offers, products, uploads, webhooks

urlpatterns = [
    path("uploads", uploads.UploadsView.as_view(), name="api-uploads"),
    path("uploads/<uuid:id>", uploads.UploadView.as_view(), name="api-upload"),
    path("uploads/<uuid:id>/preview", uploads.PreviewView.as_view(), name="api-upload-preview"),
    path("uploads/<uuid:id>/report", uploads.ReportView.as_view(), name="api-upload-report"),
    path("uploads/<uuid:id>/confirm", uploads.ConfirmView.as_view(), name="api-upload-confirm"),
    path("uploads/<uuid:id>/cancel", uploads.CancelView.as_view(), name="api-upload-cancel"),
    path("mapping", mapping.MappingView.as_view(), name="api-mapping"),
    # All that follows `offers/` is an id, so no action may have its address there.
    path("offers", offers.OffersView.as_view(), name="api-offers"),
    path("offers/<path:id>", offers.OfferView.as_view(), name="api-offer"),
    path("withdrawals", offers.WithdrawalsView.as_view(), name="api-withdrawals"),
    path("products/<path:id>", products.ProductView.as_view(), name="api-product"),
    path("appeals", appeals.AppealsView.as_view(), name="api-appeals"),
    path("appeals/<uuid:id>", appeals.AppealView.as_view(), name="api-appeal"),
    path("appeals/<uuid:id>/withdraw", appeals.WithdrawView.as_view(), name="api-appeal-withdraw"),
    path("webhooks", webhooks.WebhooksView.as_view(), name="api-webhooks"),
    path("webhooks/<uuid:id>", webhooks.WebhookView.as_view(), name="api-webhook"),
    path(
        "webhooks/<uuid:id>/deliveries",
        webhooks.DeliveriesView.as_view(),
        name="api-webhook-deliveries",
    ),
    path("webhooks/<uuid:id>/test", webhooks.TestView.as_view(), name="api-webhook-test"),
    path("platform/", include("partners.api.platform.urls")),
]
