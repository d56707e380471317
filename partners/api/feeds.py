from http import HTTPStatus
from uuid import UUID

from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from access.api.parsing import Query
from feeds.models import Upload
from feeds.scheduled.services import LONGEST_INTERVAL, add_feed, feeds_of, fetch_now
from partners.api.base import SellerView, one_of
from partners.api.offer_shapes import CodeField, Shape
from partners.api.paging import PageQuery, newest_first, page_of
from partners.api.strict import Text


class FeedSerializer(Shape):
    id = fields.UUIDField(source="public_id")
    url = fields.CharField(source="shown_url", help_text="Without its name and password.")
    mode = fields.ChoiceField(Upload.Mode.values)
    every_hours = fields.IntegerField()
    fetched_at = fields.DateTimeField(allow_null=True)
    changed_at = fields.DateTimeField(allow_null=True, help_text="When a new file last came.")
    due_at = fields.DateTimeField()
    warning = fields.CharField(help_text="Empty while all is well.")
    warning_code = CodeField("warning")


class NewFeedSerializer(Query):
    """An address at which you keep your file."""

    url = Text(help_text="It may hold a name and password, as in https://NAME:PASSWORD@host/.")
    mode = fields.ChoiceField(Upload.Mode.values, default=Upload.Mode.MERGE.value)
    every_hours = fields.IntegerField(default=24, min_value=1, max_value=LONGEST_INTERVAL)


class OwnFeedsView(SellerView):
    topic = "Uploads"


class FeedsView(OwnFeedsView):
    @Operation("List feeds", {200: page_of(FeedSerializer)}, query=PageQuery, errors=[404])
    def get(self, request: Request) -> Response:
        return newest_first(self, feeds_of(self.seller_id), FeedSerializer)

    @Operation(
        "Add a feed",
        {201: FeedSerializer},
        body=NewFeedSerializer,
        example={"url": "https://shop.example/feed.xml", "mode": "replace", "every_hours": 6},
    )
    def post(self, request: Request) -> Response:
        """It is fetched now and on its schedule. Each new version becomes an upload."""
        feed = add_feed(seller_id=self.seller_id, **self.body())
        headers = {"Location": self.address("api-feed", feed.public_id)}
        return Response(FeedSerializer(feed).data, HTTPStatus.CREATED, headers=headers)


class FeedView(OwnFeedsView):
    @Operation("Get a feed", {200: FeedSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        return Response(FeedSerializer(one_of(feeds_of(self.seller_id), id)).data)

    @Operation("Delete a feed", {204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Its offers stay."""
        one_of(feeds_of(self.seller_id), id).delete()
        return Response(status=HTTPStatus.NO_CONTENT)


class FetchView(OwnFeedsView):
    @Operation("Fetch a feed now", {202: FeedSerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """The file is imported even if it has not changed."""
        feed = fetch_now(one_of(feeds_of(self.seller_id), id))
        headers = {"Location": self.address("api-feed", id)}
        return Response(FeedSerializer(feed).data, HTTPStatus.ACCEPTED, headers=headers)
