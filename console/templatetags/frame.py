"""Navigation, and what the frame around every page needs to know."""

from dataclasses import dataclass

from django import template
from django.conf import settings
from django.db.models import Value
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from access.models import User
from access.preferences import THEMES, chosen_theme
from catalog.categories.paths import SEPARATOR
from catalog.models import Category, Policy, Product, Seller
from catalog.policies import pause
from feeds.models import ScheduledFeed
from feeds.scheduled.services import feeds_in_trouble
from matcher.models import Run
from matcher.names import QUEUE as MATCH_QUEUE
from reviews.registry import APPEALS, Queue, queues
from reviews.selectors import available_items, backlogs

register = template.Library()


@dataclass(frozen=True)
class Section:
    label: str
    url: str
    is_current: bool


@register.simple_tag(takes_context=True)
def sections(context: template.RequestContext) -> list[Section]:
    if context["user"].is_seller:
        return _portal_sections(context.request.path)
    links = [
        (_("Overview"), reverse("overview")),
        (_("Review"), appeals_url(context) or reverse("queue", args=[MATCH_QUEUE])),
        (_("My decisions"), reverse("my-decisions")),
        (_("Catalog"), reverse("catalog")),
        (_("Categories"), reverse("categories")),
        (_("Tags"), reverse("tags")),
        (_("Shoppers"), reverse("shoppers")),
    ]
    found = _marked(links, context.request.path)
    if context["user"].is_admin:
        inside = bool(administration(context))
        return [*found, Section(_("Admin"), _admin_links()[0][1], is_current=inside)]
    return found + _marked([(_("Policies"), reverse("policies"))], context.request.path)


@register.simple_tag(takes_context=True)
def administration(context: template.RequestContext) -> list[Section]:
    """The admins' pages, while one of them is shown."""
    if not getattr(context.get("user"), "is_admin", False):
        return []
    links = _marked(_admin_links(), context.request.path)
    return links if any(link.is_current for link in links) else []


@register.filter
def theme(request: HttpRequest | str) -> str:
    """The page for a server's error has no request."""
    return chosen_theme(request) if isinstance(request, HttpRequest) else ""


@register.simple_tag
def language_names() -> list[tuple[str, str]]:
    """Each in its own language, where Django's tag would translate them."""
    return list(settings.LANGUAGES)


@register.simple_tag
def themes() -> list[tuple[str, str]]:
    return [(code, str(name)) for code, name in THEMES.items()]


@register.filter
def seller_name(user: User) -> str:
    return Seller.objects.get(pk=user.seller_id or 0).name


@register.filter
def is_suspended(user: User) -> bool:
    return Seller.objects.filter(pk=user.seller_id or 0, suspended_at__isnull=False).exists()


@register.simple_tag
def troubled_feeds(user: User) -> list[ScheduledFeed]:
    feeds = feeds_in_trouble()
    return list(feeds.filter(seller=user.seller_id) if user.seller_id else feeds)


@register.simple_tag(takes_context=True)
def queue_tabs(context: template.RequestContext) -> list[tuple[Queue, str]]:
    """Every queue with the curator's backlog. Sellers who wait come first, and then pairs."""
    counts = backlogs([queue.kind for queue in queues()], context["user"])
    places = {APPEALS: 1 if counts[APPEALS] == "0" else -2, MATCH_QUEUE: -1}
    in_order = sorted(queues(), key=lambda queue: places.get(queue.kind, 0))
    return [(queue, counts[queue.kind]) for queue in in_order]


@register.simple_tag(takes_context=True)
def appeals_url(context: template.RequestContext) -> str:
    """Empty unless an appeal is free for this curator."""
    is_waiting = available_items(APPEALS, context["user"]).exists()
    return reverse("queue", args=[APPEALS]) if is_waiting else ""


@register.simple_tag
def automation_stops() -> set[str]:
    """Whether it is paused, and whether a run awaits approval. One query, as every page asks."""
    paused = Policy.objects.filter(name=pause.POLICY, category=None, value="true")
    waiting = Run.objects.filter(status=Run.Status.AWAITS_APPROVAL)
    rows = paused.values_list(Value("paused")).union(waiting.values_list(Value("waiting")))
    return {stop for (stop,) in rows}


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


def _admin_links() -> list[tuple[str, str]]:
    return [
        (_("Thresholds"), reverse("thresholds")),
        (_("Policies"), reverse("policies")),
        (_("Words"), reverse("words")),
        (_("Attributes"), reverse("attributes")),
        (_("Taxonomy"), reverse("taxonomy")),
        (_("Going live"), reverse("going-live")),
        (_("Models"), reverse("models")),
        (_("Changes"), reverse("changes")),
        (_("Jobs"), reverse("jobs")),
        (_("Sellers"), reverse("sellers")),
        (_("Uploads"), reverse("portal")),
        (_("People"), reverse("people")),
        (_("Disagreements"), reverse("disagreements")),
        (_("Passed on"), reverse("referrals")),
    ]


def _marked(links: list[tuple[str, str]], path: str) -> list[Section]:
    return [Section(label, url, _first_step(url) == _first_step(path)) for label, url in links]


def _portal_sections(path: str) -> list[Section]:
    links = [
        (_("Uploads"), reverse("portal")),
        (_("Feeds"), reverse("portal-feeds")),
        (_("Offers"), reverse("portal-offers")),
        (_("Find a product"), reverse("portal-products")),
        (_("Appeals"), reverse("portal-appeals")),
        (_("Keys"), reverse("portal-keys")),
        (_("Webhooks"), reverse("portal-webhooks")),
    ]
    here = max((url for _, url in links if path.startswith(url)), key=len, default=None)
    return [Section(label, url, is_current=url == here) for label, url in links]


def _first_step(path: str) -> str:
    step = path.split("/")[1]
    return "changes" if step == "imports" else step
