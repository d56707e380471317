"""What the thresholds page says will happen, and what then happens to the matcher's results."""

import re

from django.db.models import F

from catalog.models import Offer
from matcher.grouping.rules import Rules
from matcher.models import CatalogState, Pair, Question


def preview(client, **query):
    response = client.get("/thresholds/preview", query)
    assert response.status_code == 200
    return response


def metrics(response):
    tiles = re.findall(r'<div id="(\w+)" class="card tile.*?<strong>(\d+)<', response.text)
    return {name: int(count) for name, count in tiles}


def save(client, tab="matching", category="", **values):
    assert client.post(f"/thresholds?tab={tab}&category={category}", values).status_code == 302


def apply_policies(market):
    """As the worker does, which also notes what it has applied."""
    market.regroup()
    state = CatalogState.load()
    state.grouped_under = Rules().fingerprint
    state.save()


def matching_state():
    """The compared pairs that share a product, those that are asked about, and the products."""
    together = Pair.objects.filter(left__product=F("right__product"))
    asked = Question.objects.filter(audited_probability=None)
    pairs = [set(rows.values_list("left", "right")) for rows in (together, asked)]
    return *pairs, dict(Offer.objects.values_list("pk", "product"))


def matching_changes(before):
    (were_together, were_asked, product_of), (together, asked, _) = before, matching_state()
    return {
        "merged": len({product_of[offer] for pair in together - were_together for offer in pair}),
        "apart": len({product_of[offer] for pair in were_together - together for offer in pair}),
        "queued": len(asked - were_asked),
        "unqueued": len(were_asked - asked),
    }
