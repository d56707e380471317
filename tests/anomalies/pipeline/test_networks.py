"""The kind siamese, which trains behind the first flags."""

import csv

from anomalies import names
from anomalies.engine import ENGINE
from anomalies.models import Assessment
from anomalies.pipeline.networks import _choose_photos, siamese_is_due
from anomalies.pipeline.reading import filed_offers
from anomalies.pipeline.runs import run
from anomalies.review.rulings import set_reference
from catalog.models import Offer
from common.progress import SILENT
from engines.encoders.models import PhotoPrint
from engines.runs.foreground import run_with_networks
from engines.versions.selectors import active_version, versions
from feeds.importing.offers import import_offers
from jobs.models import Job
from reviews.selectors import open_items
from tests.anomalies.pipeline.test_runs import BOOTS, KETTLES, TOASTERS, offers
from tests.support.pictures import photographed, picture


def flagged():
    return {item.first_offer.external_id for item in open_items(names.QUEUE)}


def test_flags_come_before_the_photo_network_which_then_joins_and_is_measured(
    db, tmp_path, settings, tiny_backbone, monkeypatch, curator
):
    settings.PHOTO_BACKBONE, settings.PHOTO_TRAINING_BUDGET = tiny_backbone, 12
    # Its drawn pictures of one kind are near copies of each other.
    monkeypatch.setattr("anomalies.pipeline.runs.mark_placeholders", lambda offers: None)
    stock = {"kettle": KETTLES, "toaster": TOASTERS, "boots": BOOTS}
    rows = [row for name, path in stock.items() for row in offers(name, path, 10)]
    rows += offers("boots", KETTLES, 1, start=90)
    for row in rows:
        kind, number = row["id"].split("-")
        row["image_link"] = f"{row['id']}.png"
        shown = picture("boots" if row["id"] == "toaster-0" else kind)
        photographed(shown, angle=int(number) % 11).save(tmp_path / row["image_link"])
    with (tmp_path / "offers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    import_offers(tmp_path / "offers.csv")

    run(progress=SILENT)

    assert flagged() == {"boots-90"}
    assert not versions(names.KIND_MODEL).exists()
    assert Job.objects.filter(kind=names.NETWORKS_JOB).exists()

    run_with_networks(ENGINE, SILENT)

    assert flagged() == {"boots-90", "toaster-0"}
    assert Assessment.objects.get(offer__external_id="toaster-0").reason == "photo"
    gain = active_version(names.CLASSIFIER).metrics["gains"][names.KIND_MODEL]
    learned = active_version(names.KIND_MODEL).statistics["learned"]
    assert gain["examples"] == Offer.objects.exclude(photo__in=learned).count() > 0
    assert 0 < gain["with"] != gain["without"] > 0
    assert not PhotoPrint.objects.exclude(keypoints=None).exists()

    Job.objects.all().delete()
    run(progress=SILENT)
    assert not Job.objects.filter(kind=names.NETWORKS_JOB).exists()

    # Answers make it due again, and their photos are the first that it learns from.
    monkeypatch.setattr("anomalies.pipeline.answers.FEWEST_ANSWERS", 2)
    unseen = Offer.objects.exclude(photo__in=learned).filter(external_id__startswith="kettle")[:2]
    for offer in unseen:
        set_reference(offer_id=offer.pk, curator=curator, on=True)
    filed = filed_offers(())
    assert siamese_is_due(filed, force=False)
    assert {offer.photo_id for offer in unseen} <= {*_choose_photos(filed)[0]}
