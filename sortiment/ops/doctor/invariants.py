"""What is true of a sound catalog between any two transactions.

Each rule is one query, which sees one moment, so work that goes on meanwhile raises no alarm.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from catalog.models import Offer, Product
from matcher.models import Judgement
from publishing.models import Change, Version
from sortiment.ops.doctor.findings import Finding, fine, problem

_EXAMPLES = 3
_ALTERED = "Sortiment never writes this. Restore a backup from before the database was altered."
_DECIDE_AGAIN = "Open the product, and undo the answer or give it again."


class Rule(NamedTuple):
    breach: str
    culprits: QuerySet[Any]
    named_by: str
    advice: str = _ALTERED


def catalog() -> Iterator[Finding]:
    rules, sound = _rules(), True
    for rule in rules:
        if names := list(rule.culprits.values_list(rule.named_by, flat=True)[:_EXAMPLES]):
            sound, examples = False, ", ".join(map(str, names))
            yield problem(f"{rule.breach}: {rule.culprits.count():,} ({examples}).", rule.advice)
    if sound:
        yield fine(f"All {len(rules)} rules of products, decisions and the feed hold.")


def _rules() -> list[Rule]:
    offers = Offer.objects.filter(product=OuterRef("pk"))
    counted = Coalesce(Subquery(offers.values("product").annotate(n=Count("pk")).values("n")), 0)
    live = Product.objects.filter(redirect_to=None)
    redirects = Product.objects.filter(redirect_to__isnull=False)
    together = {"left__product": F("right__product")}
    changes = Change.objects.filter(pk__gt=Subquery(Change.objects.order_by("pk").values("pk")[:1]))
    return [
        Rule(
            "Products with neither offers nor a redirect", live.filter(~Exists(offers)), "public_id"
        ),
        Rule("Redirecting ids that hold offers", redirects.filter(Exists(offers)), "public_id"),
        Rule(
            "Ids that redirect to a redirect",
            redirects.filter(redirect_to__redirect_to__isnull=False),
            "public_id",
        ),
        Rule(
            "Products whose stored size is wrong",
            live.filter(Exists(offers)).exclude(size=counted),
            "public_id",
        ),
        Rule(
            "Pairs decided to be the same that are apart",
            Judgement.objects.filter(same=True).exclude(**together),
            "left__product__public_id",
            _DECIDE_AGAIN,
        ),
        Rule(
            "Pairs decided to be different that share a product",
            Judgement.objects.filter(same=False, **together),
            "left__product__public_id",
            _DECIDE_AGAIN,
        ),
        Rule(
            "Changes that follow a gap in the feed",
            changes.filter(~Exists(Change.objects.filter(pk=OuterRef("pk") - 1))),
            "pk",
        ),
        Rule(
            "Published ids that the catalog does not know",
            Version.objects.filter(
                ~Exists(Product.objects.filter(pk=OuterRef("product_key"))), until=None
            ),
            "public_id",
        ),
    ]
