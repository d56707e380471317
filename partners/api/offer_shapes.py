"""An offer as its own seller sees it, and the report on those that were sent."""

from decimal import Decimal
from typing import Any

from django.utils import translation
from rest_framework import serializers as fields

from catalog.models import Offer
from catalog.photos.addresses import photo_addresses
from catalog.photos.selectors import photo_status
from catalog.text import tidy_amount
from common.messages import code_of
from feeds.models import Upload
from feeds.uploads.reports import report_of
from matcher.review.missing import Missing
from partners.offers.standing import DETAILS, Basis, standings

Shape = fields.Serializer[Any]
LISTED, WITHDRAWN = "listed", "withdrawn"


class AmountField(fields.CharField):
    """Money as text, so that no client rounds it."""

    def to_representation(self, value: Any) -> str:
        return str(tidy_amount(Decimal(value)))


class CodeField(fields.CharField):
    """The code of the message that is its source. It does not change when the wording does."""

    def __init__(self, source: str, **options: Any) -> None:
        super().__init__(source=source, help_text="Names the problem, for programs.", **options)

    def to_representation(self, value: Any) -> str:
        return code_of(value)


class FurtherPhotosField(fields.ListField):
    child = fields.CharField()

    def get_attribute(self, instance: Offer) -> list[str]:
        main = instance.image_link, instance.sent.get("image_link")
        return [each for each in photo_addresses(instance.sent) if each not in main]


class OfferValuesSerializer(Shape):
    """What its seller can change, cleaned."""

    id = fields.CharField(source="external_id")
    title = fields.CharField()
    description = fields.CharField()
    brand = fields.CharField()
    gtin = fields.CharField()
    mpn = fields.CharField()
    price = AmountField(allow_null=True)
    currency = fields.CharField()
    product_type = fields.CharField()
    image_link = fields.CharField()
    additional_image_link = FurtherPhotosField()
    available = fields.BooleanField()
    condition = fields.CharField()
    shipping_price = AmountField(allow_null=True)
    delivery_days = fields.IntegerField(allow_null=True)
    item_group_id = fields.CharField()
    product_kind = fields.CharField()
    for_product = fields.CharField(help_text="The id of the product that you say it is.")
    tags = fields.ListField(child=fields.CharField())
    attributes = fields.DictField(child=fields.CharField())


class MatchSerializer(Shape):
    basis = fields.ChoiceField([basis.value for basis in Basis])
    other_offers = fields.IntegerField(help_text="How many others are listed in its product.")
    reasons = fields.ListField(child=fields.CharField())


class FilingSerializer(Shape):
    path = fields.CharField(source="category", allow_null=True)
    reason = fields.CharField(source="category_reason")


class FlagSerializer(Shape):
    kind = fields.ChoiceField(["category", "photo", "price", DETAILS])
    reason = fields.CharField()
    confirmed = fields.BooleanField(help_text="Whether a curator has agreed.")
    suggested_category = fields.CharField(allow_null=True)
    missing = fields.ListField(
        child=fields.ChoiceField([name.lower() for name in Missing.names]),
        help_text="What to add, for the kind `details`.",
    )


class PhotoSerializer(Shape):
    status = fields.ChoiceField(["none", "pending", "stored", "failed"])
    note = fields.CharField()
    code = CodeField("note")


class OutcomeSerializer(Shape):
    """What became of it."""

    status = fields.ChoiceField([LISTED, WITHDRAWN])
    product = fields.CharField(
        allow_null=True, help_text="The product that it is in now. Null if none is published."
    )
    product_title = fields.CharField(allow_null=True)
    matching = fields.ChoiceField(["pending", "done"])
    match = MatchSerializer()
    category = FilingSerializer()
    flags = FlagSerializer(many=True)
    photo = PhotoSerializer()
    sent = fields.DictField(child=fields.CharField(), help_text="Your text, before cleaning.")
    updated_at = fields.DateTimeField()


def describe_offers(offers: list[Offer], language: str = "en") -> list[dict[str, Any]]:
    with translation.override(language):
        found = standings(offers)
    values, outcome = OfferValuesSerializer(), OutcomeSerializer()

    def outcome_of(offer: Offer) -> dict[str, Any]:
        standing = found[offer.pk]
        return {
            "status": WITHDRAWN if offer.withdrawn_at else LISTED,
            "product": standing.product,
            "product_title": standing.product_title,
            "matching": "done" if standing.matched else "pending",
            "match": standing,
            "category": standing,
            "flags": standing.flags,
            "photo": {"status": photo_status(offer), "note": offer.photo_note},
            "sent": offer.sent,
            "updated_at": offer.updated_at,
        }

    return [
        values.to_representation(offer) | outcome.to_representation(outcome_of(offer))
        for offer in offers
    ]


class OfferSerializer(OfferValuesSerializer, OutcomeSerializer):
    """An offer's cleaned values, and what became of it."""


class StoredOfferSerializer(OfferSerializer):
    """The offer as it was stored."""

    warnings = fields.ListField(child=fields.CharField(), help_text="What was mended or left out.")


class ReportEntrySerializer(Shape):
    row = fields.IntegerField(help_text="The file's row, or the place in the batch, from 1.")
    id = fields.CharField(allow_null=True)
    reason = fields.CharField()
    code = CodeField("reason")
    column = fields.CharField(required=False, help_text="Your heading for the column at fault.")
    sheet = fields.CharField(required=False, help_text="Where several sheets were read.")


class BatchReportSerializer(Shape):
    created = fields.IntegerField()
    updated = fields.IntegerField()
    unchanged = fields.IntegerField()
    rejected = ReportEntrySerializer(many=True)
    warnings = ReportEntrySerializer(many=True)


class JoiningSerializer(Shape):
    id = fields.CharField()
    product = fields.CharField()
    product_title = fields.CharField()
    probability = fields.FloatField()


class DifferenceSerializer(Shape):
    changed = fields.IntegerField(help_text="How many offers.")
    removed = fields.IntegerField(help_text="How many of them lose the value.")


class UploadReportSerializer(BatchReportSerializer):
    changes = fields.DictField(child=DifferenceSerializer(), default=dict, help_text="By column.")
    hold = fields.CharField(default="", help_text="Why it needs confirming, or a dry run would.")
    looked_up = fields.IntegerField(default=0, help_text="How many new offers a dry run looked up.")
    joining = JoiningSerializer(
        many=True, default=list, help_text="Those of them that look like a published product."
    )
    withdrawn = fields.IntegerField(default=0)
    withdrawn_examples = fields.ListField(child=fields.CharField(), default=list)
    rejected_count = fields.IntegerField()
    warning_count = fields.IntegerField()

    def get_attribute(self, instance: Upload) -> dict[str, Any] | None:
        return report_of(instance)
