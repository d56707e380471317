from django.urls import path, re_path

from access.signed_in import sellers_and_admins, sellers_only
from partners.portal import feeds, keys, offers, products, uploads, webhooks

_UPLOAD = "portal/uploads/<uuid:upload_id>"
_WEBHOOK = "portal/webhooks/<uuid:webhook_id>"

# An admin has these for every seller.
_sending = [
    path("portal", uploads.index, name="portal"),
    path("portal/template.csv", uploads.template, name="portal-template"),
    path("portal/uploads", uploads.receive, name="portal-receive"),
    path(_UPLOAD, uploads.detail, name="portal-upload"),
    path(f"{_UPLOAD}/progress", uploads.progress, name="portal-progress"),
    path(f"{_UPLOAD}/check", uploads.check_again, name="portal-check"),
    path(f"{_UPLOAD}/confirm", uploads.confirm, name="portal-confirm"),
    path(f"{_UPLOAD}/cancel", uploads.cancel, name="portal-cancel"),
    path(f"{_UPLOAD}/report.csv", uploads.report, name="portal-report"),
    path("portal/feeds", feeds.index, name="portal-feeds"),
    path("portal/feeds/<uuid:feed_id>/fetch", feeds.fetch, name="portal-feed-fetch"),
    path("portal/feeds/<uuid:feed_id>/delete", feeds.delete, name="portal-feed-delete"),
]
_selling = [
    # An offer's id is in the query: it is any text, and a path would not survive "a/../b".
    path("portal/offers", offers.index, name="portal-offers"),
    path("portal/offers/offer", offers.detail, name="portal-offer"),
    path("portal/offers/withdraw", offers.withdraw, name="portal-withdraw"),
    path("portal/offers/appeal", offers.appeal, name="portal-appeal"),
    re_path(
        r"^portal/photos/(?P<sha256>[0-9a-f]{64})-(?P<size>large|small)\.jpg$",
        offers.photo,
        name="portal-photo",
    ),
    path("portal/products", products.search, name="portal-products"),
    path("portal/products/sell", products.sell, name="portal-sell"),
    re_path(
        r"^portal/products/(?P<size>large|small)\.jpg$", products.photo, name="portal-product-photo"
    ),
    path("portal/appeals", offers.appeals, name="portal-appeals"),
    path("portal/appeals/<uuid:appeal_id>/withdraw", offers.drop_appeal, name="portal-take-back"),
    path("portal/keys", keys.index, name="portal-keys"),
    path("portal/keys/<uuid:key_id>/revoke", keys.revoke, name="portal-revoke"),
    path("portal/webhooks", webhooks.index, name="portal-webhooks"),
    path(_WEBHOOK, webhooks.detail, name="portal-webhook"),
    path(f"{_WEBHOOK}/test", webhooks.test, name="portal-webhook-test"),
    path(f"{_WEBHOOK}/delete", webhooks.delete, name="portal-webhook-delete"),
    path(f"{_WEBHOOK}/deliveries/<uuid:delivery_id>/retry", webhooks.retry, name="portal-retry"),
]

urlpatterns = [*_sending, *_selling]

for pattern in _sending:
    sellers_and_admins(pattern.callback)
for pattern in _selling:
    sellers_only(pattern.callback)
