"""A curator at the desk, through HTTP. Offers are named by their ids."""

from django.urls import reverse

from matcher import names
from reviews.models import ReviewItem
from tests.support.gridding import signed_in


def lead_with(market, pair, *, blind=False):
    """Put an open pair first in the queue, with or without its score."""
    item = market.item(pair)
    ReviewItem.objects.filter(pk=item.pk).update(
        priority=100, payload=item.payload | {"blind": blind}
    )


class Desk:
    def __init__(self, user, kind=names.QUEUE, **filters):
        self.client, self.kind, self.filters = signed_in(user), kind, filters
        self.page = self.client.get(self.url("queue"))

    def url(self, name, *keys):
        return reverse(name, args=[self.kind, *keys], query=self.filters)

    def send(self, url, **body):
        response = self.client.post(url, body, headers={"HX-Request": "true"})
        if response.status_code == 200:
            self.page = response
        return response

    @property
    def item(self):
        return self.page.context["item"]

    @property
    def notice(self):
        return self.page.context["notice"].text

    @property
    def lines(self):
        shown = self.page.context.get("lines") or ()
        return {line.product.offer.external_id: line for line in shown}

    @property
    def candidates(self):
        return "".join(self.lines)

    @property
    def ticked(self):
        return "".join(name for name, line in self.lines.items() if line.candidate.is_likely)

    def prepared(self, **body):
        """A function that sends the answer to what is on screen now."""
        url, seen = self.url("decide", self.item.pk), self.page.context["seen"]
        return lambda: self.send(url, seen=seen, **body)

    def ticking(self, ticked, **marked):
        answers = dict.fromkeys(ticked, names.SAME) | marked
        rows = [
            f"{line.token}:{answers.get(name, names.DIFFERENT)}"
            for name, line in self.lines.items()
        ]
        return self.prepared(row=rows)

    def settle(self, ticked, **marked):
        return self.ticking(ticked, **marked)()

    def answer(self, verdict, **detail):
        return self.prepared(verdict=verdict, **{f"detail-{k}": v for k, v in detail.items()})()

    def undo(self):
        """As the button on screen does. None if that is disabled."""
        button = self.page.text.partition('data-key="u"')[2].partition(">")[0]
        if url := button.partition('data-url="')[2].partition('"')[0]:
            return self.send(f"{url}?{self.page.context['filters'].query}")
        return None
