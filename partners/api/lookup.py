from typing import Any

from django.utils import translation
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from catalog import limits
from partners.api.base import SellerView
from partners.api.offer_input import with_our_names
from partners.api.offer_shapes import Shape
from partners.api.offers import LanguageQuery, SentOfferSerializer
from partners.api.strict import Text
from publishing.api.shapes import FACTS, ProductFacts, PublishedCategory


class LookupQuery(LanguageQuery):
    title = Text(required=False, max_length=limits.TITLE_LENGTH)
    gtin = Text(required=False, max_length=limits.NAME_LENGTH, help_text="A barcode or ISBN.")


class LikelyProduct(ProductFacts):
    offer_count = fields.IntegerField()
    probability = fields.FloatField(help_text="That the offer is this product.")
    reasons = fields.ListField(child=fields.CharField())


class LookupResult(Shape):
    products = LikelyProduct(many=True, help_text="At most five, the likeliest first.")
    category = PublishedCategory(allow_null=True, help_text="Where the offer would belong.")


class LookupView(SellerView):
    topic = "Products"
    needs_a_seller = False
    stores_nothing = True

    @Operation("Look up a title or barcode", {200: LookupResult}, query=LookupQuery)
    def get(self, request: Request) -> Response:
        """Among the published products. Give either, or both."""
        return self._answer({name: self.query.get(name) for name in ("title", "gtin")}, None)

    @Operation(
        "Look up an offer",
        {200: LookupResult},
        query=LanguageQuery,
        body=SentOfferSerializer,
        example={"title": "Brass Bicycle Bell", "brand": "Ringo", "price": "12.90"},
    )
    def post(self, request: Request) -> Response:
        """A whole offer gives surer results. It needs no id, and nothing is stored."""
        return self._answer(with_our_names(dict(self.body())), self.seller_name())

    def _answer(self, offer: dict[str, Any], seller: str | None) -> Response:
        from matcher.lookup.requests import DECIMALS, look_up_one
        from matcher.review.presentation import worded

        found = look_up_one(offer, seller=seller)
        with translation.override(self.query["language"]):
            products = [
                {name: match.record[name] for name in FACTS}
                | {
                    "offer_count": match.offer_count,
                    "probability": round(match.probability, DECIMALS),
                    "reasons": [*map(worded, match.reasons)],
                }
                for match in found.matches
            ]
        return Response({"products": products, "category": found.category})
