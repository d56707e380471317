import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from access.keys import issue_key
from catalog.sellers import get_or_create_seller


class Partner(Client):
    def __init__(self, name):
        self.seller_id = get_or_create_seller(name).pk
        self.key = issue_key(seller_id=self.seller_id)
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.key}"})

    def upload(self, text, name="offers.csv", *, headers=None, **fields):
        file = SimpleUploadedFile(name, text.encode())
        return self.post("/api/v1/uploads", {"file": file, **fields}, headers=headers)

    def call(self, request, body=None, *, key=None):
        """As in `call("PUT offers/A", {"title": "Bell"})`."""
        method, address = request.split(" ")
        return self.generic(
            method,
            f"/api/v1/{address}",
            "" if body is None else json.dumps(body),
            "application/json",
            headers={"Idempotency-Key": key} if key else None,
        )

    def read(self, address):
        response = self.call(f"GET {address}")
        assert response.status_code == 200, response.content
        return response.json()


@pytest.fixture
def partner(db):
    return Partner("partner")


@pytest.fixture
def rival(db):
    return Partner("rival")


@pytest.fixture
def import_waiting(db):
    """A function that runs the uploads' job as a worker would, and no other job."""
    from jobs.runner import run_next

    return lambda: run_next(kind="uploads")
