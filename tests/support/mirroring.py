"""A storefront that keeps its own copy of the catalog, through the API alone."""

from collections import Counter

from django.test import Client

from access.keys import issue_storefront_key
from catalog.policies.services import load_policies
from publishing.differences import live_under, pending
from publishing.publisher import publish_waiting


class Mirror:
    def __init__(self, limit=200):
        self.client = Client(headers={"Authorization": f"Bearer {issue_storefront_key()}"})
        self.limit, self.products, self.cursor, self.number = limit, {}, "0", None

    def get(self, address, **query):
        return self.client.get(f"/api/v1/{address}", query)

    def read(self, address, **query):
        response = self.get(address, limit=self.limit, **query)
        assert response.status_code == 200, response.content
        return response.json()

    def take_snapshot(self, between_pages=lambda: None):
        pages = [self.read("catalog")]
        while page := pages[-1]["next_page"]:
            between_pages()
            pages.append(self.read("catalog", page=page))
        records = [record for page in pages for record in page["products"]]
        self.products, self.number = {record["id"]: record for record in records}, None
        (self.cursor,) = {page["cursor"] for page in pages}
        assert len(self.products) == len(records)
        self.check()
        return self

    def follow(self):
        """Apply the feed to its end, and return the changes."""
        changes, has_more = [], True
        while has_more:
            page = self.read("changes", after=self.cursor)
            for change in page["changes"]:
                assert self.number in (None, change["number"] - 1)
                self.number = change["number"]
                self.products.pop(change["product"], None)
                if change["record"]:
                    self.products[change["product"]] = change["record"]
            self.check()
            changes += page["changes"]
            self.cursor, has_more = page["cursor"], page["has_more"]
        return changes

    def catch_up(self):
        """Publish and follow. Fails if the publisher has not heard of something."""
        publish_waiting()
        assert list(pending(live_under(load_policies()))) == []
        return self.follow()

    def news(self):
        return [(change["type"], change["product"]) for change in self.catch_up()]

    def check(self):
        records = self.products.values()
        held = Counter((o["seller"], o["id"]) for record in records for o in record["offers"])
        assert set(held.values()) <= {1}
        targets = {record["redirect_to"] for record in records} - {None}
        assert all(self.products[target]["offers"] for target in targets)

    def product_ids(self):
        return {o["id"]: name for name, record in self.products.items() for o in record["offers"]}

    def product_of(self, offer):
        return self.products[self.product_ids()[offer]]
