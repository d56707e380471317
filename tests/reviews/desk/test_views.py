import re

import pytest
from django.test import Client

from reviews.models import Decision


class Tab:
    """A browser tab on the queue, whose keys do what the buttons on screen say."""

    def __init__(self, curator):
        self.client = Client()
        self.client.force_login(curator)
        self.text = self.client.get("/review/toy").text

    def press(self, key):
        button = re.search(rf'<button[^>]*data-key="{key}"[^>]*>', self.text)[0]
        attributes = dict(re.findall(r'([\w-]+)="([^"]*)"', button))
        form = {"verdict": attributes.get("value", "")}
        response = self.client.post(attributes["data-url"], form, headers={"HX-Request": "true"})
        if response.status_code == 200:
            self.text = response.text
        return response


def test_answer_brings_the_next_item_without_the_frame(ask, ana):
    ask("fig", "plum")
    tab = Tab(ana)
    assert "Is the fig ripe?" in tab.text

    tab.press("y")

    assert "Is the plum ripe?" in tab.text
    assert "Saved: Ripe" in tab.text
    assert "<html" not in tab.text


def test_undo_retraces_answers_and_skips(ask, ana):
    ask("fig", "plum", "pear", "kiwi")
    tab = Tab(ana)
    for key in "ykn":
        tab.press(key)

    seen = [re.search("Is the (.*) ripe", tab.press("u").text)[1] for _ in range(3)]

    assert seen == ["pear", "plum", "fig"]


def test_stale_tab_is_told_and_moves_on(ask, ana):
    ask("fig", "plum")
    stale, other = Tab(ana), Tab(ana)
    other.press("y")

    stale.press("n")

    assert "not saved. You had already answered “Ripe”" in stale.text
    assert "Is the plum ripe?" in stale.text
    assert Decision.objects.get().verdict == "ripe"


def test_refused_answer_gives_its_reason(ask, ana):
    ask("stone")

    response = Tab(ana).press("y")

    assert (response.status_code, response.text) == (409, "A stone is no fruit.")


def test_items_held_by_others_are_not_called_finished(ask, ana, ben):
    ask("fig")
    first = Tab(ana)
    assert "Other curators hold the rest" in Tab(ben).text

    first.press("y")
    assert "The queue is clear" in Tab(ben).text


@pytest.mark.parametrize(
    "path", ["/review/none/items/1/skip", f"/review/toy/items/{10**30}/decide"]
)
def test_unknown_queue_or_item_is_not_found(toy, ana, path):
    assert Tab(ana).client.post(path).status_code == 404
