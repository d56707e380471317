"""The terms that are kept between builds."""

import random

import numpy as np
import pytest

from catalog.models import Offer
from common.progress import SILENT
from recall.core.tags import tagging as merging
from recall.models import TermBlock
from recall.pipeline import tagging
from recall.pipeline.tagging import tag_catalog
from tests.support.taxonomy import do


@pytest.fixture
def read(monkeypatch):
    """Tags the catalog, and returns the ids of the offers whose texts that took."""
    keys, load = [], tagging.load_wordings
    monkeypatch.setattr(
        tagging, "load_wordings", lambda ids, *rest: keys.extend(ids) or load(ids, *rest)
    )

    def tag():
        keys.clear()
        tag_catalog(SILENT)
        return set(Offer.objects.filter(pk__in=keys).values_list("external_id", flat=True))

    return tag


def tags():
    rows, vocabulary, weights = tag_catalog(SILENT)
    return vars(rows), vocabulary.to_arrays(), weights.toarray()


def test_only_offers_whose_words_may_have_changed_are_read_again(storefront, read):
    storefront.stock()
    assert len(read()) == 24

    storefront.send("mug0", title="Enamel cup")
    storefront.send("mug1", price="9.50")
    storefront.send("fresh", title="Small kettle")
    storefront.group(["tent0", "tent1"])
    assert read() == {"mug0", "fresh"}

    do("rename", category="Outdoors > Cooking", name="Galley")
    assert read() == {f"stove{number}" for number in range(6)}
    assert "galley" in tag_catalog(SILENT)[1].keys


def test_a_product_is_tagged_with_its_commonest_category_alone(storefront):
    storefront.stock()
    tag_catalog(SILENT)
    storefront.group(["tent0", "mug0", "mug1"])

    rows, vocabulary, weights = tag_catalog(SILENT)

    [row] = rows.of_offers(np.array([storefront.offer("tent0").pk]))
    assert weights[row, vocabulary.find("tableware")] > 0
    assert weights[row, vocabulary.find("shelter")] == 0


def test_any_history_of_changes_gives_the_tags_of_a_first_reading(storefront, monkeypatch):
    words = ["Café", "cafe", "cafés", "wi fi", "for tents", "steel mug", "Arvo", "茶杯", "12 oz"]
    rng, names = random.Random(1), list(storefront.stock().rows)
    with monkeypatch.context() as patch:
        patch.setattr(tagging, "OFFERS_PER_CHUNK", 8)
        patch.setattr(tagging, "MOST_SMALL_BLOCKS", 2)
        patch.setattr(merging, "PRODUCTS_AT_ONCE", 3)
        for step in range(12):
            title, description = (" ".join(rng.sample(words, 3)) for _ in range(2))
            storefront.send(rng.choice(names), title=title, description=description)
            if step % 4 == 0:
                storefront.group(names[: step + 10])
            kept = tags()
    assert TermBlock.objects.count() < 10

    TermBlock.objects.all().delete()
    np.testing.assert_equal(kept, tags())
