"""Titles' meanings, a product's other sellers, and what is wrong with the tree itself."""

import shutil

import pytest
from django.urls import reverse

from anomalies import names
from anomalies.core.detectors import title_vectors
from anomalies.core.single_detectors import unit
from anomalies.engine import ENGINE
from anomalies.models import Assessment
from anomalies.pipeline.encoders import fitting_encoders
from anomalies.pipeline.reading import filed_offers
from anomalies.pipeline.stored_models import Models
from anomalies.review.rulings import set_reference
from anomalies.tree_advice import tree_advice
from catalog.models import Offer
from catalog.products.membership import Cause, apply_groups
from common.progress import SILENT
from engines.encoders.core.sentences import SentenceEncoder
from engines.runs.foreground import run_with_networks
from engines.versions.selectors import versions
from jobs import outbox
from jobs.models import Job
from tests.anomalies.pipeline.test_runs import BOOTS, KETTLES, TOASTERS, checked, flags, offers
from tests.support.matching import Market
from tests.support.sentences import save_tiny_encoder

STOCK = {"kettle": KETTLES, "toaster": TOASTERS, "boots": BOOTS}


@pytest.fixture
def stocked(db):
    Market().upload(*(row for name, path in STOCK.items() for row in offers(name, path, 20)))


def one(name, title, path, seller="shop"):
    return {"seller": seller, "id": name, "title": title, "product_type": path, "price": "50"}


def offer(name):
    return Offer.objects.get(external_id=name)


def test_meaning_places_what_spelling_cannot_and_reads_each_title_once(
    stocked, settings, tmp_path, monkeypatch
):
    synonyms = [["kettle", "chaleira"], ["toaster", "torradeira"], ["boots", "botas", "coturno"]]
    read, encode = [], SentenceEncoder.encode
    monkeypatch.setattr(
        SentenceEncoder,
        "encode",
        lambda self, texts, *how: read.extend(texts) or encode(self, texts, *how),
    )
    exported = checked(
        one("a", "Botas", KETTLES), one("b", "Torradeira", ""), one("c", "123", BOOTS)
    )
    assert exported["a"]["suggested_product_type"] != BOOTS

    settings.SENTENCE_ENCODER = str(save_tiny_encoder(tmp_path / "encoder", synonyms))
    run_with_networks(ENGINE, SILENT)
    exported = checked(one("d", "Coturno", TOASTERS), one("e", "BOTAS 42", BOOTS))

    assert flags(exported) - {"c"} == {"a", "d"}
    assert [exported[name]["suggested_product_type"] for name in "abd"] == [BOOTS, TOASTERS, BOOTS]
    assert sorted(read) == sorted(set(read))

    # A worker that has lost the encoder goes on by spelling.
    shutil.rmtree(tmp_path / "encoder")
    assert "boots-90" in flags(
        checked(*offers("boots", KETTLES, 1, start=90), one("f", "Novo", ""))
    )


def test_without_its_encoder_it_goes_on_and_says_so(stocked, settings, tmp_path):
    settings.SENTENCE_ENCODER = str(tmp_path / "absent")
    Market().upload(*offers("boots", KETTLES, 1, start=90))

    run_with_networks(ENGINE, SILENT)

    assert flags(checked()) == {"boots-90"}
    assert not versions(names.MEANING_MODEL).exists()
    assert "by their spelling alone" in Job.objects.filter(kind=names.NETWORKS_JOB).first().note


def test_a_products_other_sellers_speak_for_or_against_its_category(stocked):
    title = "Ferva Torq kettle toaster"
    rows = [one(f"s{at}", title, TOASTERS, f"seller{at}") for at in range(3)]
    before = checked(*rows, one("odd", title, KETTLES), one("twin", title, KETTLES))

    def regrouped(*groups):
        keys = [[offer(name).pk for name in group] for group in groups]
        apply_groups(groups=keys, cause=Cause("decision", "test"))
        outbox.drain()
        return {name: row["suspicion"] for name, row in checked().items()}

    together = regrouped(["s0", "s1", "s2", "odd"])
    assert together["odd"] > together["twin"] == before["twin"]["suspicion"]
    assert together["s0"] < before["s0"]["suspicion"]
    assert Assessment.objects.get(offer=offer("odd")).evidence["sellers_disagree"] == 0.75
    # A seller does not vouch for itself, and a split takes the votes away.
    apart = regrouped(["s0", "s1", "s2"], ["odd", "twin"])
    assert apart["odd"] == pytest.approx(before["odd"]["suspicion"], abs=1e-3)


def test_a_flood_that_has_no_category_is_offered_one(stocked, client, admin):
    lamps = [one(f"l{at}", f"Lantern solar glow {at}", KETTLES) for at in range(9)]
    assert not flags(checked(*lamps)) - {row["id"] for row in lamps}
    [flood] = tree_advice().floods
    assert (flood.word, flood.offers, flood.path) == ("lantern", 9, "Home > Lantern")

    client.force_login(admin)
    assert 'value="Home &gt; Lantern"' in client.get("/categories").text
    form = {"step": "split", "category": KETTLES, "part": flood.path, "words": flood.word}
    seal = client.post(reverse("taxonomy-change"), form).context["preview"].seal
    client.post(reverse("taxonomy-change"), form | {"seal": seal})

    assert Offer.objects.filter(category__path=flood.path).count() == 9
    assert not tree_advice().floods


def test_overlapping_categories_are_named_and_their_offers_not_flagged(stocked, client, curator):
    exported = checked(*offers("boots", "Sport > Footwear", 6, start=90))

    [overlap] = tree_advice().overlaps
    assert (overlap.category.path, overlap.other.path) == ("Sport > Footwear", BOOTS)
    assert not flags(exported)
    client.force_login(curator)
    assert "6 of 6 offers fit there better" in client.get(f"/categories/{overlap.other.pk}").text


def test_a_reference_without_photos_speaks_for_the_offers_like_it(stocked, curator):
    rows = [one(name, "Samovar brass tea urn", KETTLES) for name in "ab"]
    before = checked(*rows)["b"]["ensemble"]

    set_reference(offer_id=offer("a").pk, curator=curator, on=True)

    assert before < 0
    assert checked()["b"]["ensemble"] > before + 0.1


def test_references_from_below_let_dbscan_judge_a_small_category(stocked, curator, monkeypatch):
    monkeypatch.setattr("anomalies.core.single_detectors.FEWEST_FOR_DENSITY", 22)
    checked(*offers("kettle", f"{KETTLES} > Travel", 2, start=90))

    def cores():
        detectors, _ = Models.active().detectors.of(offer("kettle-0").category_id)
        return len(detectors.text.density.cores)

    assert not cores()
    for name in ("kettle-90", "kettle-91"):
        set_reference(offer_id=offer(name).pk, curator=curator, on=True)
    checked()
    assert cores()


def test_answers_bring_the_words_of_one_category_together(stocked, curator, monkeypatch):
    monkeypatch.setattr("anomalies.pipeline.answers.FEWEST_ANSWERS", 4)
    titles = ["samovar urn", "chaleira bule"]
    checked(*(one(f"r{at}", titles[at % 2], KETTLES) for at in range(4)))

    def likeness():
        words = fitting_encoders(filed_offers(()), 64, SILENT).words
        rows = title_vectors(words, ["samovar", "chaleira", "boots", "toaster"])
        # The vectors of so few titles all point much the same way.
        samovar, chaleira, *_ = unit(rows - rows.mean(axis=0))
        return samovar @ chaleira

    before = likeness()
    for at in range(4):
        set_reference(offer_id=offer(f"r{at}").pk, curator=curator, on=True)

    assert likeness() > before + 0.05
