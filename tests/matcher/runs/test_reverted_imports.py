import pytest

from catalog.models import Import
from catalog.policies import pause
from catalog.policies.services import set_policies
from catalog.products.choices import choose, chosen_for
from catalog.products.membership import Cause
from common.progress import SILENT
from feeds.reverts.preview import preview_revert
from feeds.reverts.services import revert_import
from matcher import names
from matcher.models import Judgement
from matcher.pipeline.changes import notice_changes, record_scored


@pytest.fixture
def shop(market):
    market.set(merge_at=0.9, review_at=0.3)
    market.add("abcd", title="Brass bicycle bell")
    rescore(market, ab=0.99, cd=0.99)
    return market


def rescore(market, **scores):
    """A run, with these scores in place of the models'."""
    changes = notice_changes(Cause("run", "test"), SILENT)
    market.scores(**scores)
    record_scored(changes)
    market.regroup()


def latest():
    return Import.objects.latest("pk")


def revert(record):
    return revert_import(import_id=record.pk, admin=None)


@pytest.mark.parametrize("is_paused", [False, True])
def test_created_offer_leaves_and_what_it_joined_comes_apart(shop, is_paused):
    before = shop.product_ids()
    shop.add("e")
    rescore(shop, ae=1, be=1, ce=1, de=1)
    shop.scores(ac=0.89, ad=0.89, bc=0.89, bd=0.89)
    shop.regroup()
    assert shop.groups() == ["abcde"]
    set_policies(values={pause.POLICY: str(is_paused).lower()})
    assert preview_revert(latest()).counts["moved"] == 3

    revert(latest())
    shop.regroup()

    assert shop.groups() == ["ab", "cd", "e"]
    assert shop.product_ids().items() >= before.items()
    assert not any("e" in pair for pair in shop.asked())


@pytest.mark.parametrize("is_imported", [False, True])
def test_reused_id_gets_back_its_product_its_decision_and_its_title(shop, curator, is_imported):
    if is_imported:
        shop.adopt(a="X", b="X")
    shop.label(("ab", 1))
    choose(product=shop.offer("a").product, field="title", value="The bell", curator=curator)
    before = shop.product_ids()
    shop.add("a", title="Steel kettle 2 l")
    bad = latest()
    rescore(shop, ab=0, ac=0.99, ad=0.99)
    assert shop.groups() == ["acd", "b"]

    revert(bad)

    assert shop.product_ids() == before
    assert Judgement.objects.get().same
    assert "ab" not in shop.asked()
    product = shop.offer("a").product_id
    assert chosen_for([product])[product].in_force["title"].offer == shop.offer("a")
    rescore(shop, ab=0.99, ac=0, ad=0)
    assert shop.product_ids() == before
    assert (shop.offer("a").imported_product is not None) == is_imported


def test_later_decisions_and_later_offers_stay(shop, curator):
    shop.add("e")
    bad = latest()
    shop.add("f")
    rescore(shop, ae=1, be=1, af=1, bf=1, ef=1, ac=0.5)
    shop.decide("ac", names.SAME, curator)
    assert shop.groups() == ["abcdef"]

    revert(bad)

    assert shop.groups() == ["abcdf", "e"]


def test_groups_file_is_taken_back_but_for_a_decision_since(shop):
    before = shop.product_ids()
    shop.adopt(a="X", c="X", b="Y", d="Y")
    bad = latest()
    shop.label(("cd", 0))

    revert(bad)

    assert shop.groups() == ["ab", "c", "d"]
    assert [shop.product_ids()[name] for name in "abc"] == [before[name] for name in "abc"]


def test_the_preview_of_a_revert_has_its_very_counts_and_changes_nothing(trained, monkeypatch):
    before = trained.product_ids()
    foreseen = preview_revert(latest())

    assert trained.product_ids() == before
    assert latest().revert_ordered_at is None
    with monkeypatch.context() as large:
        large.setattr("feeds.reverts.preview.MOST_TRIED", 10)
        assert "moved" not in preview_revert(latest()).counts
    assert revert(latest()).outcome == foreseen.counts
    assert foreseen.counts["moved"] > 20
