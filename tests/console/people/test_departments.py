"""Every way in which a curator changes something, inside and outside their departments."""

import re

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from access.services import set_departments
from catalog.categories.paths import find_category
from catalog.sellers import mark_own
from catalog.taxonomy.category_names import map_name
from matcher.review.answers.arranging import Arrangement, merge_products
from matcher.review.questions.items import proposal_for
from recall.review.asking import ask_about_pair
from reviews import stamps
from reviews.escalation import referrals
from reviews.leases import skip_item
from reviews.models import ReviewItem
from reviews.selectors import open_items
from reviews.services import propose, record_decision
from tests.sortiment.access_table import ACCESS
from tests.support.flagging import assess, file_offers
from tests.support.gridding import signed_in
from tests.support.recalling import Storefront

SHELTER, KITCHEN = "Outdoors > Shelter", "Home > Kitchen"
WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE)\b")
# These are in no department: the person's own account, and tags, which all departments share.
EVERYONES = {"sign-in", "sign-out", "change-password", "second-factor", "preferences", "ask-tag"}


@pytest.fixture
def shop(db, tmp_path):
    shop = Storefront(tmp_path).stock().build()
    mark_own(name="shop")
    return shop


def merge_call(one, other):
    seal = Arrangement.merge(one.pk, other.pk).seal
    return reverse("product-merge", query={"id": one.public_id, "other": other.public_id}), {
        "seal": seal
    }


@pytest.fixture
def changes(shop, curator):
    """By address, POSTs that change something among the tents."""
    tents = [shop.offer(f"tent{number}") for number in range(6)]
    ids, shelter = [tent.product.public_id for tent in tents], find_category(SHELTER)

    def asked(one, other):
        keys = tents[one].pk, tents[other].pk
        proposal = proposal_for(*keys, priority=1, score=0.5, category=shelter.pk)
        propose(kind="match", proposals=[proposal])
        return open_items("match").get(key=proposal.key)

    pair = tents[0].product_id, tents[1].product_id
    seal = Arrangement.merge(*pair).seal
    merged, *_ = merge_products(one=pair[0], other=pair[1], curator=curator, seal=seal)
    item, skipped, passed = asked(2, 3), asked(2, 4), asked(2, 5)
    skip_item(item=skipped, curator=curator)
    referrals.pass_on(item=passed, curator=curator, note="Which?")
    answer = record_decision(item_id=asked(4, 5).pk, curator=curator, verdict="different")
    ask_about_pair(public_id=ids[3], other_id=ids[4], curator=curator)
    similar = open_items("similar").get(leased_to=curator)
    likeness = record_decision(item_id=similar.pk, curator=curator, verdict="confirm")
    assess(tents[2])
    [unmapped], [mapped] = (file_offers(name, [name], seller="partner") for name in ("Zelte", "X"))
    map_name(seller=mapped.seller, name="X", category=shelter)
    ReviewItem.objects.update(leased_to=None)

    def at(name, *args, **query):
        return reverse(name, args=args, query=query)

    def mapping(step, name, category=""):
        body = {"step": step, "seller": unmapped.seller_id, "name": name, "category": category}
        return at("category-names"), body

    shown = {"shown": item.pk, "seen": stamps.as_text(stamps.stamps_of([item.pk]))}
    parting = Arrangement.split(pair[0], [tents[1].pk], singly=False).seal
    return {
        "product-merge": [merge_call(tents[3].product, tents[4].product)],
        "product-split": [(at("product-split", id=ids[0], offer=tents[1].pk), {"seal": parting})],
        "product-undo": [(at("product-undo", id=ids[0]), {"decision": merged.pk})],
        "product-record": [
            (at("product-record", id=ids[0]), {"field": "title", "value": "A tent"})
        ],
        "product-family": [(at("product-family", id=ids[0]), {"join": tents[2].product.public_id})],
        "category-reference": [(at("category-reference", shelter.pk), {"add": tents[2].pk})],
        "category-names": [
            mapping("map", "Zelte", SHELTER),
            mapping("unmap", "X"),
        ],
        "ask-pair": [(at("ask-pair"), {"id": ids[2], "other": ids[3]})],
        "take-back": [(at("take-back", likeness.pk), {})],
        "decide": [(at("decide", "match", item.pk), {"verdict": "same"})],
        "look-ahead": [(at("look-ahead", "match"), shown)],
        "renew": [(at("renew", "match"), shown)],
        "skip": [(at("skip", "match", item.pk), {})],
        "undo-skip": [(at("undo-skip", "match", skipped.pk), {})],
        "undo": [(at("undo", "match", each.pk), {}) for each in (answer, merged)],
        "grid-decide": [
            (at("grid-decide", "match"), shown | {"ticked": item.pk, "verdict": "same"})
        ],
        "undo-unsaved": [(at("undo-unsaved", "match"), shown)],
        "grid-undo-unsaved": [(at("grid-undo-unsaved", "match"), shown)],
        "grid-skip": [(at("grid-skip", "match"), shown)],
        "grid-undo": [(at("grid-undo", "match", answer.pk), {})],
        "grid-undo-skip": [(at("grid-undo-skip", "match", skipped.pk), {})],
        "pass-on": [(at("pass-on", "match", item.pk), {"note": "Which?"})],
        "undo-pass": [(at("undo-pass", "match", passed.pk), {})],
        "undo-answer": [(at("undo-answer", each.pk), {}) for each in (answer, merged)],
    }


def limit(user, path):
    set_departments(user=user, category_ids=[find_category(path).pk])
    return signed_in(user)


def outcome(client, url, body, **headers):
    """The request is rolled back."""
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.post(url, body, headers=headers)
        has_written = any(WRITE.match(each["sql"]) for each in queries)
        page = client.get(response.url) if response.status_code == 302 else response
        transaction.set_rollback(True)
    if "outside your departments" in page.text:
        return "refused, yet changed" if has_written else "refused"
    return "done" if has_written and response.status_code < 400 else "nothing"


def test_curator_changes_things_only_in_their_own_departments(changes, curator):
    posts = {name for name, table in ACCESS.items() if "post" in table}
    open_to_curators = {name for name in posts if ACCESS[name]["post"]["curator"] in (200, 302)}
    assert open_to_curators - EVERYONES == changes.keys()

    for department, expected in (("Outdoors", "done"), ("Home", "refused")):
        client = limit(curator, department)
        outcomes = {name: {outcome(client, *call) for call in changes[name]} for name in changes}
        assert outcomes == {name: {expected} for name in changes}, department

    # The desk shows the reason, and does not ask for a sign-in.
    assert client.post(*changes["decide"][0], headers={"HX-Request": "true"}).status_code == 409
    # Offers cannot be drawn in from another department, and a new name is in none.
    url, body = changes["category-names"][1]
    assert outcome(client, url, body | {"step": "map", "category": KITCHEN}) == "refused"
    assert outcome(client, url, body | {"step": "accept", "name": "Zelte"}) == "refused"


def test_merge_needs_both_products_and_one_without_a_category_is_everyones(shop, curator, admin):
    shop.send("lamp", title="Brass lamp")
    tent, kettle, lamp = (shop.offer(name).product for name in ("tent0", "kettle0", "lamp"))
    client = limit(curator, "Home")

    assert outcome(client, *merge_call(kettle, tent)) == "refused"
    assert outcome(client, *merge_call(kettle, lamp)) == "done"
    assert outcome(limit(admin, "Home"), *merge_call(kettle, tent)) == "done"


def test_stray_offer_can_be_split_off_by_its_own_department(shop, curator):
    shop.group(["tent0", "tent1", "kettle0"])
    kettle, client = shop.offer("kettle0"), limit(curator, "Home")
    url = reverse("product-split", query={"id": kettle.product.public_id, "offer": kettle.pk})

    done = client.post(url, {"seal": client.get(url).context["seal"]}, follow=True)

    assert shop.offer("kettle0").product != shop.offer("tent0").product
    assert outcome(client, reverse("undo-answer", args=[done.context["done"].pk]), {}) == "done"


def test_pages_offer_no_tool_outside_the_departments(shop, curator):
    client = limit(curator, "Home")
    for name, is_theirs in (("kettle0", True), ("tent0", False)):
        offer = assess(shop.offer(name))
        named = {"id": offer.product.public_id}
        product = client.get(reverse("product"), named).text
        category = client.get(reverse("category", args=[offer.category_id])).text

        tools = ("Merge with…", "/product/variants", "Review the pair", "Make reference")
        assert {tool in product + category for tool in tools} == {is_theirs}
        for page in ("product-merge", "product-family"):
            assert client.get(reverse(page), named).status_code == (200 if is_theirs else 403)
