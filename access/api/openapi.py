"""The OpenAPI schema, from the views' operations."""

import re
from http import HTTPStatus
from typing import Any, cast

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse
from rest_framework import serializers

from access.api.base import (
    PROBLEM_JSON,
    BearerKeyAuthentication,
    HasPlatformKey,
    HasSellerKey,
    HasStorefrontKey,
)
from access.api.operations import CSV, JPEG, Operation, operation_of
from access.api.parsing import Query

_CAUSES = {
    400: "A parameter, a header or the body is malformed.",
    401: "The key is missing, unknown or revoked.",
    403: "The key is of another kind.",
    404: "There is no such thing, or it is another seller's.",
    406: "The Accept header rules out the answer's format.",
    409: "Its present status does not allow this.",
    410: "The feed cannot go on from this cursor. Take a new snapshot.",
    411: "The body came without Content-Length.",
    413: "The body is past a limit.",
    415: "The body is not of the media type that this takes.",
    422: "The request is well formed but refused; `detail` says why.",
    429: "Too many requests. Wait for Retry-After.",
    503: "The server is not ready for this. Wait for Retry-After.",
}


class ProblemSerializer(serializers.Serializer[Any]):
    """An error, by RFC 9457."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField(help_text="The cause, in words.")
    code = serializers.CharField(required=False, help_text="Names the cause, for programs.")
    errors = serializers.JSONField(required=False, help_text="The faults by field.")  # type: ignore[assignment]


class BearerKeys(OpenApiAuthenticationExtension):
    target_class = BearerKeyAuthentication
    name = ["sellerKey", "storefrontKey", "platformKey"]

    def get_security_definition(self, auto_schema: AutoSchema) -> list[dict[str, Any]]:
        scheme = {"type": "http", "scheme": "bearer"}
        prefixes = ("srt_", "srf_", "srp_")
        return [scheme | {"description": f"Begins with {prefix}."} for prefix in prefixes]

    def get_security_requirement(self, auto_schema: AutoSchema) -> list[dict[str, list[Any]]]:
        if _is_for_the_platform(auto_schema.view):
            return [{"platformKey": []}]
        if _is_for_storefronts(auto_schema.view):
            return [{"storefrontKey": []}]
        return [{"sellerKey": []}, {"platformKey": []}]


class OperationSchema(AutoSchema):
    @property
    def operation(self) -> Operation:
        return cast("Operation", operation_of(self.view, self.method))

    @property
    def takes_idempotency_key(self) -> bool:
        stores = self.method != "GET" and not getattr(self.view, "stores_nothing", False)
        return stores and not _is_for_storefronts(self.view)

    def get_operation_id(self) -> str:
        name = re.sub(r"\W+", "_", re.sub(r"\b(an?|the) ", "", self.operation.summary.lower()))
        return f"platform_{name}" if _is_for_the_platform(self.view) else name

    def get_summary(self) -> str:
        return self.operation.summary

    def get_description(self) -> str:  # type: ignore[override]
        return " ".join((getattr(self.view, self.method.lower()).__doc__ or "").split())

    def get_tags(self) -> list[str]:
        return [cast("Any", self.view).topic]

    def get_request_serializer(self) -> Any:
        return self.operation.body

    def get_examples(self) -> list[OpenApiExample]:
        example = self.operation.example
        return [OpenApiExample("Example", example, request_only=True)] if example else []

    def get_override_parameters(self) -> list[Any]:
        answers = list(self.operation.answers)
        parameters: list[Any] = [
            _header("Retry-After", "Seconds to wait.", response=[429, 503], required=True)
        ]
        if located := [status for status in answers if status in (201, 202, 307)]:
            parameters.append(_header("Location", "Where to read it.", response=located))
        if query := self.operation.query or getattr(self.view, "query_serializer", None):
            parameters.append(query)
        if _is_for_sellers(self.view):
            whose = "With the platform's key, and only with that: the seller to act for."
            parameters.append(OpenApiParameter("seller", str, description=whose))
        if self.takes_idempotency_key:
            meaning = "A repeat under the same key gets the first answer, and has no effect."
            parameters += [
                _header("Idempotency-Key", meaning, pattern="^[ -~]{0,255}$"),
                _header(
                    "Idempotent-Replayed", "`true` on the answer to a repeat.", response=answers
                ),
            ]
        return parameters

    def get_response_serializers(self) -> Any:
        responses: dict[Any, OpenApiResponse] = {}
        for status, shape in self.operation.answers.items():
            phrase = HTTPStatus(status).phrase
            if shape == CSV:
                responses[status, CSV] = OpenApiResponse(OpenApiTypes.STR, phrase)
            elif shape == JPEG:
                responses[status, JPEG] = OpenApiResponse(OpenApiTypes.BINARY, phrase)
            else:
                responses[status] = OpenApiResponse(shape, phrase)
        for status in sorted(self._errors()):
            responses[status, PROBLEM_JSON] = OpenApiResponse(ProblemSerializer, _CAUSES[status])
        return responses

    def _errors(self) -> set[int]:
        errors = {400, 401, 403, 429, 503, *self.operation.errors}
        if not _is_for_storefronts(self.view):
            errors.add(406)
        if "{" in self.path or _is_for_sellers(self.view):
            errors.add(404)
        if self.operation.body:
            errors |= {411, 413, 415}
        if self.takes_idempotency_key or self.operation.query:
            errors.add(422)
        return errors

    def _get_parameters(self) -> list[dict[str, Any]]:
        parameters = super()._get_parameters()
        for each in parameters:
            if (
                each["in"] == "query"
                and not each.get("required")
                and _is_for_storefronts(self.view)
            ):
                each["allowEmptyValue"] = True  # it counts as absent
        return parameters

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False  # each page has a shape of its own

    def _get_request_for_media_type(self, serializer: Any, direction: Any = "request") -> Any:
        return super()._get_request_for_media_type(serializer, direction)[0], True

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)
        if isinstance(serializer, Query):
            schema["additionalProperties"] = False
        return schema


def _is_for_storefronts(view: Any) -> bool:
    return HasStorefrontKey in view.permission_classes


def _is_for_sellers(view: Any) -> bool:
    return HasSellerKey in view.permission_classes


def _is_for_the_platform(view: Any) -> bool:
    return HasPlatformKey in view.permission_classes


def _header(name: str, description: str, **options: Any) -> OpenApiParameter:
    return OpenApiParameter(name, str, OpenApiParameter.HEADER, description=description, **options)
