"""Whole runs on offers with photos."""

import csv

import pytest

from catalog.models import Offer
from common.progress import SILENT, Progress
from engines.encoders.models import PhotoVector
from engines.versions.selectors import active_version, versions
from feeds.importing.offers import import_offers
from matcher import names
from matcher.evaluation.pair_scoring import score_file
from matcher.models import Pair
from matcher.pipeline.material import Material
from matcher.pipeline.networks import is_due
from matcher.review.presentation import worded
from matcher.selectors import explain_pair
from matcher.store.pair_files import COLUMNS
from matcher.store.stored_models import Models
from tests.support.matching import csv_file
from tests.support.pictures import photographed, picture

THINGS = ["kettle", "hose", "novel", "cable", "boots", "lamp", "drill", "mixer", "tent", "radio"]


@pytest.fixture
def upload(market, tmp_path):
    """Takes rows of seller, id, title and picture."""

    def send(*rows):
        with (tmp_path / "offers.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["seller", "id", "title", "image_link"])
            for seller, name, title, image in rows:
                if image:
                    image.save(tmp_path / f"{name}.png")
                writer.writerow([seller, name, title, f"{name}.png" if image else ""])
        import_offers(tmp_path / "offers.csv", seller=None)

    return send


def shelf():
    for number in range(20):
        title = f"{THINGS[number % 10]} ZK{1000 + 371 * number}"
        yield "north", f"n{number}", f"Ferva {title}", picture(number)
        yield "south", f"s{number}", f"{title} by Ferva", photographed(picture(number))


def scored(market, *pair):
    columns, rows = score_file(csv_file(COLUMNS, [market.named(pair)]), progress=SILENT)
    return dict(zip(columns, next(rows), strict=True))


def stored(market, *pair):
    left, right = sorted(market.keys(pair))
    return Pair.objects.get(left=left, right=right)


def test_photos_find_and_support_matches_and_placeholders_do_not(
    market, upload, settings, tiny_backbone, monkeypatch
):
    # Nothing here depends on how well the titles are read.
    monkeypatch.setattr("matcher.nets.pairwise.MOST_EPOCHS", 1)
    settings.PHOTO_BACKBONE = tiny_backbone
    lazy = [("lazy", f"l{at}", thing, picture("none")) for at, thing in enumerate(THINGS)]
    upload(*shelf(), *lazy, ("lazy", "bare", "Ferva kettle ZK1000", None))
    market.run()

    assert scored(market, "n1", "s1")["photo"] > 0.5 > scored(market, "n1", "s11")["photo"]
    assert scored(market, "l0", "l1")["photo"] is scored(market, "n0", "bare")["photo"] is None
    assert market.together("n0", "s0", "bare")
    reasons = explain_pair(*market.keys(["n1", "s1"])).reasons
    assert "The photos show the same thing." in [worded(reason) for reason in reasons]
    assert active_version(names.DECISION_MODEL).parts.get().kind == names.PHOTO_MODEL

    encoded = set(PhotoVector.objects.values_list("pk", flat=True))
    upload(("east", "unnamed", "Artigo variado", picture(3).point(lambda value: value * 0.95)))
    market.run()

    assert stored(market, "n3", "unnamed").inliers > 30
    assert PhotoVector.objects.exclude(pk__in=encoded).get().photo == market.offer("unnamed").photo

    market.set(decide_by="siamese")
    market.run()

    assert active_version(names.PHOTO_MODEL).statistics["in_full"]
    assert Pair.objects.exclude(joint=None).exists()


def test_what_the_photo_network_adds_is_measured_and_an_outage_of_the_hub_keeps_it(
    market, upload, settings, tiny_backbone
):
    settings.PHOTO_BACKBONE = tiny_backbone
    upload(*shelf())
    market.label(
        *(((f"n{n}", f"s{(n + by) % 20}"), int(not by)) for n in range(20) for by in (0, 10))
    )

    market.run()

    first, second = versions(names.DECISION_MODEL).order_by("number")
    assert not versions(names.TEXT_MODEL).exists()
    assert second.metrics["gains"] == {
        names.PHOTO_MODEL: {
            "without": first.metrics["loss"],
            "with": second.metrics["loss"],
            "examples": first.metrics["pairs"],
        }
    }

    # A training that cannot have its weights leaves the earlier network in use, and stays due.
    settings.PHOTO_BACKBONE = "./out-of-reach"
    upload(("east", "e3", "Artigo variado", picture(3).point(lambda value: value * 0.95)))
    market.run()

    assert versions(names.PHOTO_MODEL).get().status == "active"
    assert stored(market, "n3", "e3").photo > 0
    assert is_due(Material.survey(), Models.active())


def test_without_weights_the_run_says_so_and_matches_by_text(market, upload, settings, tmp_path):
    class Notes(Progress):
        def note(self, message):
            notes.append(message)

    notes = []
    settings.PHOTO_BACKBONE = str(tmp_path / "absent")
    upload(*shelf())

    market.run(Notes())

    assert f"There is no folder {settings.PHOTO_BACKBONE}. {names.TEXT_ALONE}" in notes
    assert Offer.objects.exclude(photo=None).count() == 40
    assert market.together("n4", "s4")
    assert stored(market, "n4", "s4").photo is None
