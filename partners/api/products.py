from http import HTTPStatus
from typing import Any

from rest_framework import serializers as fields
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Operation
from catalog.models import Product
from catalog.policies.services import load_policies
from catalog.products.best_offers import best_offers, competing
from catalog.selectors import product_offers, resolve_product
from partners.api.base import SellerView
from partners.offers.unpublished import is_withheld, last_known_product
from publishing.api.shapes import FACTS, ProductFacts
from publishing.records import EMPTY
from publishing.stored_records import record_named
from publishing.working import compose


class ProductSerializer(ProductFacts):
    title = fields.CharField(
        allow_null=True, help_text="Null if only others' withdrawn or suspended offers are in it."
    )
    offer_count = fields.IntegerField(help_text="Without those withdrawn or suspended.")
    your_offers = fields.ListField(child=fields.CharField())
    best_offer_is_yours = fields.BooleanField(help_text="In the best condition that is on sale.")
    your_best_offers = fields.DictField(child=fields.CharField(), help_text="By condition.")


class MergedProductSerializer(fields.Serializer[Any]):
    id = fields.CharField()
    merged_into = fields.CharField()


class ProductView(SellerView):
    topic = "Products"

    @Operation("Get a product", {200: ProductSerializer, 307: MergedProductSerializer})
    def get(self, request: Request, id: str) -> Response:
        """A merged product redirects to the surviving one."""
        if (found := self._find(id)) is None:
            raise NotFound("There is no product with this id.")
        if "merged_into" not in found:
            published = record_named(id, offers=False) or EMPTY
            return Response({name: published[name] for name in FACTS} | found)
        # Temporary, because a merge can be undone and clients remember a permanent redirect.
        return Response(
            found,
            status=HTTPStatus.TEMPORARY_REDIRECT,
            headers={"Location": self.address("api-product", found["merged_into"])},
        )

    def _find(self, public_id: str) -> dict[str, Any] | None:
        if is_withheld(public_id):
            return last_known_product(public_id, seller_id=self.seller_id)
        if (product := resolve_product(public_id)) is None:
            return None
        if product.public_id == public_id:
            return describe_product(product, seller_id=self.seller_id)
        return {"id": public_id, "merged_into": product.public_id}


def describe_product(product: Product, *, seller_id: int) -> dict[str, Any]:
    """What a product's page would tell any shopper, and which of its offers are the seller's."""
    offers = product_offers(product)
    listed = [offer for offer in competing(offers) if offer.withdrawn_at is None]
    own = [offer for offer in offers if offer.seller_id == seller_id]
    policies = load_policies()
    record = compose({product.pk: listed or own}, policies)[product.pk]
    contests = best_offers(listed, policies, record.category)
    won = [contest for contest in contests if contest.winner.seller_id == seller_id]
    return {
        "id": product.public_id,
        "title": record.title.text if record.offers else None,
        "offer_count": len(listed),
        "your_offers": [offer.external_id for offer in own],
        "best_offer_is_yours": bool(won) and won[0] is contests[0],
        "your_best_offers": {contest.condition: contest.winner.external_id for contest in won},
    }
