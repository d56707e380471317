"""What the feed's addresses take and, for the schema alone, what they answer."""

from typing import Any

from rest_framework import serializers as fields

from access.api.parsing import Query
from catalog.models import Condition
from publishing import feed
from publishing.models import ChangeType

Shape = fields.Serializer[Any]


class PageQuery(Query):
    limit = fields.IntegerField(min_value=1, max_value=feed.LONGEST_PAGE, default=200)


class SnapshotQuery(PageQuery):
    page = fields.RegexField(
        rf"^(?:{feed.PAGE.pattern})$",
        required=False,
        help_text="The `next_page` of the page before.",
        error_messages={"invalid": "Send the `next_page` of the page before, as it came."},
    )


class ChangesQuery(PageQuery):
    after = fields.RegexField(
        rf"^(?:{feed.CURSOR.pattern})$",
        help_text="The `cursor` of a snapshot, or of the page before.",
        error_messages=dict.fromkeys(
            ("required", "blank", "invalid"),
            "Send the `cursor` of a snapshot from /api/v1/catalog, or of the page before.",
        ),
    )


class PublishedOfferName(Shape):
    seller = fields.CharField()
    id = fields.CharField()


class PublishedOffer(PublishedOfferName):
    price = fields.CharField(allow_null=True, help_text="Null if missing, zero or marked as wrong.")
    currency = fields.CharField(allow_null=True)
    available = fields.BooleanField()
    condition = fields.ChoiceField(Condition.values)
    shipping_price = fields.CharField(allow_null=True)
    delivery_days = fields.IntegerField(allow_null=True)


class PublishedCategory(Shape):
    id = fields.CharField(allow_null=True, help_text="The marketplace's own.")
    path = fields.CharField()


class PublishedFamily(Shape):
    id = fields.CharField(help_text="The same for all variants of one model.")
    axes = fields.DictField(child=fields.CharField(), help_text="This variant's values, by name.")


class ProductFacts(Shape):
    id = fields.CharField()
    title = fields.CharField(allow_null=True)
    description = fields.CharField(allow_null=True)
    brand = fields.CharField(allow_null=True)
    gtins = fields.ListField(child=fields.CharField(), help_text="Trusted barcodes, in 14 digits.")
    attributes = fields.DictField(child=fields.CharField())
    category = PublishedCategory(allow_null=True)
    family = PublishedFamily(allow_null=True)


FACTS = tuple(ProductFacts().fields)


class PublishedProduct(ProductFacts):
    redirect_to = fields.CharField(allow_null=True, help_text="If set, the rest is null or empty.")
    photos = fields.ListField(child=fields.CharField(), help_text="The gallery, from `photo` on.")
    photo = fields.CharField(allow_null=True, help_text="A path to fetch with the same key.")
    best_offer = PublishedOffer(allow_null=True)
    offers = PublishedOffer(many=True)


class CatalogChange(Shape):
    number = fields.IntegerField(help_text="Rises by one.")
    type = fields.ChoiceField(ChangeType.values)
    published_at = fields.DateTimeField()
    product = fields.CharField()
    offers = PublishedOfferName(many=True, help_text="The offers concerned.")
    products = fields.ListField(
        child=fields.CharField(), help_text="Where those offers came from, or went."
    )
    record = PublishedProduct(allow_null=True, help_text="The product now. Null: delete it.")


class CatalogChanges(Shape):
    changes = CatalogChange(many=True)
    cursor = fields.CharField(help_text="Store it together with the changes, and send it next.")
    has_more = fields.BooleanField()


class CatalogSnapshot(Shape):
    products = PublishedProduct(many=True)
    cursor = fields.CharField(help_text="The same on every page. The feed goes on from it.")
    next_page = fields.CharField(allow_null=True)
