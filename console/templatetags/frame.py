"""Navigation, and what the frame around every page needs to know."""

from dataclasses import dataclass

from django import template
from django.conf import settings
from django.urls import reverse

from access.models import User
from catalog.categories import SEPARATOR
from catalog.models import Category, Product, Seller
from matcher.names import QUEUE as MATCH_QUEUE
from reviews.registry import Queue, queues
from reviews.selectors import open_counts

register = template.Library()

APPEALS_QUEUE = "appeals"


@dataclass(frozen=True)
class Section:
    label: str
    url: str
    is_current: bool


@register.simple_tag(takes_context=True)
def sections(context: template.RequestContext) -> list[Section]:
    if context["user"].is_seller:
        return _portal_sections(context.request.path)
    home, review = reverse("overview"), reverse("queue", args=[MATCH_QUEUE])
    links = [
        ("Overview", home),
        ("Review", review),
        ("Catalog", reverse("catalog")),
        ("Categories", reverse("categories")),
        ("Tags", reverse("tags")),
        ("Shoppers", reverse("shoppers")),
        ("Policies", reverse("policies")),
    ]
    here = _first_step(context.request.path)
    return [Section(label, url, is_current=_first_step(url) == here) for label, url in links]


@register.filter
def seller_name(user: User) -> str:
    return Seller.objects.get(pk=user.seller_id or 0).name


@register.simple_tag
def queue_tabs() -> list[tuple[Queue, int]]:
    """Every queue with its number of open items. Sellers who wait come first, and then pairs."""
    counts = open_counts()
    places = {APPEALS_QUEUE: -2 if APPEALS_QUEUE in counts else 1, MATCH_QUEUE: -1}
    in_order = sorted(queues(), key=lambda queue: places.get(queue.kind, 0))
    return [(queue, counts.get(queue.kind, 0)) for queue in in_order]


@register.simple_tag
def is_synthetic_sample() -> bool:
    return bool(settings.SYNTHETIC_SAMPLE)


@register.simple_tag
def csrf_cookie_name() -> str:
    return settings.CSRF_COOKIE_NAME


@register.filter
def product_url(product: Product) -> str:
    return reverse("product", query={"id": product.public_id})


@register.filter
def tag_url(key: str) -> str:
    return reverse("tag", query={"key": key})


@register.filter
def shopper_url(name: str) -> str:
    return reverse("shopper", query={"name": name})


@register.filter
def ancestry(category: Category) -> str:
    """Its path without its own name."""
    return category.path.rpartition(SEPARATOR)[0]


def _portal_sections(path: str) -> list[Section]:
    links = [
        ("Uploads", reverse("portal")),
        ("Offers", reverse("portal-offers")),
        ("Appeals", reverse("portal-appeals")),
        ("Keys", reverse("portal-keys")),
        ("Webhooks", reverse("portal-webhooks")),
    ]
    here = max((url for _, url in links if path.startswith(url)), key=len, default=None)
    return [Section(label, url, is_current=url == here) for label, url in links]


def _first_step(path: str) -> str:
    return path.split("/")[1]
