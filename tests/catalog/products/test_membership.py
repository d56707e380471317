import random

import pytest

from catalog.models import Move, Offer, Product
from catalog.products.membership import Cause, apply_groups, release_offers
from catalog.selectors import resolve_product
from jobs.models import Event

CAUSE = Cause("decision", "7")


@pytest.fixture
def regroup(offers):
    def run(*groups):
        keys = [[offers[name] for name in group] for group in groups]
        return apply_groups(groups=keys, cause=CAUSE)

    return run


def test_oldest_id_survives_a_merge_and_the_others_redirect(regroup, product_ids):
    before = product_ids()

    assert regroup("cab") == 2

    assert {product_ids()[name] for name in "abc"} == {before["a"]}
    assert resolve_product(before["c"]).public_id == before["a"]


def test_split_hands_back_the_ids_that_the_parts_had(regroup, product_ids):
    regroup("bcd")
    before = product_ids()
    regroup("abcd")

    regroup("a", "bcd")

    assert product_ids() == before
    assert resolve_product(before["b"]).public_id == before["b"]


def test_move_is_recorded_with_its_cause_and_announced(regroup, offers):
    regroup("ab")

    move = Move.objects.get()
    assert (move.offer_id, move.source, move.reference) == (offers["b"], "decision", "7")
    announced = Event.objects.get(topic="products.changed").payload["product_ids"]
    assert announced == [move.to_product_id, move.from_product_id]


def test_unchanged_groups_write_nothing(regroup):
    regroup("ab")
    events = Event.objects.count()

    assert regroup("ba", "c", "d", "e") == 0
    assert Event.objects.count() == events


def test_groups_that_hold_part_of_a_product_are_an_error(regroup):
    regroup("ab")

    with pytest.raises(ValueError, match="leave out"):
        regroup("ac")


def test_imported_id_outranks_older_ones_and_the_older_import_wins(
    regroup, ingest_groups, product_ids
):
    ingest_groups(d="first", b="second")

    regroup("abd")

    assert product_ids()["a"] == "first"
    assert resolve_product("second").public_id == "first"


def test_imported_id_stays_with_the_larger_part(regroup, ingest_groups, product_ids):
    own = product_ids()["a"]
    ingest_groups(a="X", b="X", c="X")

    regroup("a", "bc")

    assert [product_ids()[name] for name in "abc"] == [own, "X", "X"]


def test_released_founder_leaves_its_id_behind_for_good(regroup, offers, product_ids):
    regroup("abc")
    shared = product_ids()["a"]

    release_offers(offer_ids=[offers["a"]], cause=CAUSE)
    released = product_ids()
    regroup("abc")
    regroup("a", "bc")

    assert released["b"] == released["c"] == shared != released["a"]
    assert product_ids() == released


def test_imported_id_stays_behind_when_its_last_imported_offer_is_released(
    regroup, offers, ingest_groups, product_ids
):
    ingest_groups(b="X")
    regroup("ab")

    release_offers(offer_ids=[offers["b"]], cause=CAUSE)

    assert product_ids()["a"] == "X" != product_ids()["b"]
    assert Offer.objects.get(external_id="b").imported_product is None


def test_released_offer_that_was_alone_keeps_its_product(offers, product_ids):
    before = product_ids()

    assert release_offers(offer_ids=[offers["a"]], cause=CAUSE) == 0
    assert product_ids() == before


def test_regrouping_takes_no_query_for_each_offer(ingest, django_assert_max_num_queries):
    ingest("id,title\n" + "".join(f"{n},Offer\n" for n in range(600)))
    keys = list(Offer.objects.values_list("pk", flat=True))

    with django_assert_max_num_queries(15):
        moved = apply_groups(groups=[keys[n : n + 3] for n in range(0, 600, 3)], cause=CAUSE)

    assert moved == 400


def _current_groups():
    groups = {}
    for offer, product in Offer.objects.order_by("pk").values_list("pk", "product_id"):
        groups.setdefault(product, []).append(offer)
    return list(groups.values())


def _random_groups(keys, chance):
    groups = [[] for _ in range(chance.randint(1, len(keys)))]
    for key in keys:
        chance.choice(groups).append(key)
    return groups


@pytest.mark.parametrize("seed", range(12))
def test_ids_hold_through_any_history(seed, ingest, ingest_groups, product_ids):
    chance = random.Random(seed)
    names = list("abcdefgh")
    ingest("id,title\n" + "".join(f"{name},Offer\n" for name in names))
    keys = list(Offer.objects.order_by("pk").values_list("pk", flat=True))
    issued = set()

    def destinations():
        found = Product.objects.filter(public_id__in=issued).select_related("redirect_to")
        return {product.public_id: (product.redirect_to or product).public_id for product in found}

    for _ in range(20):
        step = chance.choice(["regroup", "regroup", "import", "release"])
        if step == "regroup":
            groups = _random_groups(keys, chance)
            apply_groups(groups=groups, cause=CAUSE)
            assert sorted(_current_groups()) == sorted(filter(None, groups))
        elif step == "import":
            # Also ids that the catalog issued itself, as when an export is fed back.
            own = Product.objects.order_by("pk").values_list("public_id", flat=True)[:2]
            ingest_groups(**{n: chance.choice([*"XYZ", *own]) for n in chance.sample(names, 3)})
        else:
            release_offers(offer_ids=chance.sample(keys, 2), cause=CAUSE)

        issued |= set(Product.objects.values_list("public_id", flat=True))
        ids, leads, groups = product_ids(), destinations(), _current_groups()
        assert leads.keys() == issued
        assert set(leads.values()) == set(ids.values())
        assert all(leads[public_id] == public_id for public_id in ids.values())

        apply_groups(groups=_random_groups(keys, chance), cause=CAUSE)
        apply_groups(groups=groups, cause=CAUSE)
        assert (product_ids(), destinations()) == (ids, leads)
