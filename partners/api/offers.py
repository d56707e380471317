from functools import partial
from http import HTTPStatus
from typing import Any

from django.conf import settings
from rest_framework import serializers as fields
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from access.api.parsing import Query, TooLarge
from catalog.models import Offer
from catalog.text import quoted
from common.errors import Refused
from feeds.importing.withdrawals import withdraw_offers
from partners.api import limits
from partners.api.base import SellerView
from partners.api.offer_input import store_offers
from partners.api.offer_shapes import (
    LISTED,
    WITHDRAWN,
    BatchReportSerializer,
    OfferSerializer,
    OfferValuesSerializer,
    Shape,
    StoredOfferSerializer,
    describe_offers,
)
from partners.api.paging import PageQuery, Pages, page_of
from partners.api.strict import Text, TrueOrFalse
from partners.offers.standing import with_flags

_BELL = {
    "title": "Brass Bicycle Bell",
    "price": "12.90",
    "currency": "EUR",
    "product_type": "Cycling > Bells",
    "attributes": {"colour": "gold"},
}
_RESTOCK = {"price": "11.90", "available": True}


class LanguageQuery(Query):
    language = fields.ChoiceField(
        [code for code, _ in settings.LANGUAGES], default="en", help_text="Of the reasons."
    )


class OffersQuery(PageQuery, LanguageQuery):
    status = fields.ChoiceField([LISTED, WITHDRAWN], required=False)
    flagged = TrueOrFalse(allow_null=True, default=None)
    id = fields.ListField(child=Text(), required=False, max_length=100, help_text="Only these.")


class DryRunQuery(Query):
    dry_run = TrueOrFalse(default=False, help_text="Report, and store nothing.")


class SentOfferSerializer(Shape):
    """An offer's fields, as read or as in a JSON feed. Any other key is an attribute."""

    def get_fields(self) -> dict[str, Any]:
        # Without types: a price may be text, a number or an object, as in a feed.
        names = OfferValuesSerializer().get_fields()
        return {name: fields.JSONField(required=False) for name in names}

    def to_internal_value(self, data: Any) -> Any:
        return data if isinstance(data, dict) else super().to_internal_value(data)


class Batch(fields.ListField):
    def run_child_validation(self, data: Any) -> Any:
        if len(data) > limits.BATCH:
            raise TooLarge(f"A batch may have at most {limits.BATCH:,} offers. Upload a file.")
        return super().run_child_validation(data)


class OfferBatchSerializer(Shape):
    offers = Batch(child=SentOfferSerializer(), max_length=limits.BATCH)


class WithdrawalSerializer(Shape):
    ids = Batch(child=Text(), max_length=limits.BATCH)


class WithdrawalReportSerializer(Shape):
    withdrawn = fields.IntegerField(help_text="Counts those that already were.")
    unknown = fields.ListField(child=fields.CharField())


class InOrderOfId(Pages):
    ordering = "external_id"  # the unique index serves it

    def is_position(self, text: str) -> bool:
        return "\0" not in text


class OwnOffersView(SellerView):
    topic = "Offers"


class OffersView(OwnOffersView):
    @Operation("List offers", {200: page_of(OfferSerializer)}, query=OffersQuery, errors=[404])
    def get(self, request: Request) -> Response:
        """In order of id."""
        offers = Offer.objects.filter(seller_id=self.seller_id)
        if status := self.query.get("status"):
            offers = offers.filter(withdrawn_at__isnull=status == LISTED)
        if self.query["flagged"] is not None:
            offers = with_flags(offers, wanted=self.query["flagged"])
        if names := self.query.get("id"):
            offers = offers.filter(external_id__in=names)
        return InOrderOfId().answer(
            self, offers, partial(describe_offers, language=self.query["language"])
        )

    @Operation(
        "Put offers",
        {200: BatchReportSerializer},
        query=DryRunQuery,
        body=OfferBatchSerializer,
        example={"offers": [{"id": "A-1", **_BELL}]},
    )
    def put(self, request: Request) -> Response:
        """Creates or replaces each. A faulty one is listed in `rejected`; the rest are stored."""
        return self._store(partial=False)

    @Operation(
        "Change offers",
        {200: BatchReportSerializer},
        query=DryRunQuery,
        body=OfferBatchSerializer,
        example={"offers": [{"id": "A-1", **_RESTOCK}]},
    )
    def patch(self, request: Request) -> Response:
        """Only the fields sent change."""
        return self._store(partial=True)

    def _store(self, *, partial: bool) -> Response:
        report = store_offers(
            seller_id=self.seller_id, sent=self.body()["offers"], partial=partial, **self.query
        )
        return Response(BatchReportSerializer(report.as_dict()).data)


class OfferView(OwnOffersView):
    @Operation("Get an offer", {200: OfferSerializer}, query=LanguageQuery)
    def get(self, request: Request, id: str) -> Response:
        """With its product, its flags and the reasons."""
        offer = find_offer(self.seller_id, id)
        return Response(describe_offers([offer], self.query["language"])[0])

    @Operation(
        "Put an offer",
        {200: StoredOfferSerializer, 201: StoredOfferSerializer},
        body=SentOfferSerializer,
        example=_BELL,
    )
    def put(self, request: Request, id: str) -> Response:
        """Creates or replaces it. A withdrawn offer is listed again."""
        return self._store(id, partial=False)

    @Operation(
        "Change an offer", {200: StoredOfferSerializer}, body=SentOfferSerializer, example=_RESTOCK
    )
    def patch(self, request: Request, id: str) -> Response:
        """Only the fields sent change."""
        find_offer(self.seller_id, id)
        return self._store(id, partial=True)

    @Operation("Withdraw an offer", {204: None})
    def delete(self, request: Request, id: str) -> Response:
        """It goes off sale. It can still be read, and put again."""
        withdraw_offers(seller_id=self.seller_id, ids=[find_offer(self.seller_id, id).external_id])
        return Response(status=HTTPStatus.NO_CONTENT)

    def _store(self, name: str, *, partial: bool) -> Response:
        sent = self.body()
        if name != name.strip():
            raise Refused("An id cannot begin or end with a space.")
        if sent.get("id") is not None and str(sent["id"]) != name:
            raise Refused(f"The body names another offer than the address, {quoted(name)}.")
        report = store_offers(seller_id=self.seller_id, sent=[sent | {"id": name}], partial=partial)
        if report.rejected:
            raise Refused(report.rejected[0]["reason"])
        [offer] = describe_offers([find_offer(self.seller_id, name)])
        offer["warnings"] = [warning["reason"] for warning in report.warnings]
        if not report.created:
            return Response(offer)
        address = self.address("api-offer", name)
        return Response(offer, HTTPStatus.CREATED, headers={"Location": address})


class WithdrawalsView(OwnOffersView):
    @Operation(
        "Withdraw offers",
        {200: WithdrawalReportSerializer},
        body=WithdrawalSerializer,
        example={"ids": ["A-1", "A-2"]},
    )
    def post(self, request: Request) -> Response:
        names = list(dict.fromkeys(self.body()["ids"]))
        unknown = withdraw_offers(seller_id=self.seller_id, ids=names)
        return Response({"withdrawn": len(names) - len(unknown), "unknown": unknown})


def find_offer(seller_id: int, name: str) -> Offer:
    named = Offer.objects.filter(seller_id=seller_id, external_id=name)
    if "\0" in name or (offer := named.first()) is None:
        raise NotFound("You have no offer with this id.")
    return offer
