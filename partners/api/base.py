"""What the sellers' views share."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar, cast
from uuid import UUID

from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import QueryDict
from django.urls import reverse
from rest_framework.exceptions import APIException, NotFound, ParseError
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.api.base import HasPlatformKey, PlatformRateThrottle
from access.api.operations import Operation, operation_of
from access.api.parsing import BoundedJSONParser, Query, require_length
from access.models import ApiKey, PlatformKey
from catalog.models import Seller
from catalog.text import quoted
from common.errors import Refused
from jobs.outages import is_outage
from partners.api import idempotency, limits

M = TypeVar("M", bound=Model)


class Unprocessable(APIException):
    status_code = HTTPStatus.UNPROCESSABLE_ENTITY


class Conflict(APIException):
    status_code = HTTPStatus.CONFLICT


class SellerJSONParser(BoundedJSONParser):
    most_bytes = limits.BODY_BYTES
    read_fraction = Decimal  # a price keeps its digits

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        data = super().parse(*args, **kwargs)
        try:
            json.dumps(data, ensure_ascii=False, default=str).encode()
        except UnicodeEncodeError:
            raise ParseError("The body holds half of a Unicode surrogate pair.") from None
        if not isinstance(data, dict):
            raise ParseError("The body must be a JSON object.")
        return data


class SellerView(APIView):
    """Checks the query against the method's `Operation`, and honours `Idempotency-Key`."""

    topic: str
    parser_classes: Any = (SellerJSONParser,)
    query: dict[str, Any]
    needs_a_seller = True
    stores_nothing = False
    # The seller that the platform's key is acting for.
    acting_for: Seller | None = None

    @property
    def is_the_platform(self) -> bool:
        return isinstance(self.request.auth, PlatformKey)

    @property
    def seller_id(self) -> int:
        return (
            self.acting_for.pk if self.acting_for else cast("ApiKey", self.request.auth).seller_id
        )

    @property
    def sender_id(self) -> int | None:
        """Whose uploads and webhooks these are. None is the platform."""
        return self.seller_id

    def seller_name(self) -> str | None:
        if self.is_the_platform:
            return self.acting_for.name if self.acting_for else None
        return Seller.objects.values_list("name", flat=True).get(pk=self.seller_id)

    def address(self, route: str, name: object) -> str:
        """One that the caller's key can follow."""
        query = {"seller": self.acting_for.name} if self.acting_for else None
        return reverse(route, args=[name], query=query)

    def get_throttles(self) -> list[Any]:
        return [PlatformRateThrottle()] if self.is_the_platform else super().get_throttles()

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = str(request.method).lower()
        if method not in self.http_method_names or not (operation := operation_of(self, method)):
            return
        self.operation: Operation = operation
        refuse_blanks(request.query_params)
        given = request.query_params.copy()
        if self.is_the_platform and "seller" in given and not isinstance(self, PlatformView):
            self.acting_for = _seller_named(given.pop("seller"))
        self.query = (operation.query or Query)().run_validation(given)
        if operation.body:
            self.check_length(request)
        stores = request.method not in SAFE_METHODS and not self.stores_nothing
        if stores and (key := idempotency.key_of(request)):
            setattr(self, method, partial(self._answer_once, key, getattr(self, method)))

    def check_length(self, request: Request) -> None:
        require_length(request)
        if request.stream is None:
            raise ParseError("The request has no body.")

    def body(self) -> dict[str, Any]:
        assert self.operation.body
        return self.operation.body().run_validation(self.request.data)

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(
            Unprocessable(str(exc)) if isinstance(exc, Refused) and not is_outage(exc) else exc
        )

    def kept_for_replay(self, answer: Any) -> Any:
        return answer

    def replayed(self, kept: Any) -> Any:
        return kept

    def _answer_once(
        self, key: str, handler: Callable[..., Response], request: Request, **names: Any
    ) -> Response:
        asked = idempotency.fingerprint(request, with_body=bool(self.operation.body))
        owner = None if self.is_the_platform else self.seller_id
        with idempotency.record_of(seller_id=owner, key=key, fingerprint=asked) as record:
            if record.pk:
                return idempotency.replay(record, self.replayed)
            try:
                with transaction.atomic():
                    response = handler(request, **names)
            except (APIException, Refused) as error:
                response = self.handle_exception(error)
            idempotency.keep(record, response, self.kept_for_replay)
            return response


class PlatformView(SellerView):
    """A seller's conventions, under the platform's key. Put it first among a view's bases."""

    topic = "Platform"
    permission_classes = (HasPlatformKey,)

    @property
    def sender_id(self) -> None:
        return None


def _seller_named(names: list[str]) -> Seller:
    if len(names) > 1:
        raise ParseError("Name one seller.")
    if "\0" in names[0] or not (seller := Seller.objects.filter(name=names[0]).first()):
        raise NotFound(f"There is no seller {quoted(names[0])}.")
    return seller


def refuse_blanks(values: QueryDict) -> None:
    """`dry_run=$UNSET` must not count as false."""
    for name, given in values.lists():
        if "" in given and name != "cursor":
            raise ParseError(f"The parameter {quoted(name)} is empty.")


def one_of(owned: QuerySet[M], public_id: UUID) -> M:
    if (found := owned.filter(public_id=public_id).first()) is None:
        raise NotFound(f"You have no {owned.model._meta.verbose_name} with this id.")
    return found


@contextmanager
def refusal_as_conflict() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise Conflict(str(refusal)) from None
