"""A few changed offers of a large catalog, which the index takes in without a build."""

import numpy as np
import pytest
from django.core.files.storage import default_storage

from catalog.models import Offer, Seller
from catalog.sellers import suspend
from recall import triggers
from recall.models import Build, IndexPatch
from recall.pipeline import changes, patching, tagging
from recall.serving import lookups
from recall.serving.current import current_ranker
from tests.support.taxonomy import do


@pytest.fixture
def shop(storefront, monkeypatch):
    """Its 24 products count as many, and may have patches of 18 offers."""
    monkeypatch.setattr(patching, "FEWEST_PRODUCTS", 20)
    monkeypatch.setattr(patching, "PATCHED_SHARE", 0.75)
    monkeypatch.setattr(changes, "OFFERS_PER_RANGE", 4)
    return storefront.stock().campers(10).build()


def work_of_a_run(shop, monkeypatch):
    """The offers whose texts it reads, how many offers' numbers it compares, and if it builds."""
    read, compared, file = [], [], Build.objects.get().file
    load, numbers = tagging.load_wordings, changes.read_numbers
    with monkeypatch.context() as patch:
        patch.setattr(tagging, "load_wordings", lambda ids, *r: read.extend(ids) or load(ids, *r))
        patch.setattr(changes, "read_numbers", lambda *a: compared.extend(r := numbers(*a)) or r)
        shop.build()
    assert not triggers.has_work()
    names = set(Offer.objects.filter(pk__in=read).values_list("external_id", flat=True))
    return names, len(compared), Build.objects.get().file != file


def tags_of(shop, name):
    index = current_ranker().index
    [row] = index.rows.of_offers(np.array([shop.offer(name).pk]))
    return {index.vocabulary.keys[tag] for tag in index.products.rows[[row]].indices}


def test_a_new_offer_alone_is_read_and_is_then_found_and_recommended(shop, monkeypatch):
    like = shop.rows["tent0"]
    shop.send(
        "fresh", title=f"{like['title']} zephyr", product_type=f"{like['product_type']} > New"
    )

    read, compared, built = work_of_a_run(shop, monkeypatch)

    assert (read, built) == ({"fresh"}, False)
    assert compared <= 4
    assert tags_of(shop, "fresh") >= tags_of(shop, "tent0") | {"zephyr"}
    assert shop.found("zephyr") == ["fresh"]
    assert "fresh" in shop.similar("tent0", 6)
    shop.visit("ann", "tent0")
    assert "fresh" in shop.recommended("ann", 6, blend=False)
    assert lookups.similar_shoppers("ann", limit=1)[0].name.startswith("camper")


def test_a_new_price_reads_nothing(shop, monkeypatch):
    shop.send("mug0", price="9.50")

    assert work_of_a_run(shop, monkeypatch) == (set(), 0, False)


def test_merges_splits_and_new_titles_read_only_their_products(shop, monkeypatch):
    monkeypatch.setattr(patching, "MOST_PATCHES", 2)
    popularity = current_ranker().index.popularity.copy()

    shop.group(["tent0", "mug5"])
    assert work_of_a_run(shop, monkeypatch)[::2] == ({"tent0", "mug5"}, False)
    assert {"tent", "mug"} <= tags_of(shop, "mug5") == tags_of(shop, "tent0")

    shop.group(["tent0"], ["mug5"])
    assert work_of_a_run(shop, monkeypatch)[::2] == ({"tent0", "mug5"}, False)
    assert "tent" not in tags_of(shop, "mug5")

    shop.send("stove1", title="Brass lamp")
    assert work_of_a_run(shop, monkeypatch)[::2] == ({"stove1"}, False)
    assert shop.found("lamp") == ["stove1"]
    assert "burner" not in tags_of(shop, "stove1")
    assert "mug5" in shop.found("mug", 6)
    assert IndexPatch.objects.count() == 1
    np.testing.assert_array_equal(current_ranker().index.popularity[:24], popularity)


def test_a_suspended_sellers_product_leaves_the_index(shop, monkeypatch):
    shop.send("fresh", title="Brass lamp", seller="other")
    assert shop.build().found("lamp") == ["fresh"]

    suspend(seller=Seller.objects.get(name="other"), reason="test")

    assert work_of_a_run(shop, monkeypatch)[::2] == (set(), False)
    assert shop.offer("fresh").pk not in current_ranker().index.rows.offers
    assert current_ranker().network.find("lamp") is None


@pytest.mark.parametrize("change", ["many", "events", "tree", "damage"])
def test_what_no_patch_can_follow_builds_the_index_again(shop, monkeypatch, change):
    shop.send("fresh", title="Brass lamp")
    shop.build()

    if change == "many":
        shop.send(*(f"lamp{number}" for number in range(18)), title="Desk lamp")
    elif change == "events":
        shop.visit("ann", "fresh")
    elif change == "tree":
        do("rename", category="Outdoors > Cooking", name="Galley")
    else:
        default_storage.delete(Build.objects.get().file)

    assert work_of_a_run(shop, monkeypatch)[2]
    assert not IndexPatch.objects.exists()
    assert shop.found("brass") == ["fresh"]
