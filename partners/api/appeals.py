from http import HTTPStatus
from typing import Any
from uuid import UUID

from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from access.api.parsing import Query
from partners.api.base import SellerView, one_of, refusal_as_conflict
from partners.api.offers import find_offer
from partners.api.paging import PageQuery, newest_first, page_of
from partners.api.strict import Text
from partners.appeals.filing import NOTE_LENGTH, appeals_of, file_appeal, withdraw_appeal
from partners.models import Appeal


class AppealSerializer(fields.Serializer[Any]):
    id = fields.UUIDField(source="public_id")
    offer = fields.CharField(source="offer.external_id")
    kind = fields.ChoiceField(Appeal.Kind.values)
    note = fields.CharField()
    product = fields.CharField(source="product.public_id", allow_null=True)
    category = fields.CharField(source="category.path", allow_null=True)
    status = fields.ChoiceField(Appeal.Status.values)
    outcome = fields.CharField(help_text="What came of it, in words.")
    created_at = fields.DateTimeField()
    decided_at = fields.DateTimeField(allow_null=True)

    def to_representation(self, instance: Appeal) -> dict[str, Any]:
        return super().to_representation(instance.as_told())


class NewAppealSerializer(Query):
    """A dispute of an offer's product or category."""

    offer = Text(help_text="Your id of the offer.")
    kind = fields.ChoiceField(Appeal.Kind.values)
    note = Text(max_length=NOTE_LENGTH, help_text="For the curator.")
    product = Text(required=False, allow_null=True, help_text="The product that it belongs in.")
    category = Text(required=False, allow_null=True, help_text="The path that it belongs under.")


class AppealsQuery(PageQuery):
    status = fields.ChoiceField(Appeal.Status.values, required=False)


class AppealsView(SellerView):
    topic = "Appeals"

    @Operation("List appeals", {200: page_of(AppealSerializer)}, query=AppealsQuery, errors=[404])
    def get(self, request: Request) -> Response:
        """The newest first."""
        appeals = appeals_of(self.seller_id)
        if status := self.query.get("status"):
            told = appeals.filter(status=status, is_withheld=False)
            is_open = status == Appeal.Status.OPEN
            appeals = told | appeals.filter(is_withheld=True) if is_open else told
        return newest_first(self, appeals, AppealSerializer)

    @Operation(
        "File an appeal",
        {201: AppealSerializer},
        body=NewAppealSerializer,
        example={"offer": "A-1", "kind": "match", "note": "Ours is the 64 GB model."},
        errors=[404],
    )
    def post(self, request: Request) -> Response:
        """It enters the curators' queue with your note."""
        body = self.body()
        appeal = file_appeal(offer=find_offer(self.seller_id, body.pop("offer")), **body)
        headers = {"Location": self.address("api-appeal", appeal.public_id)}
        return Response(AppealSerializer(appeal).data, HTTPStatus.CREATED, headers=headers)


class AppealView(SellerView):
    topic = "Appeals"

    @Operation("Get an appeal", {200: AppealSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        return Response(AppealSerializer(one_of(appeals_of(self.seller_id), id)).data)


class WithdrawView(SellerView):
    topic = "Appeals"

    @Operation("Withdraw an appeal", {200: AppealSerializer}, errors=[409])
    def post(self, request: Request, id: UUID) -> Response:
        """One that has not been decided."""
        with refusal_as_conflict():
            appeal = withdraw_appeal(one_of(appeals_of(self.seller_id), id))
        return Response(AppealSerializer(appeal).data)
