"""The shapes of the storefront's API, for its schema alone: no request passes through them."""

from typing import Any

from rest_framework import serializers as fields

from recall.api import limits
from recall.core.scoring.reasons import Kind

Shape = fields.Serializer[Any]


class EventBatch(Shape):
    events = fields.ListField(
        child=fields.JSONField(
            help_text="An object with `user`, `event` (view, click, cart or purchase), "
            "`timestamp`, and either `product` or `seller` and `id`.",
        ),
        max_length=limits.EVENTS,
    )


class RejectedEvent(Shape):
    index = fields.IntegerField(help_text="Its place in the batch, from 0.")
    reason = fields.CharField()


class EventReport(Shape):
    created = fields.IntegerField()
    unchanged = fields.IntegerField()
    rejected = RejectedEvent(many=True)


class Why(Shape):
    kind = fields.ChoiceField([kind.value for kind in Kind])
    text = fields.CharField(help_text="Plain text that quotes sellers' titles.")
    source_tag = fields.CharField(allow_null=True)
    tag = fields.CharField(allow_null=True)
    source_product = fields.CharField(allow_null=True)
    source_action = fields.CharField(allow_null=True)


class Ranked(Shape):
    score = fields.FloatField(help_text="Compares only within its list.")
    why = Why()


class RankedProduct(Ranked):
    product = fields.CharField()
    title = fields.CharField()
    seller = fields.CharField(help_text="With `id`, names one of its available offers.")
    id = fields.CharField()


class RankedUser(Ranked):
    user = fields.CharField()


class RankedTag(Ranked):
    tag = fields.CharField()


class FoundProducts(Shape):
    results = RankedProduct(many=True)


class Recommendations(FoundProducts):
    unknown = fields.ListField(
        child=fields.CharField(), required=False, help_text="The `viewed` that name no product."
    )


class SimilarProducts(FoundProducts):
    product = fields.CharField(help_text="The surviving id of the product asked about.")


class SimilarUsers(Shape):
    results = RankedUser(many=True)


class RelatedTags(Shape):
    tag = fields.CharField(help_text="Its curated name.")
    synonyms = fields.ListField(child=fields.CharField())
    results = RankedTag(many=True)
