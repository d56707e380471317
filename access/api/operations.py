"""What an API method takes and answers.

Plain values, which `access.api.openapi` turns into the schema: its library loads only when asked.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from rest_framework.serializers import Serializer

Method = TypeVar("Method", bound=Callable[..., Any])
Shape = type[Serializer[Any]]
CSV = "text/csv"
JPEG = "image/jpeg"


@dataclass(frozen=True)
class Operation:
    """Decorates a view's method, whose docstring is the description."""

    summary: str
    answers: Mapping[int, Shape | str | None]
    query: Shape | None = None
    body: Shape | None = None
    example: Any = None
    # Beyond those that its key, its parameters and its body can bring.
    errors: Collection[int] = ()

    def __call__(self, method: Method) -> Method:
        method.operation = self  # type: ignore[attr-defined]
        return method


def operation_of(view: Any, method: str) -> Operation | None:
    return getattr(getattr(view, method.lower(), None), "operation", None)
