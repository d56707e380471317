import json

import pytest
from django.db import OperationalError
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import APIView

from access.api.base import SellerRateThrottle, StorefrontRateThrottle
from access.keys import issue_key, issue_storefront_key, revoke_keys
from access.models import ApiKey
from common.errors import Refused

pytestmark = pytest.mark.django_db


class Probe(APIView):
    error = None

    def get(self, request):
        if self.error:
            raise self.error
        return Response({"seller": request.auth.seller_id})


@pytest.fixture
def call(rf):
    def call_probe(authorization, error=None):
        request = rf.get("/", headers={"Authorization": authorization} if authorization else {})
        return Probe.as_view(error=error)(request).render()

    return call_probe


def test_key_names_its_seller_and_is_not_stored(call):
    key = issue_key(seller_id=7)

    assert call(f"bearer  {key}").data == {"seller": 7}
    assert key not in str(ApiKey.objects.values().get())


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer srt_wrong", "Bearer é", "Token {key}"])
def test_request_without_a_good_key_gets_a_401_problem(call, header):
    response = call(header and header.format(key=issue_key(seller_id=7)))

    assert response.status_code == json.loads(response.text)["status"] == 401
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.headers["WWW-Authenticate"] == "Bearer"


def test_revoking_ends_one_sellers_keys(call):
    revoked, kept = issue_key(seller_id=7), issue_key(seller_id=8)

    revoke_keys(seller_id=7)

    assert [call(f"Bearer {key}").status_code for key in (revoked, kept)] == [401, 200]


def test_each_seller_has_one_rate_limit_for_all_its_keys(call, monkeypatch):
    monkeypatch.setattr(SellerRateThrottle, "THROTTLE_RATES", {"seller": "2/day"})
    monkeypatch.setattr(SellerRateThrottle, "timer", lambda _: 0)

    responses = [call(f"Bearer {issue_key(seller_id=seller)}") for seller in (7, 7, 7, 8)]

    assert [response.status_code for response in responses] == [200, 200, 429, 200]
    assert "Retry-After" in responses[2].headers


def test_view_admits_only_sellers_unless_it_says_otherwise(call):
    assert call(f"Bearer {issue_storefront_key()}").status_code == 403
    assert call("Bearer srf_wrong").status_code == 401


def test_storefront_key_has_its_own_limit_for_each_period(client, monkeypatch):
    monkeypatch.setattr(StorefrontRateThrottle, "THROTTLE_RATES", {"storefront": "2/minute"})
    busy, quiet = issue_storefront_key(), issue_storefront_key()

    def erase(key, second):
        monkeypatch.setattr(StorefrontRateThrottle, "timer", lambda _: second)
        return client.delete("/api/v1/users?user=ana", headers={"Authorization": f"Bearer {key}"})

    responses = [erase(busy, 0), erase(busy, 1), erase(busy, 45), erase(quiet, 46), erase(busy, 60)]

    assert [response.status_code for response in responses] == [204, 204, 429, 204, 204]
    assert responses[2].headers["Retry-After"] == "15"


@pytest.mark.parametrize(
    ("error", "status", "detail"),
    [
        (Refused("The file is empty."), 400, "The file is empty."),
        (ValidationError({"file": ["This is required."]}), 400, "file: This is required."),
        (OperationalError(), 503, "The database is busy or cannot be reached. Try again shortly."),
        (RuntimeError("a secret"), 500, "The request failed on our side."),
    ],
)
def test_errors_are_problem_details(call, error, status, detail):
    response = call(f"Bearer {issue_key(seller_id=7)}", error)

    problem = json.loads(response.text)
    assert (response.status_code, problem["status"], problem["detail"]) == (status, status, detail)


def test_unknown_api_address_is_a_problem_too(client):
    response = client.post("/api/v1/nothing")

    assert response.status_code == 404
    assert response.headers["Content-Type"] == "application/problem+json"
