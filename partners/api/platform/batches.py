"""JSON batches, in which each entry names its seller. They apply at once."""

from typing import Any

from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from feeds.batches import put_groups, put_offers
from feeds.importing.withdrawals import withdraw_named_offers
from partners.api import limits
from partners.api.base import PlatformView
from partners.api.offer_input import with_our_names
from partners.api.offer_shapes import BatchReportSerializer, Shape
from partners.api.offers import Batch, DryRunQuery, SentOfferSerializer
from partners.api.strict import Identifier

_BELL = {"seller": "acme", "id": "A-1"}


class SellersOfferSerializer(SentOfferSerializer):
    """An offer's seller and fields, as in a JSON feed. Any other key is an attribute."""

    def get_fields(self) -> dict[str, Any]:
        return {"seller": fields.JSONField(required=False), **super().get_fields()}


class SellersOffersSerializer(Shape):
    offers = Batch(child=SellersOfferSerializer(), max_length=limits.BATCH)


class OfferNameSerializer(Shape):
    seller = Identifier()
    id = Identifier()


class OfferNamesSerializer(Shape):
    offers = Batch(child=OfferNameSerializer(), max_length=limits.BATCH)


class SellersWithdrawalReportSerializer(Shape):
    withdrawn = fields.IntegerField(help_text="Counts those that already were.")
    unknown = OfferNameSerializer(many=True)


class MembershipSerializer(OfferNameSerializer):
    product = Identifier(help_text="The marketplace's own id, which is kept as it is.")


class MembershipsSerializer(Shape):
    groups = Batch(child=MembershipSerializer(), max_length=limits.BATCH)


class OffersView(PlatformView):
    @Operation(
        "Put offers",
        {200: BatchReportSerializer},
        query=DryRunQuery,
        body=SellersOffersSerializer,
        example={"offers": [_BELL | {"title": "Brass Bicycle Bell", "price": "12.90"}]},
    )
    def put(self, request: Request) -> Response:
        """Creates or replaces each, and creates its seller if need be.

        A faulty one is listed in `rejected`; the rest are stored.
        """
        return self._store(partial=False)

    @Operation(
        "Change offers",
        {200: BatchReportSerializer},
        query=DryRunQuery,
        body=SellersOffersSerializer,
        example={"offers": [_BELL | {"price": "11.90", "available": True}]},
    )
    def patch(self, request: Request) -> Response:
        """For prices and stock: only the fields sent change."""
        return self._store(partial=True)

    def _store(self, *, partial: bool) -> Response:
        objects = [with_our_names(dict(each)) for each in self.body()["offers"]]
        report = put_offers(seller_id=None, objects=objects, partial=partial, **self.query)
        return Response(BatchReportSerializer(report.as_dict()).data)


class WithdrawalsView(PlatformView):
    @Operation(
        "Withdraw offers",
        {200: SellersWithdrawalReportSerializer},
        body=OfferNamesSerializer,
        example={"offers": [_BELL]},
    )
    def post(self, request: Request) -> Response:
        names = list(dict.fromkeys((each["seller"], each["id"]) for each in self.body()["offers"]))
        unknown = withdraw_named_offers(names)
        return Response(
            {
                "withdrawn": len(names) - len(unknown),
                "unknown": [{"seller": seller, "id": name} for seller, name in unknown],
            }
        )


class GroupsView(PlatformView):
    @Operation(
        "Put groups",
        {200: BatchReportSerializer},
        query=DryRunQuery,
        body=MembershipsSerializer,
        example={"groups": [_BELL | {"product": "SKU-77"}]},
    )
    def put(self, request: Request) -> Response:
        """Puts each offer in the product named. Offers that the batch lacks stay as they are."""
        report = put_groups(entries=self.body()["groups"], **self.query)
        return Response(BatchReportSerializer(report.as_dict()).data)
