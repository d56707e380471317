"""Schemathesis against a live server. SCHEMA_EXAMPLES=100 makes a deeper search."""

import os
from copy import deepcopy
from functools import partial
from types import SimpleNamespace

import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.testcases import QuietWSGIRequestHandler
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from schemathesis.engine import events, from_schema

from access.api.base import SellerRateThrottle
from access.api.reference import build_schema
from access.keys import issue_platform_key, issue_storefront_key
from feeds.uploads.services import receive_upload
from publishing.publisher import publish_waiting
from tests.support.pictures import store_photo
from tests.support.recalling import Storefront
from tests.support.web import picture

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", "3"))
# A schema cannot say which values the catalog accepts. Such a refusal is a 422 for a seller; for
# the storefront, whose parameters also depend on each other, it is a 400.
ACCEPTED = ["2xx", "3xx", "404", "409", "422", "429"]
REJECTED = ["400", "401", "404", "409", "413", "415", "422"]


def test_schema_is_valid_and_made_without_guessing():
    validate_schema(build_schema())

    assert not GENERATOR_STATS


@pytest.mark.parametrize("address", ["/api/v1/openapi.json", "/api/v1/docs"])
def test_reference_needs_a_key_or_a_sign_in(client, partner, curator, address):
    assert client.get(address).status_code in (302, 401)
    assert client.get(address, headers={"Authorization": "Bearer srt_wrong"}).status_code == 401
    assert b"/api/v1/withdrawals" in partner.get(address).content
    client.force_login(curator)
    assert b"/api/v1/recommendations" in client.get(address).content


@pytest.fixture
def search(live_server, network, monkeypatch):
    """Whatever addresses are generated, nothing but the live server can be reached."""
    address = live_server.thread.httpd.server_address
    network.servers.append(SimpleNamespace(server_address=address, shutdown=int, server_close=int))
    monkeypatch.setenv("no_proxy", "*")
    # Otherwise each answer waits 40 ms between its headers and its body.
    monkeypatch.setattr(QuietWSGIRequestHandler, "disable_nagle_algorithm", True)
    yield partial(search_for_faults, "http://{}:{}".format(*address))
    assert set(network.dialled) == {address[0]}


def search_for_faults(url, key, *, kind, known, accepted):
    """`known` gives some operations parameters that name real things, to reach their answers."""
    config = schemathesis.Config.from_dict(
        {
            "seed": 1,
            "base-url": url,
            "headers": {"Authorization": f"Bearer {key}"},
            "cache": {"enabled": False},
            "suppress-health-check": ["all"],
            "generation": {"max-examples": EXAMPLES, "database": "none"},
            "phases": {
                "coverage": {"enabled": EXAMPLES > 3},
                "stateful": {"enabled": EXAMPLES > 3},
            },
            "checks": {
                "positive_data_acceptance": {"expected-statuses": accepted},
                "negative_data_rejection": {"expected-statuses": REJECTED},
            },
            "operations": [
                # A withdrawn offer is meant to stay readable.
                {"include-path-regex": "offers/", "checks": {"use_after_free": {"enabled": False}}},
                *({"include-path-regex": path, "parameters": known[path]} for path in known),
            ],
        }
    )
    paths = {
        path: methods
        for path, methods in build_schema()["paths"].items()
        if any(each["security"][0] == {f"{kind}Key": []} for each in methods.values())
    }
    schema = deepcopy(build_schema() | {"paths": paths})
    if kind == "seller":  # only the platform's key names a seller
        for each in (each for methods in schema["paths"].values() for each in methods.values()):
            each["parameters"] = [one for one in each["parameters"] if one["name"] != "seller"]
    chosen = schemathesis.openapi.from_dict(schema, config=config)

    faults, answered = set(), set()
    for event in from_schema(chosen).execute():
        if isinstance(event, events.NonFatalError | events.FatalError):
            faults.add(repr(getattr(event, "value", None) or event.exception))
        elif isinstance(event, events.ScenarioFinished):
            record = event.recorder
            for case, checks in record.checks.items():
                response = record.interactions[case].response
                if response.status_code < 300:
                    answered.add(record.cases[case].value.operation.label)
                for failed in filter(None, (check.failure_info for check in checks)):
                    faults.add(
                        f"{failed.failure}\n{response.content[:300]}\n{failed.code_sample[:500]}"
                    )
    assert not faults, "\n\n".join(sorted(faults))
    return answered


def test_sellers_api_keeps_to_its_schema(search, partner, import_waiting, network, monkeypatch):
    monkeypatch.setattr(SellerRateThrottle, "THROTTLE_RATES", {"seller": "1000000/day"})
    network.names["shop.example"] = ["93.184.216.34"]
    text = "id,title,price,product_type,gtin\nA-1,Bell,5,Bells,1\nA-2,Pump,,Pumps,\nA-3,,,,\n"
    partner.upload(text)
    upload = partner.upload(text, dry_run="true").json()
    import_waiting()
    disputed = {"offer": "A-1", "kind": "category", "category": "Pumps", "note": "Wrong."}
    appeal = partner.call("POST appeals", disputed).json()
    webhook = partner.call("POST webhooks", {"url": "https://shop.example/"}).json()
    known = {
        "uploads/": {"path.id": upload["id"]},
        "appeals/": {"path.id": appeal["id"]},
        "webhooks/.*/": {"path.id": webhook["id"]},
        "products/": {"path.id": partner.read("offers/A-1")["product"]},
    }

    answered = search(partner.key, kind="seller", known=known, accepted=ACCEPTED)

    assert len(answered) >= 20


def test_platforms_api_keeps_to_its_schema(search, import_waiting):
    file = SimpleUploadedFile("all.csv", b"seller,id,title\nacme,A-1,Bell\n")
    upload = receive_upload(seller_id=None, file=file, dry_run=True)
    import_waiting()
    known = {"uploads/": {"path.id": str(upload.public_id)}}

    answered = search(issue_platform_key(), kind="platform", known=known, accepted=ACCEPTED)

    assert len(answered) >= 9


def test_storefronts_api_keeps_to_its_schema(search, tmp_path):
    shop = Storefront(tmp_path).stock().campers(10).build()
    publish_waiting()
    known = {
        "similar-users": {"query.user": "camper1"},
        "similar-products": {"query.product": shop.offer("tent0").product.public_id},
        "related-tags": {"query.tag": "tent"},
        "changes": {"query.after": "0"},
        "catalog": {"query.page": "0.0"},
        "photos/": {"path.photo": store_photo(picture()).sha256, "path.size": "small"},
    }

    answered = search(
        issue_storefront_key(), kind="storefront", known=known, accepted=[*ACCEPTED, "400"]
    )

    assert len(answered) == 10
