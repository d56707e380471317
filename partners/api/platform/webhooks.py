"""Webhooks that hear of every seller. Each of their messages names its `seller`."""

from partners.api import webhooks
from partners.api.base import PlatformView


class OfThePlatform(PlatformView):
    route = "api-platform-webhook"


class WebhooksView(OfThePlatform, webhooks.WebhooksView):
    pass


class WebhookView(OfThePlatform, webhooks.WebhookView):
    pass


class DeliveriesView(OfThePlatform, webhooks.DeliveriesView):
    pass


class TestView(OfThePlatform, webhooks.TestView):
    pass
