from decimal import Decimal
from typing import Any

from rest_framework import serializers

from catalog.best_offers import best_offers
from catalog.models import Offer, Product
from catalog.photos.selectors import photo_status
from catalog.policies import load_policies
from catalog.selectors import product_offers
from catalog.values.prices import tidy_amount
from matcher.work import is_matched
from partners.models import Upload


class AmountField(serializers.ReadOnlyField):
    """Money as text, so that no client rounds it."""

    def to_representation(self, value: Decimal) -> str:
        return str(tidy_amount(value))


class UploadSerializer(serializers.ModelSerializer[Upload]):
    id = serializers.UUIDField(source="public_id")

    class Meta:
        model = Upload
        fields = ("id", "file_name", "status", "created_at", "finished_at", "error", "report")


class OfferSerializer(serializers.ModelSerializer[Offer]):
    """An offer as its own seller sees it."""

    id = serializers.CharField(source="external_id")
    product = serializers.CharField(source="product.public_id")
    matching = serializers.SerializerMethodField()
    photo = serializers.SerializerMethodField()
    price = AmountField()
    shipping_price = AmountField()

    class Meta:
        model = Offer
        fields = (
            *("id", "product", "matching", "title", "description", "brand", "gtin", "mpn"),
            *("price", "currency", "product_type", "image_link", "available", "condition"),
            *("shipping_price", "delivery_days", "item_group_id", "product_kind", "tags"),
            *("attributes", "photo", "updated_at"),
        )

    def get_photo(self, offer: Offer) -> dict[str, str]:
        return {"status": photo_status(offer), "note": offer.photo_note}

    def get_matching(self, offer: Offer) -> str:
        return "done" if is_matched(offer) else "pending"


def describe_product(product: Product, *, seller_id: int) -> dict[str, Any]:
    """What a product's page would tell any shopper, and which of its offers are the seller's."""
    offers = product_offers(product)
    contests = best_offers(offers, load_policies())
    won = [contest for contest in contests if contest.winner.seller_id == seller_id]
    return {
        "id": product.public_id,
        "title": offers[0].title,
        "offer_count": len(offers),
        "your_offers": [offer.external_id for offer in offers if offer.seller_id == seller_id],
        "best_offer_is_yours": bool(won) and won[0] is contests[0],
        "your_best_offers": {contest.condition: contest.winner.external_id for contest in won},
    }
