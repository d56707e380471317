"""A seller's user at the portal, and its program at the API."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from access.keys import issue_key
from access.models import User
from catalog.models import Offer
from catalog.sellers import get_or_create_seller
from feeds.batches import put_offers
from feeds.uploads.selectors import uploads_of
from jobs.runner import run_next
from tests.conftest import PASSWORD


def seller_user(name):
    return User.objects.create_user(name, PASSWORD, "seller", get_or_create_seller(name).pk)


class Portal(Client):
    def __init__(self, name, **options):
        super().__init__(**options)
        self.user = seller_user(name)
        self.seller_id = self.user.seller_id
        self.force_login(self.user)

    def stock(self, *ids, **values):
        objects = [{"id": name, "title": f"Kettle {name}"} | values for name in ids]
        assert not put_offers(seller_id=self.seller_id, objects=objects).rejected
        return [self.offers().get(external_id=name) for name in ids]

    def offers(self):
        return Offer.objects.filter(seller=self.seller_id).order_by("external_id")

    def drop(self, content, mode="merge", name="offers.csv"):
        """Send a file, and return its page once it is checked."""
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        self.page = self.post("/portal/uploads", {"file": file, "mode": mode})["Location"]
        return self.settle()

    def press(self, action, **data):
        """Send one of the forms of the last upload's page."""
        response = self.post(f"{self.page}/{action}", data)
        assert response["Location"] == self.page
        return self.settle()

    def confirm(self):
        return self.press("confirm", step=self.get(self.page).context["step"])

    def settle(self):
        run_next(kind="uploads")
        return self.get(self.page)

    def last_upload(self):
        return uploads_of(self.seller_id).latest("pk")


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
