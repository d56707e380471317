from typing import Any

from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from feeds.uploads.mappings import load_mapping, save_mapping
from partners.api.base import SellerView
from partners.api.strict import Text


class MappingSerializer(fields.Serializer[Any]):
    columns = fields.DictField(
        child=Text(), help_text="For each heading of yours, the column that it means."
    )


class MappingView(SellerView):
    topic = "Uploads"

    @Operation("Get the column mapping", {200: MappingSerializer})
    def get(self, request: Request) -> Response:
        return Response({"columns": load_mapping(self.seller_id)})

    @Operation(
        "Save the column mapping",
        {200: MappingSerializer},
        body=MappingSerializer,
        example={"columns": {"Art.-Nr.": "id", "Bezeichnung": "title"}},
    )
    def put(self, request: Request) -> Response:
        """Replaces the present one, and holds for every file from now on."""
        saved = save_mapping(seller_id=self.seller_id, mapping=self.body()["columns"])
        return Response({"columns": saved})
