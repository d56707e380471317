"""Navigation, and what the frame around every page needs to know."""

from dataclasses import dataclass

from django import template
from django.conf import settings
from django.urls import reverse

from catalog.categories import SEPARATOR
from catalog.models import Category, Product
from matcher.names import QUEUE as MATCH_QUEUE
from reviews.registry import queues

register = template.Library()


@dataclass(frozen=True)
class Section:
    label: str
    url: str
    is_current: bool


@register.simple_tag(takes_context=True)
def sections(context: template.RequestContext) -> list[Section]:
    home = reverse("overview")
    several = len(queues()) > 1
    links = [
        ("Overview", home),
        *(
            (queue.title if several else "Review", reverse("queue", args=[queue.kind]))
            for queue in sorted(queues(), key=lambda queue: queue.kind != MATCH_QUEUE)
        ),
        ("Catalog", reverse("catalog")),
        ("Categories", reverse("categories")),
        ("Policies", reverse("policies")),
    ]
    path = context.request.path
    return [
        Section(label, url, is_current=path == url or (url != home and path.startswith(url)))
        for label, url in links
    ]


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
def ancestry(category: Category) -> str:
    """Its path without its own name."""
    return category.path.rpartition(SEPARATOR)[0]
