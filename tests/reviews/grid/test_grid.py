import pytest
from django.urls import reverse

from catalog.categories.paths import find_category
from recall.review.asking import ask_about_edge, ask_about_pair, ask_about_tag
from reviews.grid.tiles import SCREENFUL
from reviews.models import Decision, ReviewItem
from reviews.selectors import open_items, standing_decisions
from reviews.services import record_decision
from tests.support import flagging
from tests.support.gridding import Grid, queries_for, signed_in
from tests.support.matching import Market
from tests.support.recalling import Storefront


@pytest.fixture
def market(db):
    market = Market()
    market.add("abcdef")
    market.scores(ab=0.6, cd=0.6, ef=0.6)
    market.regroup()
    return market


def test_ticked_tiles_are_settled_at_once_and_undone_as_one(market, ana):
    grid = Grid(ana, "match")
    ticked = [market.item("ab"), market.item("cd")]

    grid.answer("same", ticked)
    assert market.groups() == ["ab", "cd", "e", "f"]
    assert grid.items == [market.item("ef")]

    grid.undo()
    assert market.groups() == list("abcdef")
    assert (len(grid.items), set(grid.ticked)) == (3, set(ticked))


def test_two_curators_get_different_tiles(ask, ana, ben):
    items = ask(*(f"fig{n}" for n in range(SCREENFUL + 3)))

    assert Grid(ana, "toy").items == items[:SCREENFUL]
    assert Grid(ben, "toy").items == items[SCREENFUL:]


def test_skipped_screenful_waits_and_comes_back_on_undo(ask, ana):
    items = ask(*(f"fig{n}" for n in range(SCREENFUL + 1)))
    grid = Grid(ana, "toy")

    grid.skip()
    assert grid.items == items[SCREENFUL:]
    grid.undo()
    assert set(grid.items) == set(items[:SCREENFUL])


def test_answer_sent_twice_is_recorded_once(ask, ana):
    items, grid = ask("fig", "plum"), Grid(ana, "toy")

    for _ in range(2):
        page = grid.send(grid.url("grid-decide"), items, verdict="ripe")
        assert "Saved: Ripe · “fig” and 1 more" in page.text
    assert Decision.objects.count() == 2


@pytest.mark.parametrize("place", range(4))
def test_refused_tile_is_named_and_every_tick_is_kept(ask, ana, place):
    keys = ["fig", "plum", "pear"]
    keys.insert(place, "stone")
    items, grid = ask(*keys), Grid(ana, "toy")

    grid.answer("ripe", items)

    assert "marked tile: stone." in grid.page.text
    assert "A stone is no fruit." in grid.page.text
    assert grid.ticked == items
    assert not Decision.objects.exists()


def test_tiles_that_only_together_contradict_a_decision_save_nothing(market, ana, ben):
    market.scores(ac=0.6, bc=0.6)
    market.regroup()
    market.decide("ac", "different", ben)
    grid = Grid(ana, "match")
    clashing = [market.item("ab"), market.item("bc")]

    grid.answer("same", [*clashing, market.item("ef")])

    assert grid.page.context["refusal"].item_id in [item.pk for item in clashing]
    assert "contradicts earlier decisions" in grid.page.text
    assert market.groups() == list("abcdef")


def test_tile_that_changed_meanwhile_is_left_open_and_unticked(market, ana):
    grid = Grid(ana, "match")
    market.add("a", title="Offer a, second edition")

    grid.answer("same", grid.items)

    assert market.groups() == ["a", "b", "cd", "ef"]
    assert (grid.items, grid.ticked) == ([market.item("ab")], [])
    assert "It changed meanwhile." in grid.page.text


def test_answer_that_another_curator_gave_first_stands(ask, ana, ben):
    items, grid = ask("fig", "plum"), Grid(ana, "toy")
    record_decision(item_id=items[0].pk, curator=ben, verdict="green")

    grid.answer("ripe", items)

    answers = dict(standing_decisions("toy").values_list("item__key", "verdict"))
    assert answers == {"fig": "green", "plum": "ripe"}
    assert "1 ticked tile was left out" in grid.page.text


def test_blind_item_shows_no_score(ask, ana):
    fig, _ = ask("fig", "plum")
    ReviewItem.objects.filter(pk=fig.pk).update(payload={"blind": True}, score=0.97)

    page = Grid(ana, "toy").page.text

    assert "Score 50%" in page
    assert "97%" not in page


def test_filtered_offers_are_moved_together(db, ana):
    flagging.sound_catalog()
    strays = flagging.flood(3)
    flagging.stray("Stray kettle", path=flagging.LAMPS, suggested=[flagging.KETTLES])
    grid = Grid(ana, "anomalies", category=find_category(flagging.KETTLES).pk)
    assert len(grid.items) == 3

    grid.answer("wrong_photo", grid.items)
    assert "does not apply" in grid.page.text

    grid.answer("move", grid.items, **{"detail-category": find_category(flagging.PHONES).pk})
    assert flagging.filed_under(strays) == [flagging.PHONES] * 3
    assert "Move → Tech &gt; Phones" in grid.client.get(reverse("my-decisions")).text


def test_tags_edges_and_products_have_grids_that_drop_what_is_moot(db, tmp_path, ana):
    shop = Storefront(tmp_path).stock().campers(10).build()
    tent, stove = (shop.offer(name).product.public_id for name in ("tent0", "stove0"))
    ask_about_pair(public_id=tent, other_id=stove, curator=ana)
    ask_about_edge(key="mug", other_key="tent", curator=ana)
    ask_about_tag(key="mug", curator=ana)
    for kind in ("edges", "tags", "similar"):
        ReviewItem.objects.filter(kind=kind, leased_to=None).delete()
    edge = open_items("edges").get()
    assert "Gas stove" in Grid(ana, "similar").page.text
    assert Grid(ana, "edges").items == [edge]

    tags = Grid(ana, "tags")
    tags.answer("ban", tags.items)

    assert Grid(ana, "edges").items == []
    assert not open_items("edges").exists()


def test_nothing_ticked_is_refused_and_appeals_have_no_grid(ask, ana):
    ask("fig")
    grid = Grid(ana, "toy")

    assert grid.send(grid.url("grid-decide"), verdict="ripe").status_code == 409
    assert grid.client.get(reverse("grid", args=["appeals"])).status_code == 404


def test_more_tiles_take_no_more_queries(market, ana):
    client, url = signed_in(ana), reverse("grid", args=["match"])
    few = queries_for(client, url)
    market.add("ghijkl")
    market.scores(gh=0.6, ij=0.6, kl=0.6)
    market.regroup()

    assert queries_for(client, url) == few <= 35
