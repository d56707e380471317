"""When a product parts, its id stays with the part that a curator kept, or else the larger."""

from itertools import combinations

import pytest

from catalog.selectors import resolve_product
from matcher.core.features.conflicts import Conflict
from matcher.runs.reverts import revert_run
from tests.support.arranging import appeal, merge, split, undo
from tests.support.bad_days import group


@pytest.fixture
def market(market):
    """The product abc, under the id of a, which is its oldest offer."""
    market.add("abcde")
    market.set(merge_at=0.8, review_at=0.01, audit_share=0)
    market.scores(ab=0.85, ac=0.85, bc=0.99)
    group()
    assert market.groups() == ["abc", "d", "e"]
    return market


def holders(market, public_id):
    return "".join(sorted(name for name, has in market.product_ids().items() if has == public_id))


def different_on_the_desk(market, curator):
    market.scores(ab=0.1, ac=0.1)
    market.regroup()
    return market.decide(market.queue()[0], "different", curator)


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize(
    "eject",
    [
        lambda market, curator: split(market, "a", curator),
        lambda market, curator: appeal(market, "a", curator),
        lambda market, curator: appeal(market, "a", curator, wants="d"),
        different_on_the_desk,
    ],
)
def test_the_oldest_offer_leaves_without_the_id_and_an_undo_restores_all(
    market, curator, eject, paused
):
    before = market.product_ids()
    market.set(paused=paused)

    decision = eject(market, curator)
    after = market.product_ids()
    assert (holders(market, before["a"]), after["d"]) == ("bc", before["d"])

    undo(decision)
    assert market.product_ids() == before
    assert resolve_product(after["a"]).public_id in (before["a"], before["d"])


def test_a_labels_file_leaves_the_id_with_the_larger_part(market):
    known = market.product_ids()["a"]
    market.label(("ab", 0))

    assert holders(market, known) == "bc"


@pytest.mark.parametrize("cause", ["edit", "merge_at", "must_agree"])
def test_a_run_leaves_the_id_with_the_larger_part(market, cause):
    known = market.product_ids()["a"]
    if cause == "edit":
        market.add("a", voltage="220")
        for pair in ("ab", "ac"):
            market.compare(pair, 0.4, conflict=Conflict.VETO)
    elif cause == "merge_at":
        market.set(merge_at=0.9)
    else:
        market.add("a", author="One")
        market.add("bc", author="Two")
        market.set(must_agree="author")
    market.regroup()

    assert holders(market, known) == "bc"


@pytest.mark.parametrize("imported", [False, True])
@pytest.mark.parametrize(("leaving", "kept"), [("ab", "c"), ("bc", "a")])
def test_the_part_that_a_curator_kept_has_the_id_however_small(
    market, curator, imported, leaving, kept
):
    if imported:
        market.adopt(a="X", b="X", c="X")
    before = market.product_ids()

    decision = split(market, leaving, curator)
    market.regroup()
    assert holders(market, before["a"]) == kept

    undo(decision)
    assert market.product_ids() == before


def test_an_appeal_against_a_product_of_two_leaves_the_id_with_the_other_offer(market, curator):
    market.scores(de=0.9)
    market.regroup()
    known = market.product_ids()["d"]

    appeal(market, "d", curator)

    assert holders(market, known) == "e"


def test_an_offer_that_changes_product_does_not_rename_the_one_that_it_joins(market, curator):
    before = market.product_ids()

    appeal(market, "b", curator, wants="d")

    assert market.product_ids() == before | {"b": before["d"]}


def test_an_imported_id_does_not_pass_to_a_part_that_left_earlier(market, curator):
    market.adopt(**dict.fromkeys("abcde", "X"))
    split(market, "ab", curator)
    split(market, "cd", curator, singly=True)

    assert holders(market, "X") == "e"


@pytest.mark.parametrize("leaving", ["a", "abc", "d"])
def test_undoing_a_split_and_then_the_merge_before_it_gives_back_both_ids(market, curator, leaving):
    before = market.product_ids()
    merge(market, "ad", curator)
    undo(split(market, leaving, curator))

    undo(curator.decisions.filter(verdict="same", superseded_by=None).get())

    assert market.product_ids() == before


def test_undoing_a_merge_does_not_bring_back_an_id_that_an_offer_had_left(market, curator):
    split(market, "a", curator)
    before = market.product_ids()

    undo(merge(market, "ab", curator))

    assert market.product_ids() == before


@pytest.mark.parametrize("how", ["revert", "policy"])
def test_a_merge_that_an_admin_reverses_gives_each_product_its_id_again(market, admin, how):
    market.add("fg")
    market.scores(**{one + other: 0.9 for one, other in combinations("efg", 2)})
    group()
    before = market.product_ids()
    market.scores(de=0.6, df=0.6, dg=0.6)
    market.set(merge_at=0.5)
    run = group()
    assert holders(market, before["d"]) == "defg"

    if how == "revert":
        revert_run(run_id=run.pk, admin=admin)
    else:
        market.set(merge_at=0.8)
        group()

    assert market.product_ids() == before
