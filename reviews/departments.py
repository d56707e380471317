"""What a curator with departments may change. An admin's only narrow their queues."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from access.models import User
from catalog.models import Offer
from common.errors import Refused
from common.pages import keys_in
from reviews import answers
from reviews.filters import with_those_below
from reviews.models import Decision, ReviewItem, Status
from reviews.selectors import given_with


class OutsideDepartments(PermissionDenied):
    def __init__(self) -> None:
        super().__init__("departments")  # by which the error page knows it


def is_limited(user: User) -> bool:
    return bool(user.departments) and not user.is_admin


def has_category(user: User, category_id: int) -> bool:
    return not is_limited(user) or category_id in with_those_below(user.departments)


def has_product(user: User, product_id: int) -> bool:
    return not foreign_products(user, [product_id])


def foreign_products(user: User, product_ids: Collection[int]) -> set[int]:
    """A product is in the department of each of its offers, and everyone's if none has one."""
    if not is_limited(user):
        return set()
    filed = Offer.objects.filter(product__in=product_ids).exclude(category=None)
    rows = set(filed.values_list("product", "category"))
    own = set(with_those_below(user.departments))
    return {product for product, _ in rows} - {product for product, place in rows if place in own}


def has_items(user: User, items: Iterable[ReviewItem]) -> bool:
    """Those that a queue would serve to the user, and those about their products."""
    if not is_limited(user):
        return True
    own, arranged = set(with_those_below(user.departments)), list[int]()
    for item in items:
        if item.category_id in own or item.leased_to_id == user.pk:
            continue
        if item.category_id is not None:
            if not _has_any(user, _around(item.offers)):
                return False
        elif len(item.offers) == 2 and item.status != Status.OPEN:
            arranged += item.offers
    # The items of a merge or split have no category, so their offers have to tell.
    return (
        not arranged
        or None in _categories(Offer.objects.filter(pk__among=arranged))
        or _has_any(user, _around(arranged))
    )


def has_decision(user: User, decision: Decision) -> bool:
    """With the rest of its batch, which is undone with it."""
    return has_items(user, ReviewItem.objects.filter(decisions__in=given_with(decision)))


def require(is_theirs: bool) -> None:
    if not is_theirs:
        raise OutsideDepartments


class DepartmentsMiddleware(MiddlewareMixin):
    """Guards every POST that names items or a decision, in any queue."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], _: Any, named: dict[str, Any]
    ) -> HttpResponse | None:
        if request.method != "POST" or named.keys().isdisjoint({"kind", "item_id", "decision_id"}):
            return None
        if not (isinstance(user := request.user, User) and is_limited(user)):
            return None
        items = ReviewItem.objects.filter(pk__among=_item_ids(request, named))
        decision = Decision.objects.filter(pk=named.get("decision_id", 0)).first()
        if has_items(user, items) and (decision is None or has_decision(user, decision)):
            return None
        if "HX-Request" not in request.headers:
            raise OutsideDepartments
        # The desk takes 403 for an expired sign-in.
        reason = gettext("That is outside your departments. Reload the page.")
        return HttpResponse(reason, status=409, content_type="text/plain; charset=utf-8")


def _item_ids(request: HttpRequest, named: dict[str, Any]) -> list[int]:
    ids = [*keys_in(request.POST, "shown"), *keys_in(request.POST, "ticked")]
    ids.append(min(named.get("item_id", 0), 2**62))  # a URL may have any number of digits
    # The view refuses what cannot be read.
    with suppress(Refused):
        ids += answers.seen(request.POST)
    return ids


def _has_any(user: User, categories: Collection[int | None]) -> bool:
    return not set(with_those_below(user.departments)).isdisjoint(categories)


def _around(offer_ids: Collection[int]) -> set[int | None]:
    """The categories in these offers' products."""
    products = Offer.objects.filter(pk__among=offer_ids).values("product")
    return _categories(Offer.objects.filter(product__in=products))


def _categories(offers: QuerySet[Offer]) -> set[int | None]:
    return set(offers.order_by().values_list("category", flat=True).distinct())
