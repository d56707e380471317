"""Who may reach which page. A page that is missing from the table fails the first test."""

import pytest
from django.urls import get_resolver, reverse

from catalog.photos import store_photo
from reviews import registry
from reviews.services import record_decision
from tests.support.toy_queue import ToyQueue, open_items
from tests.support.web import picture

SIGN_IN = "sent to sign in"
# (URL name, method): what a visitor, a curator and an admin get.
ACCESS = {
    ("health", "get"): (200, 200, 200),
    ("sign-in", "get"): (200, 302, 302),
    ("sign-out", "post"): (SIGN_IN, 302, 302),
    ("change-password", "get"): (SIGN_IN, 200, 200),
    ("overview", "get"): (SIGN_IN, 200, 200),
    ("activity", "get"): (SIGN_IN, 200, 200),
    ("catalog", "get"): (SIGN_IN, 200, 200),
    ("product", "get"): (SIGN_IN, 200, 200),
    ("photo", "get"): (SIGN_IN, 200, 200),
    ("policies", "get"): (SIGN_IN, 200, 200),
    ("policies", "post"): (SIGN_IN, 403, 302),
    ("categories", "get"): (SIGN_IN, 200, 200),
    ("category", "get"): (SIGN_IN, 200, 200),
    ("category-search", "get"): (SIGN_IN, 200, 200),
    ("category-reference", "post"): (SIGN_IN, 302, 302),
    ("category-reference", "get"): (SIGN_IN, 405, 405),
    ("category-names", "get"): (SIGN_IN, 200, 200),
    ("category-names", "post"): (SIGN_IN, 302, 302),
    ("tags", "get"): (SIGN_IN, 200, 200),
    ("tag", "get"): (SIGN_IN, 200, 200),
    ("shoppers", "get"): (SIGN_IN, 200, 200),
    ("shopper", "get"): (SIGN_IN, 200, 200),
    ("ask-tag", "post"): (SIGN_IN, 302, 302),
    ("ask-tag", "get"): (SIGN_IN, 405, 405),
    ("ask-pair", "post"): (SIGN_IN, 302, 302),
    ("ask-pair", "get"): (SIGN_IN, 405, 405),
    ("take-back", "post"): (SIGN_IN, 404, 404),  # the decision is of another queue
    ("take-back", "get"): (SIGN_IN, 405, 405),
    ("queue", "get"): (SIGN_IN, 200, 200),
    ("decide", "post"): (SIGN_IN, 200, 200),
    ("skip", "post"): (SIGN_IN, 200, 200),
    ("undo-skip", "post"): (SIGN_IN, 200, 200),
    ("undo", "post"): (SIGN_IN, 200, 409),  # the decision is the curator's
    ("decide", "get"): (SIGN_IN, 405, 405),
    ("undo", "get"): (SIGN_IN, 405, 405),
}


@pytest.fixture
def url_of(stock, curator, monkeypatch):
    monkeypatch.setitem(registry._queues, "toy", ToyQueue())
    [offer] = stock({"title": "Kettle", "product_type": "Home"})
    fig, plum = open_items("fig", "plum")
    decision = record_decision(item_id=plum.pk, curator=curator, verdict="ripe")
    arguments = dict.fromkeys(["decide", "skip", "undo-skip"], ("toy", fig.pk))
    arguments |= {"queue": ("toy",), "undo": ("toy", decision.pk), "take-back": (decision.pk,)}
    arguments |= dict.fromkeys(["category", "category-reference"], (offer.category_id,))
    arguments["photo"] = (store_photo(picture()).sha256, "small")
    return lambda name: reverse(name, args=arguments.get(name), query={"id": offer.product})


def page_names(patterns):
    for pattern in patterns:
        if not str(pattern.pattern).lstrip("^").startswith("api/"):
            included = getattr(pattern, "url_patterns", None)
            yield from [pattern.name] if included is None else page_names(included)


def test_table_lists_every_page():
    assert set(page_names(get_resolver().url_patterns)) == {name for name, _ in ACCESS}


@pytest.mark.parametrize(("name", "method"), ACCESS)
def test_each_role_gets_what_the_table_says(client, url_of, curator, admin, name, method):
    outcomes = []
    for user in (None, curator, admin):
        if user:
            client.force_login(user)
        response = getattr(client, method)(
            url_of(name), {"verdict": "ripe"} if method == "post" else None
        )
        turned_away = user is None and response.get("Location", "").startswith(reverse("sign-in"))
        outcomes.append(SIGN_IN if turned_away else response.status_code)

    assert tuple(outcomes) == ACCESS[name, method]


@pytest.mark.parametrize("path", ["/sign-in", "/", "/catalog", "/policies", "/no-such-page"])
@pytest.mark.parametrize("synthetic", [True, False])
def test_sample_is_labelled_on_every_page(client, curator, settings, path, synthetic):
    settings.SYNTHETIC_SAMPLE = synthetic
    if path != "/sign-in":
        client.force_login(curator)

    assert ("Synthetic sample" in client.get(path).text) is synthetic
