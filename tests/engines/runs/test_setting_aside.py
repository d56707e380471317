"""The probe runs in the test's process here, and in one of its own in tests/faults."""

from contextlib import nullcontext

import pytest
from django.core.files.storage import default_storage

from anomalies.models import Assessment
from anomalies.triggers import has_work
from catalog.photos.files import file_name
from common.progress import SILENT
from engines.encoders.models import PhotoPrint
from engines.encoders.prints import take_prints
from engines.runs.culprits import probe, search
from engines.runs.culprits.triggers import run_past_culprits
from engines.runs.selectors import in_force
from jobs.selectors import failed_jobs
from recall.models import Build
from tests.support.recalling import Storefront
from tests.support.shop import Shop


@pytest.fixture(autouse=True)
def _probe_here(db, monkeypatch):
    def here(module):
        return nullcontext(lambda ids: probe._dry_run(module, list(ids))[1])

    monkeypatch.setattr(search, "Probe", here)


@pytest.fixture
def poison(monkeypatch):
    """Makes a class fail on a title that has the word."""

    def spoil(path, word="POISON"):
        module, name = path.rsplit(".", 1)
        original = getattr(__import__(module, fromlist=[name]), name)

        def spoilt(*values):
            if any(word in value for value in values if isinstance(value, str)):
                raise ValueError("No <good>.")
            return original(*values)

        monkeypatch.setattr(path, spoilt)

    return spoil


@pytest.fixture
def storefront(tmp_path):
    storefront = Storefront(tmp_path).stock()
    storefront.send("mug0", title="POISON mug")
    return storefront


def aside():
    return [(row.engine, row.offer.external_id) for row in in_force()]


def test_anomalies_go_on_without_the_offer_that_crashes_them(storefront, poison):
    poison("anomalies.pipeline.reading.PlainOffer")

    run_past_culprits(engine="anomalies", progress=SILENT)

    assert aside() == [("anomalies", "mug0")]
    assert Assessment.objects.count() == len(storefront.rows) - 1
    assert not has_work()
    assert not failed_jobs()


def test_recall_goes_on_without_the_offer_until_it_changes(storefront, poison):
    poison("recall.pipeline.reading.Wording")
    run_past_culprits(engine="recall", progress=SILENT)
    assert aside() == [("recall", "mug0")]
    assert Build.objects.get().metrics["products"] == len(storefront.rows) - 1

    storefront.send("mug0", title="Plain mug")
    run_past_culprits(engine="recall", progress=SILENT)

    assert not aside()
    assert Build.objects.get().metrics["products"] == len(storefront.rows)


def test_bug_that_fails_every_offer_sets_none_aside(storefront, poison):
    poison("recall.pipeline.reading.Wording", word="")

    with pytest.raises(ValueError, match="good"):
        run_past_culprits(engine="recall", progress=SILENT)

    assert not aside()


def test_admin_sees_the_offer_and_has_it_tried_again(
    storefront, poison, client, admin, monkeypatch
):
    poison("recall.pipeline.reading.Wording")
    run_past_culprits(engine="recall", progress=SILENT)
    client.force_login(admin)
    page = client.get("/jobs").text
    assert "POISON mug" in page
    assert "ValueError: No &lt;good&gt;." in page

    monkeypatch.undo()
    asked = {"set_aside": in_force().get().pk}
    assert "will be tried again" in client.post("/jobs/set-aside/retry", asked, follow=True).text
    assert "no longer set aside" in client.post("/jobs/set-aside/retry", asked, follow=True).text
    storefront.build()

    assert Build.objects.get().metrics["products"] == len(storefront.rows)


def test_photo_that_cannot_be_read_is_set_aside_without_its_offer(tmp_path, curator, client, admin):
    shop = Shop(tmp_path, curator)
    shop.send("lost")
    shop.send("sound", image_link="1.png")
    photo = shop.offer("lost").photo
    default_storage.delete(file_name(photo.sha256))
    with pytest.raises(FileNotFoundError):
        take_prints(SILENT)

    assert search.find_culprits(progress=SILENT, engine="match") == 1

    take_prints(SILENT)
    assert in_force().get().photo == photo
    assert PhotoPrint.objects.get(placeholder=False).photo == shop.offer("sound").photo
    client.force_login(admin)
    client.post("/jobs/set-aside/retry", {"set_aside": in_force().get().pk})
    assert not PhotoPrint.objects.filter(photo=photo).exists()
