from typing import Any

from rest_framework import serializers


class Text(serializers.CharField):
    """A JSON string, letter for letter. DRF's own field trims it, and takes a number too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return data
