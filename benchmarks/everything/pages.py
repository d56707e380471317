"""Every address in the URL configuration, with every method that it takes.

A call that the tables here give nothing is sent bare, and its status shows if it was refused.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from copy import deepcopy
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLPattern, get_resolver, reverse
from timing import Timing, rolled_back, timed

from access.keys import issue_key, issue_platform_key, issue_storefront_key
from access.models import ApiKey, User
from catalog.models import Offer
from feeds.models import ScheduledFeed
from feeds.uploads.services import receive_upload
from matcher.names import QUEUE
from partners.appeals.filing import file_appeal
from partners.models import Webhook
from partners.webhooks.services import send_test
from reviews.registry import queues

METHODS = ("get", "post", "put", "patch", "delete")
REPEATED_UNDER = 0.1  # seconds
# For each pattern of names, the queries to try.
QUERIES = {
    "catalog": (
        *("", "q={title}", "q={common_word}", "q={common_word}xq", "category={category_id}"),
        *("seller={seller_id}", "seller={small_seller_id}", "seller={seller_id}&q={common_word}"),
    ),
    "product(-choices|-history|-undo)?": ("id={product}",),
    "product-merge": ("id={product}&q={common_word}", "id={product}&other={other_product}"),
    "product-split": ("id={product}&offer={product_offer}",),
    "offer-history": ("seller={seller}&id={offer}",),
    "queue": ("", "seller={seller_id}", "category={category_id}", "order=oldest"),
    "run": ("id={run}",),
    "version-revert": ("number={version}",),
    "going-live-.*|thresholds?(-preview)?": ("", "category={category_id}"),
    "tags|category-search|sellers|api-search": ("q={common_word}",),
    "tag": ("key={common_word}",),
    "shopper": ("name={shopper}",),
    "portal-offers": ("", "q={common_word}", "show=flagged"),
    "portal-(offer|withdraw|appeal)": ("id={offer}",),
    "api-offers": ("", "flagged=true", "status=withdrawn"),
    "api-(recommendations|similar-users|users)": ("user={shopper}",),
    "api-(similar-products|chosen-together)": ("product={product}",),
    "api-related-tags": ("tag={common_word}",),
    "api-changes": ("after=0",),
}
# The subject that `id` stands for in a path.
IDS = {
    "api-(platform-)?upload.*": "upload_id",
    "api-appeal.*": "appeal_id",
    "api-webhook.*": "webhook_id",
    "api-feed.*": "feed_id",
    "api-offer": "offer",
    "api-product": "product",
}
TAKE_FILES = ("api-uploads", "api-platform-uploads", "portal-receive")


def time_all(subjects: dict[str, Any], chosen: re.Pattern[str]) -> Iterator[Timing]:
    subjects = subjects | _sellers_things(subjects)
    clients, bodies = _clients(subjects), _bodies(subjects)
    quoted = {name: quote(str(value)) for name, value in subjects.items()}
    for name, path in _addresses(get_resolver().url_patterns, subjects):
        if not chosen.search(name):
            continue
        client = next(client for start, client in clients.items() if re.match(start, name))
        for method in METHODS:
            queries = _entry(QUERIES, name) or [""]
            if method != "get":
                queries = [""] if "" in queries else queries[-1:]
            for query in queries:
                url = f"{path}?{query.format_map(quoted)}".removesuffix("?")
                send = partial(_send, client, method, name, url, _entry(bodies, name) or {})
                label = f"{name}: {method.upper()} {url}"
                # The first call loads code. What a page then stores, such as counts, is kept.
                with nullcontext() if method == "get" else rolled_back():
                    if send() == HTTPStatus.METHOD_NOT_ALLOWED:
                        break
                timings = [timed(label, send)]
                if timings[0].seconds < REPEATED_UNDER:
                    timings += [timed(label, send), timed(label, send)]
                yield sorted(timings)[len(timings) // 2]


def _addresses(patterns: Iterable[Any], subjects: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for pattern in patterns:
        if not isinstance(pattern, URLPattern):
            yield from _addresses(pattern.url_patterns, subjects)
        elif name := pattern.name:
            kinds = [queue.kind for queue in queues()] if name in ("queue", "grid") else [QUEUE]
            for kind in kinds:
                known = subjects | {"kind": kind, "id": subjects.get(_entry(IDS, name))}
                parts = {part: known.get(part, 0) for part in pattern.pattern.regex.groupindex}
                yield name, reverse(name, kwargs=parts)


def _entry(table: dict[str, Any], name: str) -> Any:
    return next((entry for names, entry in table.items() if re.fullmatch(names, name)), None)


def _send(client: Client, method: str, name: str, url: str, body: dict[str, Any]) -> int:
    send, cookies = getattr(client, method), deepcopy(client.cookies)
    if method in ("get", "delete"):
        response = send(url)
    elif name in TAKE_FILES and method == "post":
        response = send(url, {"file": _file()})
    elif name.startswith("api-"):
        response = send(url, body or "", content_type="application/json")
    else:
        response = send(url, body)
    response.getvalue()
    client.cookies = cookies  # signed in still, and without the messages
    return int(response.status_code)


def _file() -> SimpleUploadedFile:
    return SimpleUploadedFile("offers.csv", b"id,title\nbenchmark,Kettle\n")


def _clients(subjects: dict[str, Any]) -> dict[str, Client]:
    """By how the names that they may call begin."""

    def client(key: str = "", user: User | None = None) -> Client:
        headers = {"Host": "localhost"} | ({"Authorization": f"Bearer {key}"} if key else {})
        made = Client(headers=headers, raise_request_exception=False)
        if user:
            made.force_login(user)
        return made

    seller = subjects["seller_id"]
    vendor = User.objects.create_user(f"{subjects['admin']}-s", role="seller", seller_id=seller)
    return {
        "portal": client(user=vendor),
        "api-platform": client(issue_platform_key()),
        "api-(lookup|upload|feed|mapping|offer|withdraw|product|appeal|webhook)": client(
            subjects["api_key"]
        ),
        "api-": client(issue_storefront_key()),
        "": client(user=User.objects.get(pk=subjects["user_id"])),
    }


def _sellers_things(subjects: dict[str, Any]) -> dict[str, Any]:
    seller = subjects["seller_id"]
    # Nothing commits, so nothing is ever sent there.
    webhook = Webhook.objects.create(seller_id=seller, url="https://benchmark.invalid")
    feed = ScheduledFeed.objects.create(seller_id=seller, url=webhook.url, every_hours=24)
    offer = Offer.objects.filter(seller=seller).latest("pk")
    appeal = file_appeal(offer=offer, kind="match", product=subjects["product"], note="Timed.")
    return {
        "api_key": issue_key(seller_id=seller),
        "key_id": ApiKey.objects.latest("pk").public_id,
        "upload_id": receive_upload(seller_id=seller, file=_file(), dry_run=True).public_id,
        "feed_id": feed.public_id,
        "appeal_id": appeal.public_id,
        "webhook_id": webhook.public_id,
        "delivery_id": send_test(webhook).public_id,
        "key": subjects["category_id"],
        "photo": subjects["sha256"],
        "size": "small",
    }


def _bodies(subjects: dict[str, Any]) -> dict[str, dict[str, Any]]:
    named = {"seller": subjects["seller"], "id": subjects["offer"]}
    renamed = {"id": subjects["offer"], "title": "Kettle"}
    dispute = {"kind": "match", "product": subjects["product"], "note": "Timed."}
    return {
        "decide": {"verdict": "different"},
        "pass-on": {"note": "Timed."},
        "seller": {"action": "suspend", "reason": "Timed."},
        "import": {"action": "revert"},
        "product-record": {"field": "title", "value": "Kettle"},
        "product-family": {"join": subjects["other_product"]},
        "api-lookup": {"title": subjects["common_word"]},
        "ask-tag": {"key": subjects["common_word"]},
        "ask-pair": {"id": subjects["product"], "other": subjects["other_product"]},
        "portal-keys": {"name": "Timed"},
        "portal-appeal": dispute,
        "api-appeals": dispute | {"offer": subjects["offer"]},
        "api-mapping": {"columns": {"Ware": "title"}},
        "api-offer": {"title": "Kettle"},
        "api-offers": {"offers": [renamed]},
        "api-withdrawals": {"ids": [subjects["offer"]]},
        "api-platform-offers": {"offers": [named | renamed]},
        "api-platform-withdrawals": {"offers": [named]},
        "api-platform-groups": {"groups": [named | {"product": "benchmark"}]},
        "api-events": {"events": [named | {"user": "benchmark", "event": "view"}]},
    }
