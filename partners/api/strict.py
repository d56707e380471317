"""Fields that take just what the schema says. DRF's own convert and trim."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from common.errors import Refused


class Text(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        if "\0" in data:
            raise Refused("Text cannot hold a NUL character.")
        return data


class TrueOrFalse(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if (word := str(data).lower()) not in ("true", "false"):
            raise serializers.ValidationError("Write true or false.")
        return word == "true"


@extend_schema_field({"oneOf": [{"type": "string", "minLength": 1}, {"type": "integer"}]})
class Identifier(Text):
    """A whole number stands for its digits, as it does in an offer."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data) if type(data) is int else data)
