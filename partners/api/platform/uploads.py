from typing import Any
from uuid import UUID

from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from feeds.models import Upload
from partners.api import uploads
from partners.api.base import PlatformView
from partners.api.paging import PageQuery, page_of


class PlatformUploadSerializer(uploads.UploadSerializer):
    kind = fields.ChoiceField(Upload.Kind.values)


class NewPlatformUploadSerializer(uploads.NewUploadSerializer):
    """A file with a `seller` column: offers in any of the feed formats, or groups."""

    kind = fields.ChoiceField(
        Upload.Kind.values,
        default=Upload.Kind.OFFERS.value,
        help_text="A file of `groups` has the columns seller, id and product, and no mode.",
    )


class OfThePlatform(PlatformView):
    shape: Any = PlatformUploadSerializer
    upload_route = "api-platform-upload"


class UploadsView(OfThePlatform, uploads.UploadsView):
    @Operation(
        "List uploads", {200: page_of(PlatformUploadSerializer)}, query=PageQuery, errors=[404]
    )
    def get(self, request: Request) -> Response:
        """The platform's own, the newest first."""
        return super().get(request)

    @Operation("Upload a file", {202: PlatformUploadSerializer}, body=NewPlatformUploadSerializer)
    def post(self, request: Request) -> Response:
        """A worker imports it. Ask at `Location` until it is neither waiting nor importing."""
        return super().post(request)


class UploadView(OfThePlatform, uploads.UploadView):
    @Operation("Get an upload", {200: PlatformUploadSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        return super().get(request, id)


class PreviewView(OfThePlatform, uploads.PreviewView):
    pass


class ReportView(OfThePlatform, uploads.ReportView):
    pass


class ConfirmView(OfThePlatform, uploads.ConfirmView):
    @Operation("Confirm an upload", {202: PlatformUploadSerializer}, errors=[409])
    def post(self, request: Request, id: UUID) -> Response:
        """Imports a checked file, or lets a held one withdraw what it would."""
        return super().post(request, id)


class CancelView(OfThePlatform, uploads.CancelView):
    @Operation("Cancel an upload", {200: PlatformUploadSerializer}, errors=[409])
    def post(self, request: Request, id: UUID) -> Response:
        """One that is waiting, checked or held."""
        return super().post(request, id)
