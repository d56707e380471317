"""A curator at a grid, through HTTP."""

from urllib.parse import urlencode

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def queries_for(client, url):
    client.get(url)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)


class Grid:
    def __init__(self, user, kind, **filters):
        self.client, self.kind, self.filters = signed_in(user), kind, filters
        self.page = self.client.get(self.url("grid"))

    def url(self, name):
        return reverse(name, args=[self.kind], query=self.filters)

    @property
    def items(self):
        return [tile.item for tile in self.page.context["tiles"]]

    @property
    def ticked(self):
        return [item for item in self.items if item.pk in self.page.context["ticked"]]

    def send(self, url, ticked=(), **more):
        body = {
            "shown": [item.pk for item in self.items],
            "ticked": [item.pk for item in ticked],
            "seen": " ".join(tile.seen for tile in self.page.context["tiles"]),
        }
        return self.client.post(url, body | more, headers={"HX-Request": "true"})

    def answer(self, verdict, ticked, **more):
        self.page = self.send(self.url("grid-decide"), ticked, verdict=verdict, **more)

    def skip(self):
        self.page = self.send(self.url("grid-skip"))

    def undo(self):
        self.page = self.send(f"{self.page.context['undo_url']}?{urlencode(self.filters)}")
