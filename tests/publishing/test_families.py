"""Variant families, as a storefront gets them. The matcher's findings are stored by hand."""

import pytest

from catalog.families import arranging
from catalog.models import Import
from catalog.products.choices import announce
from common.errors import Refused
from console.going_live.table import difference_table
from feeds.importing.withdrawals import withdraw_offers
from feeds.reverts.services import revert_import
from matcher.core.automation.findings import Finding
from matcher.models import Pair
from matcher.selectors import likeliest_products

PHONES = {"d": "Orbit X2 64GB gold", "e": "Orbit X2 64GB grey", "f": "Orbit X2 128 GB cinza"}


def alike(market, *pairs):
    for pair in pairs:
        market.compare(pair, 0.5)
        left, right = market.keys(pair)
        Pair.objects.filter(left=left, right=right).update(findings=Finding.LIKE_VARIANTS)
        announce([left, right])


@pytest.fixture
def phones(market, mirror):
    for name, title in PHONES.items():
        market.add(name, title=title, product_type="Phones")
    alike(market, "de", "ef")
    mirror.catch_up()
    return market


def families(mirror):
    """For one-letter ids, as in {"de": "F-…"}."""
    mirror.catch_up()
    members = {}
    for name in sorted(mirror.product_ids()):
        if family := mirror.product_of(name)["family"]:
            members[family["id"]] = members.get(family["id"], "") + name
    return {names: family for family, names in members.items()}


def keys(market, names):
    return [market.offer(name).product_id for name in names]


def test_variants_of_several_sellers_share_an_id_and_one_spelling(phones, mirror):
    assert list(families(mirror)) == ["def"]
    assert [mirror.product_of(name)["family"]["axes"] for name in "def"] == [
        {"colour": "Gold", "capacity": "64 GB"},
        {"colour": "Grey", "capacity": "64 GB"},
        {"colour": "Grey", "capacity": "128 GB"},
    ]


def test_id_outlasts_new_members_merges_and_withdrawals(phones, mirror):
    [family] = families(mirror).values()

    phones.add("g", title="Orbit X2 64GB blue")
    alike(phones, "dg")
    assert families(mirror) == {"defg": family}
    phones.adopt(d="NEW", e="NEWER")
    assert families(mirror) == {"defg": family}
    for name in "efg":
        withdraw_offers(seller_id=phones.offer(name).seller_id, ids=[name])
    assert families(mirror) == {}
    phones.add("e", title=PHONES["e"], product_type="Phones")
    assert families(mirror) == {"de": family}


@pytest.mark.parametrize(
    ("one", "other", "axes"),
    [
        ({"title": "Tea 50g"}, {"title": "Tea 100 g"}, {"weight": "100 g"}),
        ({"sabor": "Menta"}, {"flavour": "Lime"}, {"flavour": "Lime"}),
        ({"blend": "Assam"}, {"blend": "Ceylon"}, {"blend": "Ceylon"}),
        ({"title": "Tea Assam"}, {"title": "Tea Ceylon"}, {"variant": "Ceylon"}),
    ],
)
def test_item_group_is_one_sellers_and_its_axes_are_what_differs(market, mirror, one, other, axes):
    group = {"seller": "acme", "title": "Tea", "item_group_id": "G1"}
    strangers = group | {"id": "f", "seller": "bolt"}, group | {"id": "g", "title": "Hammer"}
    market.upload(group | {"id": "d"} | one, group | {"id": "e"} | other, *strangers)

    assert list(families(mirror)) == ["de"]
    assert mirror.product_of("e")["family"]["axes"] == axes


@pytest.mark.parametrize("other", ["Cola 350ml", "Cola 2L pack of 6"])
def test_alike_offers_are_no_family_unless_only_an_axis_differs(market, mirror, other):
    market.add("d", title="Cola 350 ml pack of 12")
    market.add("e", title=other)
    alike(market, "de")

    assert families(mirror) == {}


@pytest.mark.parametrize(
    "other", ["Orbit X2 Max Blue", "Orbit Fold AB1234K Black", "Orbit CD5678 Blue"]
)
def test_no_chain_of_likenesses_joins_two_lines(market, mirror, other):
    for name, title in {"d": "Orbit X2 AB1234K Black", "e": "Orbit Red", "f": other}.items():
        market.add(name, title=title)
    alike(market, "de", "ef")

    assert [len(members) for members in families(mirror)] == [2]


def test_curators_part_and_join_and_undo_brings_the_ids_back(phones, mirror, curator):
    before = families(mirror)
    d, _, f, x = keys(phones, "defx")

    arranging.part_family(product=d, leaving=[f], curator=curator)
    assert families(mirror) == {"de": before["def"]}
    arranging.join_families(one=f, other=x, curator=curator)
    parted = families(mirror)
    assert list(parted) == ["de", "fx"]
    arranging.join_families(one=d, other=x, curator=curator)
    assert list(families(mirror)) == ["defx"]
    with pytest.raises(Refused, match="one family already"):
        arranging.join_families(one=d, other=x, curator=curator)

    arranging.undo_act(product=f, act=arranging.acts_on(f)[0].field, curator=curator)
    assert families(mirror) == parted
    for act in list(arranging.acts_on(f)):
        arranging.undo_act(product=f, act=act.field, curator=curator)
    assert families(mirror) == before


def test_variants_are_not_asked_about_until_they_are_parted(market, mirror, curator):
    for name, title in (PHONES | {"g": PHONES["e"]}).items():
        market.add(name, title=title)
    market.scores(df=0.5, eg=0.5)
    alike(market, "de", "ef", "dg")
    market.regroup()
    assert "df" in market.asked()

    assert list(families(mirror)) == ["defg"]
    assert market.asked() == ["eg"]  # the same variant, so perhaps one product
    d, e, f, g = keys(market, "defg")
    assert likeliest_products(e, limit=5) == [g]
    market.regroup()
    assert market.asked() == ["eg"]

    arranging.part_family(product=d, leaving=[f], curator=curator)
    mirror.catch_up()
    assert sorted(market.asked()) == ["df", "ef", "eg"]


def test_reverted_import_restores_the_family(phones, mirror, admin):
    before = families(mirror), mirror.product_of("f")
    phones.add("f", title="Orbit X2 64 GB grey", product_type="Phones")
    assert families(mirror) == {"de": before[0]["def"]}

    revert_import(import_id=Import.objects.latest("pk").pk, admin=admin)

    assert (families(mirror), mirror.product_of("f")) == before


def test_shadow_keeps_a_family_back_and_its_report_shows_it(phones, mirror):
    phones.set("Phones", shadow=True)
    phones.add("d", title="Orbit X2 64GB blue", product_type="Phones")
    phones.add("g", title="Orbit X2 32GB gold", product_type="Toys")
    alike(phones, "dg")

    assert [change["record"]["family"] for change in mirror.catch_up()] == [None]
    columns, rows = difference_table(None)
    told = {row["type"]: row for row in (dict(zip(columns, each, strict=True)) for each in rows)}
    assert (told["details.changed"]["before"], told["details.changed"]["after"]) == (
        "colour: Gold",
        "colour: Blue",
    )
    assert told["family.changed"]["after"].endswith("capacity: 64 GB|colour: Blue")
