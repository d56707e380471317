"""Every address, with every method, against every role."""

import re
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, reverse

from access.keys import issue_key, issue_platform_key, issue_storefront_key
from access.models import ApiKey, User
from catalog.models import Category, Offer
from feeds.importing.records import imports
from feeds.models import ColumnMapping, ScheduledFeed, Upload
from feeds.scheduled.services import add_feed
from feeds.uploads.mappings import save_mapping
from partners.appeals.filing import file_appeal
from partners.keys import create_key, revoke_key
from partners.models import Appeal, Webhook
from partners.webhooks.services import create_webhook, send_test
from publishing.publisher import publish_waiting
from recall.review.asking import ask_about_tag
from reviews import registry
from reviews.selectors import open_items
from reviews.services import record_decision
from tests.conftest import PASSWORD
from tests.sortiment.access_table import ACCESS, PORTAL, ROLES, SIGN_IN, STAFF
from tests.support import toy_queue
from tests.support.pictures import store_photo
from tests.support.recalling import Storefront
from tests.support.selling import Portal
from tests.support.web import picture

METHODS = ("get", "post", "put", "patch", "delete")
REFUSALS = (SIGN_IN, PORTAL, 401, 403, 404, 405, 409)
# In everything of the owner's that no shopper sees.
PRIVATE = "confidential"
WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE)\b", re.IGNORECASE)
BOOKKEEPING = re.compile(r'"django_session"|SET "last_used_at"')


class Call(NamedTuple):
    args: tuple = ()
    query: dict | None = None
    body: dict | None = None


class World:
    """A shop, a seller that has one of everything, and a rival that has nothing."""

    def __init__(self, folder, curator, admin, hook_url):
        self.folder, self.hook_url = folder, hook_url
        self.shop = Storefront(folder).stock().campers(10).build()
        Offer.objects.update(photo=store_photo(picture("blue")))
        publish_waiting()
        owner, rival = Portal("owner"), Portal("rival")
        self.seller_id = owner.seller_id
        revoked, revoked_text = create_key(seller_id=owner.seller_id, name="Old")
        revoke_key(revoked)
        self.key, text = create_key(seller_id=owner.seller_id, name=PRIVATE)
        keys = {
            "owner's key": text,
            "rival's key": issue_key(seller_id=rival.seller_id),
            "revoked key": revoked_text,
            "storefront key": issue_storefront_key(),
            "platform key": issue_platform_key(),
        }
        self.headers = {role: {"Authorization": f"Bearer {key}"} for role, key in keys.items()}
        self.cookies = {"owner": owner.cookies, "rival": rival.cookies}
        home = [self.shop.offer(name).category_id for name in ("tent0", "stove0")]
        elsewhere = [Category.objects.create(name="Elsewhere", path="Elsewhere").pk]
        limited = [
            User.objects.create(username=name, password=curator.password, departments=keys)
            for name, keys in (("insider", home), ("outsider", elsewhere))
        ]
        for user in (curator, admin, *limited):
            client = Client()
            client.force_login(user)
            self.cookies[user.username] = client.cookies
        self.calls = self._sellers_calls(owner) | self._shops_calls(curator)

    def _sellers_calls(self, owner):
        offer, appealed = owner.stock("K1", PRIVATE, product_type="Home > Kitchen")
        photo = store_photo(picture())
        Offer.objects.filter(pk=offer.pk).update(photo=photo)
        save_mapping(seller_id=owner.seller_id, mapping={PRIVATE: "brand"})
        step = owner.drop("id,title\nK2,Kettle\n", name=f"{PRIVATE}.csv").context["step"]
        upload = (owner.last_upload().public_id,)
        dispute = {"kind": "category", "category": "Home > Tableware", "note": PRIVATE}
        appeal = (file_appeal(offer=appealed, **dispute).public_id,)
        webhook = create_webhook(seller_id=owner.seller_id, url=f"{self.hook_url}/{PRIVATE}")
        hook, new_hook = (webhook.public_id,), {"url": self.hook_url, "events": ["offer.moved"]}
        address = f"{self.hook_url}/{PRIVATE}.csv"
        feed = add_feed(seller_id=owner.seller_id, url=address, mode="merge", every_hours=24)
        named = {"seller": "owner", "id": "K1"}
        calls = {
            name: Call(upload) for name in ACCESS if re.match("api-(platform-)?upload(-|$)", name)
        }
        for names, call in (
            ("api-upload portal-upload portal-progress portal-report", Call(upload)),
            ("portal-check portal-confirm portal-cancel", Call(upload, body={"step": step})),
            ("portal-offer portal-withdraw portal-appeal", Call((), {"id": "K1"}, dispute)),
            ("photo portal-photo api-photo", Call((photo.sha256, "small"))),
            ("portal-take-back api-appeal api-appeal-withdraw", Call(appeal)),
            ("portal-webhooks api-webhooks api-platform-webhooks", Call(body=new_hook)),
            ("api-platform-webhook api-platform-webhook-test", Call(hook)),
            ("api-platform-webhook-deliveries", Call(hook)),
            ("api-lookup", Call(body={"gtin": "4006381333931"})),
            ("portal-webhook portal-webhook-test portal-webhook-delete", Call(hook)),
            ("api-webhook api-webhook-test api-webhook-deliveries", Call(hook)),
            ("portal-retry", Call((*hook, send_test(webhook).public_id))),
            ("portal-feed-fetch portal-feed-delete", Call((feed.public_id,))),
            ("api-feed api-feed-fetch", Call((feed.public_id,))),
            ("api-feeds", Call(body={"url": self.hook_url})),
            ("portal-keys", Call(body={"name": "New"})),
            ("portal-revoke", Call((self.key.public_id,))),
            ("api-mapping", Call(body={"columns": {"Ware": "title"}})),
            ("api-offers", Call(body={"offers": [{"id": "K1", "title": "Mug"}]})),
            ("api-offer", Call(("K1",), body={"title": "Mug"})),
            ("api-withdrawals", Call(body={"ids": ["K1"]})),
            ("api-platform-offers api-platform-withdrawals", Call(body={"offers": [named]})),
            ("api-platform-groups", Call(body={"groups": [named | {"product": "SKU-1"}]})),
            ("seller", Call((owner.seller_id,), body={"action": "suspend", "reason": "Fakes"})),
            ("api-product", Call((offer.product.public_id,))),
            ("api-appeals", Call(body=dispute | {"offer": "K1"})),
        ):
            calls |= dict.fromkeys(names.split(), call)
        return calls

    def _shops_calls(self, curator):
        tent, stove = self.shop.offer("tent0"), self.shop.offer("stove0")
        fig, plum = toy_queue.open_items("fig", "plum")
        open_items("toy").update(category=tent.category_id)
        decision = record_decision(item_id=plum.pk, curator=curator, verdict="ripe")
        ask_about_tag(key="mug", curator=curator)
        item = open_items("tags").get(key="mug")
        ban = record_decision(item_id=item.pk, curator=curator, verdict="ban")
        new_password = dict.fromkeys(("new_password1", "new_password2"), "a longer phrase")
        event = {"user": "ann", "seller": "shop", "id": "tent0", "event": "view"}
        products = {"id": tent.product.public_id, "other": stove.product.public_id}
        return {
            "sign-in": Call(body={"username": "curator", "password": PASSWORD}),
            "change-password": Call(body=new_password | {"old_password": PASSWORD}),
            "product": Call(query={"id": tent.product.public_id}),
            "category": Call((tent.category_id,)),
            "taxonomy-category": Call((tent.category_id,)),
            "category-reference": Call((tent.category_id,), body={"add": tent.pk}),
            "product-merge": Call(query=products),
            "product-split": Call(query=products),
            "product-undo": Call(query=products),
            "product-record": Call(query=products, body={"field": "title", "value": "Tent"}),
            "product-family": Call(query=products, body={"join": products["other"]}),
            "portal-sell": Call(query=products),
            "portal-product-photo": Call(("small",), products),
            "api-catalog-product": Call((tent.product.public_id,)),
            "tag": Call(query={"key": "tent"}),
            "shopper": Call(query={"name": "camper0"}),
            "ask-tag": Call(body={"key": "tent"}),
            "ask-pair": Call(body=products),
            "import": Call((imports()[0].pk,), body={"action": "revert"}),
            "take-back": Call((ban.pk,)),
            **dict.fromkeys(
                ("queue", "look-ahead", "renew", "undo-unsaved", "grid-undo-unsaved"),
                Call(("toy",)),
            ),
            **dict.fromkeys(
                ("decide", "skip", "undo-skip"), Call(("toy", fig.pk), body={"verdict": "ripe"})
            ),
            "undo": Call(("toy", decision.pk)),
            **dict.fromkeys(
                ("grid", "grid-decide", "grid-skip"),
                Call(("toy",), body={"shown": fig.pk, "ticked": fig.pk, "seen": f"{fig.pk}:0:0"}),
            ),
            "grid-undo": Call(("toy", decision.pk)),
            **dict.fromkeys(
                ("grid-undo-skip", "pass-on", "undo-pass"),
                Call(("toy", fig.pk), body={"note": "Is it a fruit?"}),
            ),
            **dict.fromkeys(("referral-open", "referral-return"), Call((1,))),
            "undo-answer": Call((decision.pk,)),
            "product-history": Call(query={"id": tent.product.public_id}),
            "offer-history": Call(query={"seller": "shop", "id": "tent0"}),
            "people": Call(body={"username": "nina", "role": "curator"}),
            **dict.fromkeys(
                ("person", "person-access", "withdraw-decisions"),
                Call((curator.pk,), body={"role": "admin", "action": "disable"}),
            ),
            "resolve-disagreement": Call((decision.pk,), body={"keep": "first"}),
            "api-events": Call(body={"events": [event]}),
            **dict.fromkeys(
                ("api-recommendations", "api-similar-users", "api-users"),
                Call(query={"user": "camper0"}),
            ),
            "api-similar-products": Call(query={"product": tent.product.public_id}),
            "api-chosen-together": Call(query={"product": tent.product.public_id}),
            "api-related-tags": Call(query={"tag": "tent"}),
            "api-changes": Call(query={"after": "0"}),
            "api-search": Call(query={"q": "tent"}),
        }

    def request(self, client, role, name, method):
        args, query, body = self.calls.get(name, Call())
        query = body if (name, method) == ("api-lookup", "get") else query
        url = "/api/v0" if name == "^api/" else reverse(name, args=args, query=query)
        client.cookies = deepcopy(self.cookies.get(role, Client().cookies))
        send = partial(getattr(client, method), url, headers=self.headers.get(role))
        if method in ("get", "delete"):
            return send()
        if method == "post" and name in ("api-uploads", "api-platform-uploads", "portal-receive"):
            return send({"file": SimpleUploadedFile("offers.csv", b"id,title\nK1,Mug\n")})
        if name.startswith("api-"):
            return send(body or "", content_type="application/json")
        return send(body or {})

    def owners_things(self):
        models = (Offer, Upload, ColumnMapping, Appeal, Webhook, ApiKey, ScheduledFeed)
        own = (model.objects.filter(seller_id=self.seller_id) for model in models)
        return [list(things.order_by("pk").values()) for things in own]

    def files(self):
        return set((self.folder / "files").rglob("*"))


@pytest.fixture
def world(db, tmp_path, curator, admin, network, settings, monkeypatch):
    monkeypatch.setitem(registry._queues, "toy", toy_queue.ToyQueue())
    settings.WEBHOOK_PRIVATE_HOSTS = settings.FEED_PRIVATE_HOSTS = ["127.0.0.1"]
    return World(tmp_path, curator, admin, network.serve().url)


def addresses(patterns):
    for pattern in patterns:
        if included := getattr(pattern, "url_patterns", None):
            yield from addresses(included)
        else:
            yield pattern.name or str(pattern.pattern)


def outcome_of(response):
    if b"Your sign-in has expired. What you entered" in getattr(response, "content", b""):
        return SIGN_IN
    place = response.get("Location", "").partition("=")[0]
    return {"/sign-in?next": SIGN_IN, "/portal": PORTAL}.get(place, response.status_code)


def faults_of(world, client, role, name, method, expected):
    """What is wrong with one request, which is then rolled back."""
    is_rival = role.startswith("rival") and expected not in REFUSALS
    things, files = is_rival and world.owners_things(), world.files()
    connection.queries_log.clear()
    with transaction.atomic():
        with CaptureQueriesContext(connection) as queries:
            response = world.request(client, role, name, method)
        writes = [each["sql"] for each in queries if WRITE.match(each["sql"])]
        writes = [sql for sql in writes if not BOOKKEEPING.search(sql)]
        changed_owners = is_rival and world.owners_things() != things
        transaction.set_rollback(True)
    content = response.getvalue()
    if outcome_of(response) != expected:
        yield f"got {outcome_of(response)}, not {expected}"
    elif expected in REFUSALS and (writes or world.files() != files):
        yield f"was refused, yet changed something: {writes}"
    if changed_owners:
        yield "changed what is the owner's"
    if role not in ("owner", "owner's key", *STAFF) and PRIVATE.encode() in content:
        yield "saw what is the owner's"


def test_table_lists_every_address():
    assert sorted(addresses(get_resolver().url_patterns)) == sorted(ACCESS)


def test_each_role_gets_what_the_table_says(world):
    client, strict = Client(), Client(enforce_csrf_checks=True)
    checks = []
    for name, methods in ACCESS.items():
        for method, outcomes in methods.items():
            checks += [(client, role, name, method, outcomes[role]) for role in ROLES]
        outcomes = next(iter(methods.values()))
        usual = "platform key" if name.startswith("api-platform") else "curator"
        let_in = next((role for role in ROLES if outcomes[role] not in REFUSALS), usual)
        # Django's own forms take PUT for POST.
        taken = {*methods, "put"} if name in ("sign-in", "change-password") else methods
        checks += [(client, let_in, name, method, 405) for method in METHODS if method not in taken]
        if "post" in methods and "api" not in name:
            checks.append((strict, let_in, name, "post", 403))  # a form without its CSRF token

    faults = [(*check[1:4], fault) for check in checks for fault in faults_of(world, *check)]
    assert not faults, "\n".join(map(str, faults))
