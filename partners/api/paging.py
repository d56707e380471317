"""Cursor paging. A cursor holds an id or a time of the seller's own, so it reveals nothing."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import Shape
from access.api.parsing import Query
from partners.api import limits
from partners.api.base import SellerView
from partners.api.strict import Text

Describe = Callable[[list[Any]], Any]


class PageQuery(Query):
    limit = serializers.IntegerField(min_value=1, max_value=limits.PAGE, default=100)
    cursor = Text(required=False, allow_blank=True, help_text="As in `next` or `previous`.")


class Pages(CursorPagination):
    invalid_cursor_message = "This cursor is not one of this list's."

    def is_position(self, text: str) -> bool:
        raise NotImplementedError

    def decode_cursor(self, request: Request) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not self.is_position(str(cursor.position)):
            raise NotFound(self.invalid_cursor_message)
        return cursor

    def answer(self, view: SellerView, rows: QuerySet[Any], describe: Describe) -> Response:
        self.page_size = view.query["limit"]
        page = self.paginate_queryset(rows, view.request) or []
        return self.get_paginated_response(describe(page))


class NewestFirst(Pages):
    ordering = ("-created_at", "-pk")

    def is_position(self, text: str) -> bool:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return False
        return str(moment) == text and moment.utcoffset() == timedelta(0)


@cache
def page_of(shape: Shape) -> Shape:
    fields = {
        "next": serializers.URLField(allow_null=True),
        "previous": serializers.URLField(allow_null=True),
        "results": shape(many=True),
    }
    name = shape.__name__.removesuffix("Serializer")
    return type(f"{name}Page", (serializers.Serializer,), fields)


def newest_first(view: SellerView, rows: QuerySet[Any], shape: Shape) -> Response:
    return NewestFirst().answer(view, rows, lambda page: shape(page, many=True).data)
