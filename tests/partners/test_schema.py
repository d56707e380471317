"""Schemathesis against the API, in this process. SCHEMA_EXAMPLES=200 makes a deeper search."""

import os

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from schemathesis.engine import events, from_schema

from access.api import SellerRateThrottle
from access.api_reference import build_schema
from access.keys import issue_storefront_key
from tests.support.recalling import Storefront

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", "3"))
# A schema cannot say which values the catalog accepts. Such a refusal is a 422 for a seller; for
# the storefront, whose parameters also depend on each other, it is a 400.
ACCEPTED = ["2xx", "3xx", "404", "409", "422"]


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


def search_for_faults(key, *, storefront, known, accepted):
    """`known` gives some operations parameters that name real things, to reach their answers."""
    config = schemathesis.Config.from_dict(
        {
            "seed": 1,
            "headers": {"Authorization": f"Bearer {key}"},
            "cache": {"enabled": False},
            "suppress-health-check": ["all"],
            "generation": {"max-examples": EXAMPLES, "database": "none"},
            "phases": {
                "coverage": {"enabled": EXAMPLES > 3},
                "stateful": {"enabled": EXAMPLES > 3},
            },
            "checks": {"positive_data_acceptance": {"expected-statuses": accepted}},
            "operations": [
                {"include-path-regex": path, "parameters": values} for path, values in known.items()
            ],
        }
    )
    schema = schemathesis.openapi.from_dict(build_schema(), config=config)
    schema.app, schema.location = get_wsgi_application(), "/api/v1/openapi.json"
    chosen = schema.include(tag="Storefront") if storefront else schema.exclude(tag="Storefront")

    faults, answered = set(), set()
    for event in from_schema(chosen).execute():
        if isinstance(event, events.NonFatalError | events.FatalError):
            faults.add(repr(getattr(event, "value", None) or event.exception))
        elif isinstance(event, events.ScenarioFinished):
            record = event.recorder
            for case, checks in record.checks.items():
                if record.interactions[case].response.status_code < 300:
                    answered.add(record.cases[case].value.operation.label)
                for failed in filter(None, (check.failure_info for check in checks)):
                    faults.add(f"{failed.failure}\n{failed.code_sample}")
    assert not faults, "\n\n".join(sorted(faults))
    return answered


def test_sellers_api_keeps_to_its_schema(
    transactional_db, partner, import_waiting, network, monkeypatch
):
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

    answered = search_for_faults(partner.key, storefront=False, known=known, accepted=ACCEPTED)

    print(len(answered), sorted(answered))
    assert len(answered) >= 18
    assert network.dialled == []


def test_storefronts_api_keeps_to_its_schema(transactional_db, tmp_path):
    shop = Storefront(tmp_path).stock().campers(10).build()
    known = {
        "similar-users": {"query.user": "camper1"},
        "similar-products": {"query.product": shop.offer("tent0").product.public_id},
        "related-tags": {"query.tag": "tent"},
    }

    answered = search_for_faults(
        issue_storefront_key(), storefront=True, known=known, accepted=[*ACCEPTED, "400"]
    )

    assert len(answered) == 7
