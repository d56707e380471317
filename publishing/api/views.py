from http import HTTPStatus
from typing import Any

from django.http import FileResponse, Http404
from rest_framework.exceptions import APIException, NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.api.base import HasStorefrontKey, StorefrontRateThrottle
from access.api.operations import JPEG, Operation
from access.api.parsing import AlwaysJSON, Query
from catalog.models import Photo
from catalog.photos.files import SIZES, photo_response
from publishing import feed
from publishing.api import shapes
from publishing.stored_records import record_named

A_YEAR = 365 * 24 * 3600


class Gone(APIException):
    status_code = HTTPStatus.GONE


class FeedView(APIView):
    topic = "Storefront"
    permission_classes = (HasStorefrontKey,)
    throttle_classes = (StorefrontRateThrottle,)
    content_negotiation_class = AlwaysJSON
    query_serializer: Query

    def query(self) -> dict[str, Any]:
        return dict(self.query_serializer.run_validation(self.request.query_params))

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(Gone(str(exc)) if isinstance(exc, feed.LostCursor) else exc)


class SnapshotView(FeedView):
    query_serializer = shapes.SnapshotQuery()

    @Operation("Read the published catalog", {200: shapes.CatalogSnapshot}, errors=[410])
    def get(self, request: Request) -> Response:
        """All pages show the catalog as it was at the first, however long the reading takes."""
        query = self.query()
        return Response(feed.snapshot(query.get("page"), limit=query["limit"])._asdict())


class ProductView(FeedView):
    @Operation("Read a published product", {200: shapes.PublishedProduct})
    def get(self, request: Request, id: str) -> Response:
        """As the feed last gave it. A merged id has `redirect_to`."""
        if (record := record_named(id)) is None:
            raise NotFound("No product is published under this id.")
        return Response(record)


class ChangesView(FeedView):
    query_serializer = shapes.ChangesQuery()

    @Operation("Read changes", {200: shapes.CatalogChanges}, errors=[410])
    def get(self, request: Request) -> Response:
        """Apply a page as a whole. It runs past `limit` rather than cut a merge or split in two."""
        query = self.query()
        return Response(feed.changes_after(query["after"], limit=query["limit"])._asdict())


class PhotoView(FeedView):
    @Operation("Fetch a photo", {200: JPEG})
    def get(self, request: Request, photo: str, size: str) -> FileResponse:
        """`size` is large, up to 640 pixels a side, or small, up to 160."""
        missing = NotFound("There is no such photo. The sizes are large and small.")
        is_name = photo.isascii() and photo.isalnum()
        if size not in SIZES or not is_name or not Photo.objects.filter(sha256=photo).exists():
            raise missing
        try:
            return photo_response(photo, size, max_age=A_YEAR)
        except Http404:
            raise missing from None
