"""What a storefront may send."""

from typing import Any

from django.conf import settings
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from access.api.parsing import Query, TooLarge
from catalog.limits import CATEGORY_PATH_LENGTH, NAME_LENGTH
from catalog.models import Category
from catalog.text import quoted
from recall.api import limits, selectors

Values = dict[str, Any]


def _name(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=NAME_LENGTH, **options)


class LanguageField(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        """Browsers write `pt-BR`, and locales `pt_BR`."""
        return super().to_internal_value(str(data).lower().replace("_", "-"))


class ListQuery(Query):
    limit = serializers.IntegerField(min_value=1, max_value=limits.RESULTS, default=10)
    category = serializers.CharField(max_length=CATEGORY_PATH_LENGTH, default=None)
    language = LanguageField(
        [code for code, _ in settings.LANGUAGES], default="en", help_text="Of the reasons."
    )

    def validate_category(self, path: str | None) -> Category | None:
        if path is None:
            return None
        if category := selectors.category_at(path):
            return category
        raise ValidationError(f"There is no {quoted(path, 200)}. Give its whole path, as A > B.")


class NamesProduct(serializers.Serializer[Any]):
    product = _name(required=False, allow_null=True)
    seller = _name(required=False, allow_null=True)
    id = _name(required=False, allow_null=True)

    def validate(self, attrs: Values) -> Values:
        given = {name for name in ("product", "seller", "id") if attrs.get(name)}
        if given not in ({"product"}, {"seller", "id"}):
            raise ValidationError("Give either product, or seller and id.")
        return attrs


class RecommendationsQuery(ListQuery):
    user = _name(required=False)
    viewed = serializers.ListField(child=_name(), max_length=limits.VIEWED, required=False)
    method = serializers.ChoiceField(["blend", "network"], default="blend")

    def validate(self, attrs: Values) -> Values:
        if "user" in attrs and attrs.get("viewed"):
            raise ValidationError("Give user or viewed, not both. Post a user's views as events.")
        return attrs


class SimilarProductsQuery(ListQuery, NamesProduct):
    pass


class SimilarUsersQuery(ListQuery):
    user = _name()


class RelatedTagsQuery(ListQuery):
    tag = _name()


class SearchQuery(ListQuery):
    q = serializers.CharField(max_length=limits.QUERY_LENGTH)


class UserQuery(Query):
    user = _name()


class EventSerializer(NamesProduct):
    user = _name()
    event = serializers.CharField(help_text="view, click, cart or purchase.")
    # Required, because it is what tells a repeated event from a second one.
    timestamp = serializers.CharField(help_text="ISO 8601, or Unix seconds or milliseconds.")


class EventList(serializers.ListField):
    """A faulty event's place holds its error, so that the others can be stored."""

    child = EventSerializer()

    def run_child_validation(self, data: Any) -> list[Values | ValidationError]:
        if len(data) > limits.EVENTS:
            raise TooLarge(f"A batch may have at most {limits.EVENTS:,} events. Send it in parts.")
        checked: list[Values | ValidationError] = []
        for event in data:
            try:
                checked.append(self.child.run_validation(event))
            except ValidationError as error:
                checked.append(error)
        return checked


class BatchSerializer(serializers.Serializer[Any]):
    events = EventList()
