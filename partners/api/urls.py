from types import ModuleType

from django.urls import URLPattern, path

from partners.api import appeals, feeds, lookup, offers, products, uploads, webhooks
from partners.api.platform import batches
from partners.api.platform import uploads as platform_uploads
from partners.api.platform import webhooks as platform_webhooks


def _uploads(views: ModuleType, route: str, name: str) -> list[URLPattern]:
    one = f"{route}/<uuid:id>"
    return [
        path(route, views.UploadsView.as_view(), name=f"{name}s"),
        path(one, views.UploadView.as_view(), name=name),
        path(f"{one}/preview", views.PreviewView.as_view(), name=f"{name}-preview"),
        path(f"{one}/report", views.ReportView.as_view(), name=f"{name}-report"),
        path(f"{one}/confirm", views.ConfirmView.as_view(), name=f"{name}-confirm"),
        path(f"{one}/cancel", views.CancelView.as_view(), name=f"{name}-cancel"),
    ]


def _webhooks(views: ModuleType, route: str, name: str) -> list[URLPattern]:
    one = f"{route}/<uuid:id>"
    return [
        path(route, views.WebhooksView.as_view(), name=f"{name}s"),
        path(one, views.WebhookView.as_view(), name=name),
        path(f"{one}/deliveries", views.DeliveriesView.as_view(), name=f"{name}-deliveries"),
        path(f"{one}/test", views.TestView.as_view(), name=f"{name}-test"),
    ]


urlpatterns = [
    path("lookup", lookup.LookupView.as_view(), name="api-lookup"),
    *_uploads(uploads, "uploads", "api-upload"),
    path("feeds", feeds.FeedsView.as_view(), name="api-feeds"),
    path("feeds/<uuid:id>", feeds.FeedView.as_view(), name="api-feed"),
    path("feeds/<uuid:id>/fetch", feeds.FetchView.as_view(), name="api-feed-fetch"),
    path("mapping", uploads.MappingView.as_view(), name="api-mapping"),
    # All that follows `offers/` is an id, so no action may have its address there.
    path("offers", offers.OffersView.as_view(), name="api-offers"),
    path("offers/<path:id>", offers.OfferView.as_view(), name="api-offer"),
    path("withdrawals", offers.WithdrawalsView.as_view(), name="api-withdrawals"),
    path("products/<path:id>", products.ProductView.as_view(), name="api-product"),
    path("appeals", appeals.AppealsView.as_view(), name="api-appeals"),
    path("appeals/<uuid:id>", appeals.AppealView.as_view(), name="api-appeal"),
    path("appeals/<uuid:id>/withdraw", appeals.WithdrawView.as_view(), name="api-appeal-withdraw"),
    *_webhooks(webhooks, "webhooks", "api-webhook"),
    *_webhooks(platform_webhooks, "platform/webhooks", "api-platform-webhook"),
    *_uploads(platform_uploads, "platform/uploads", "api-platform-upload"),
    path("platform/offers", batches.OffersView.as_view(), name="api-platform-offers"),
    path(
        "platform/withdrawals", batches.WithdrawalsView.as_view(), name="api-platform-withdrawals"
    ),
    path("platform/groups", batches.GroupsView.as_view(), name="api-platform-groups"),
]
