from http import HTTPStatus
from typing import Any, cast
from uuid import UUID

from django.db.models import QuerySet
from django.urls import reverse
from rest_framework import generics
from rest_framework.exceptions import APIException, NotFound, ParseError
from rest_framework.pagination import CursorPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.models import ApiKey
from catalog import limits
from catalog.models import Offer
from catalog.selectors import resolve_product
from partners.serializers import OfferSerializer, UploadSerializer, describe_product
from partners.uploads import receive_upload, uploads_of

# Room for the multipart headers around a file of the greatest size.
_ENVELOPE_BYTES = 16 * 1024


class FileTooLarge(APIException):
    status_code = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    default_detail = (
        f"A file may have at most {limits.FILE_BYTES // limits.MEGABYTE:,} MB. "
        "Compress it with gzip, or send it in parts."
    )


class LengthRequired(APIException):
    status_code = HTTPStatus.LENGTH_REQUIRED
    default_detail = "Send the file with a Content-Length header, not in chunks."


def _seller_id(request: Request) -> int:
    return cast("ApiKey", request.auth).seller_id


class UploadsView(APIView):
    parser_classes = (MultiPartParser,)

    def post(self, request: Request) -> Response:
        if "Transfer-Encoding" in request.headers:
            raise LengthRequired  # Django would take the body for empty.
        # Before the body is read, so that an oversized one never reaches the disk.
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limits.FILE_BYTES + _ENVELOPE_BYTES:
            raise FileTooLarge
        files = request.FILES.getlist("file")
        if len(files) != 1:
            raise ParseError("Send one file, as the multipart field 'file'.")
        upload = receive_upload(seller_id=_seller_id(request), file=files[0])
        return Response(
            UploadSerializer(upload).data,
            status=HTTPStatus.ACCEPTED,
            headers={"Location": reverse("api-upload", args=[upload.public_id])},
        )


class UploadView(APIView):
    def get(self, request: Request, public_id: UUID) -> Response:
        upload = uploads_of(_seller_id(request)).filter(public_id=public_id).first()
        if upload is None:
            raise NotFound("You have no upload with this id.")
        return Response(UploadSerializer(upload).data)


class OfferPages(CursorPagination):
    # By the seller's own ids: the unique index serves it, and the cursor reveals nothing.
    ordering = "external_id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1_000

    def decode_cursor(self, request: Request) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and "\0" in str(cursor.position):
            raise NotFound(self.invalid_cursor_message)
        return cursor


class OwnOffersView(generics.GenericAPIView[Offer]):
    serializer_class = OfferSerializer

    def get_queryset(self) -> QuerySet[Offer]:
        return Offer.objects.filter(seller_id=_seller_id(self.request)).select_related("product", "category", "match_state")


class OffersView(OwnOffersView, generics.ListAPIView[Offer]):
    pagination_class = OfferPages


class OfferView(OwnOffersView):
    def get(self, request: Request, external_id: str) -> Response:
        offers = self.get_queryset()
        offer = None if "\0" in external_id else offers.filter(external_id=external_id).first()
        if offer is None:
            raise NotFound("You have no offer with this id.")
        return Response(self.get_serializer(offer).data)


class ProductView(APIView):
    def get(self, request: Request, public_id: str) -> Response:
        product = resolve_product(public_id)
        if product is None:
            raise NotFound("There is no product with this id.")
        if product.public_id == public_id:
            return Response(describe_product(product, seller_id=_seller_id(request)))
        # Temporary, because a merge can be undone and clients remember a permanent redirect.
        return Response(
            {"id": public_id, "merged_into": product.public_id},
            status=HTTPStatus.TEMPORARY_REDIRECT,
            headers={"Location": reverse("api-product", args=[product.public_id])},
        )
