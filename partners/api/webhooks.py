from http import HTTPStatus
from typing import Any
from uuid import UUID

from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from access.api.parsing import Query
from partners.api.base import SellerView, one_of
from partners.api.offer_shapes import CodeField, Shape
from partners.api.paging import PageQuery, newest_first, page_of
from partners.api.strict import Text
from partners.models import Webhook, WebhookDelivery
from partners.webhooks.messages import EVENT_TYPES
from partners.webhooks.selectors import deliveries_of, webhooks_of
from partners.webhooks.services import create_webhook, delete_webhook, send_test


class WebhookSerializer(Shape):
    id = fields.UUIDField(source="public_id")
    url = fields.CharField()
    events = fields.ListField(child=fields.ChoiceField(EVENT_TYPES))
    active = fields.BooleanField()
    disabled_reason = fields.CharField()
    created_at = fields.DateTimeField()


class CreatedWebhookSerializer(WebhookSerializer):
    secret = fields.CharField(
        allow_null=True,
        help_text="Signs its messages, and is shown only now. "
        "Null in a replay, once the webhook is deleted.",
    )


class NewWebhookSerializer(Query):
    """Where to send which events."""

    url = Text()
    events = fields.ListField(
        child=fields.ChoiceField(EVENT_TYPES), required=False, help_text="Default: all."
    )


class DeliverySerializer(Shape):
    id = fields.UUIDField(source="public_id", help_text="Sent as `webhook-id`.")
    event = fields.CharField(source="event_type")
    status = fields.ChoiceField(WebhookDelivery.Status.values)
    attempts = fields.IntegerField()
    last_status_code = fields.IntegerField(allow_null=True)
    last_error = fields.CharField()
    last_error_code = CodeField("last_error")
    created_at = fields.DateTimeField()
    last_attempt_at = fields.DateTimeField(allow_null=True)
    next_attempt_at = fields.DateTimeField(allow_null=True)


class OwnWebhooksView(SellerView):
    topic = "Webhooks"
    route = "api-webhook"

    def webhook(self, public_id: UUID) -> Webhook:
        return one_of(webhooks_of(self.sender_id), public_id)


class WebhooksView(OwnWebhooksView):
    @Operation("List webhooks", {200: page_of(WebhookSerializer)}, query=PageQuery, errors=[404])
    def get(self, request: Request) -> Response:
        return newest_first(self, webhooks_of(self.sender_id), WebhookSerializer)

    @Operation(
        "Create a webhook",
        {201: CreatedWebhookSerializer},
        body=NewWebhookSerializer,
        example={"url": "https://shop.example/hooks", "events": ["upload.finished"]},
    )
    def post(self, request: Request) -> Response:
        webhook = create_webhook(seller_id=self.sender_id, **self.body())
        headers = {"Location": self.address(self.route, webhook.public_id)}
        return Response(CreatedWebhookSerializer(webhook).data, HTTPStatus.CREATED, headers=headers)

    # The secret is kept in one place only, and goes when its webhook does.
    def kept_for_replay(self, answer: Any) -> Any:
        return {**answer, "secret": None}

    def replayed(self, kept: Any) -> Any:
        webhook = webhooks_of(self.sender_id).filter(public_id=kept["id"]).first()
        return {**kept, "secret": webhook and webhook.secret}


class WebhookView(OwnWebhooksView):
    @Operation("Get a webhook", {200: WebhookSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        return Response(WebhookSerializer(self.webhook(id)).data)

    @Operation("Delete a webhook", {204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        delete_webhook(self.webhook(id))
        return Response(status=HTTPStatus.NO_CONTENT)


class DeliveriesView(OwnWebhooksView):
    @Operation("List deliveries", {200: page_of(DeliverySerializer)}, query=PageQuery)
    def get(self, request: Request, id: UUID) -> Response:
        """The newest first."""
        deliveries = deliveries_of(self.webhook(id)).prefetch_related(None)
        return newest_first(self, deliveries, DeliverySerializer)


class TestView(OwnWebhooksView):
    @Operation("Test a webhook", {202: DeliverySerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Queues a test message. If it arrives, a webhook that was switched off is on again."""
        delivery = send_test(self.webhook(id))
        headers = {"Location": self.address(f"{self.route}-deliveries", id)}
        return Response(DeliverySerializer(delivery).data, HTTPStatus.ACCEPTED, headers=headers)
