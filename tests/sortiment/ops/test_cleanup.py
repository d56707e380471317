import os
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F
from django.utils import timezone

from catalog.models import Import, ImportChunk, Offer, Photo
from catalog.photos.files import file_name, open_photo
from common.progress import SILENT
from engines.encoders.models import PhotoVector
from engines.versions.files import read_file
from engines.versions.models import ModelVersion
from engines.versions.services import activate, roll_back, save_version
from feeds.reverts.services import revert_import
from feeds.uploads.services import receive_upload
from jobs.models import Job
from matcher.models import Run
from publishing.models import Version
from publishing.records import PHOTO_PATH
from sortiment.ops.cleanup import clean_up
from sortiment.ops.timetable import is_clean_up_due
from tests.support.pictures import store_photo


def ago(days):
    return timezone.now() - timedelta(days=days)


def clean():
    """What a dry run foretells is what is removed."""
    foretold = clean_up(progress=SILENT, dry_run=True)
    assert clean_up(progress=SILENT) == foretold
    return foretold


def clean_now_and_in_a_week():
    clean()
    Photo.objects.update(unused_since=F("unused_since") - timedelta(days=8))
    return clean()


def stored(name, *, days):
    if not default_storage.exists(name):
        default_storage.save(name, ContentFile(b"x"))
    os.utime(default_storage.path(name), (ago(days).timestamp(),) * 2)
    return name


def trained(name, kind="decision", parts=()):
    files = {"weights": name.encode()}
    return save_version(kind=kind, file_format="toy/1", files=files, fingerprint=name, parts=parts)


@pytest.fixture
def replaced_photo(shop):
    shop.send("A", image_link="0.png")
    first = shop.offer("A").photo
    shop.send("A", image_link="1.png")
    return first


def test_photo_stays_while_a_revert_could_bring_it_back(shop, replaced_photo):
    assert clean_now_and_in_a_week().photos == 0

    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)

    assert shop.offer("A").photo == replaced_photo
    assert open_photo(replaced_photo.sha256).size == (200, 260)


def test_rejected_photo_stays_while_a_revert_could_bring_its_mark_back(shop):
    shop.send("A", image_link="0.png", title="Brass bicycle bell")
    Offer.objects.update(photo_is_wrong=True)
    shop.send("A", image_link="1.png", title="Brass bicycle bell")
    rejected = shop.offer("A").rejected_photo
    ImportChunk.objects.all().delete()
    shop.send("A", image_link="1.png", title="Espresso machine steel 900W")

    clean_now_and_in_a_week()
    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)

    assert shop.offer("A").rejected_photo == rejected


def test_photo_goes_a_week_after_nothing_names_it(shop, replaced_photo):
    ImportChunk.objects.all().delete()

    first = clean()
    assert (first.photo_addresses, first.photos) == (1, 0)
    assert clean_now_and_in_a_week().photos == 1

    assert list(Photo.objects.all()) == [shop.offer("A").photo]
    assert not default_storage.exists(file_name(replaced_photo.sha256))
    shop.send("A", image_link="0.png")
    assert open_photo(shop.offer("A").photo.sha256).size == (200, 260)


def test_photo_stays_while_the_feed_names_it(replaced_photo):
    ImportChunk.objects.all().delete()
    record = {"photo": PHOTO_PATH.format(replaced_photo.sha256)}
    Version.objects.create(id=1, until=2, product_key=1, public_id="P", record=record)

    assert clean_now_and_in_a_week().photos == 0


def test_photo_that_an_import_has_just_met_again_stays(shop):
    content = (shop.folder / "0.png").read_bytes()
    store_photo(content)
    Photo.objects.update(unused_since=ago(30))

    store_photo(content)

    assert clean().photos == 0


def test_old_models_go_with_their_vectors_but_rollbacks_and_held_runs_keep_theirs(shop):
    shop.send("A")
    networks = [trained(f"n{number}", "network") for number in range(3)]
    models = [trained(f"d{n}", parts=[networks[min(n // 2, 2)]]) for n in range(9)]
    for model in models:
        activate(model)
    for network in networks:
        PhotoVector.objects.create(version=network, photo=shop.offer("A").photo, vector=b"")
    Run.objects.create(status="applied", version=models[0], started_at=ago(200))
    Run.objects.create(status="held", version=models[2], started_at=ago(200))
    assert clean().model_versions == 0
    ModelVersion.objects.update(created_at=ago(100), activated_at=ago(100))
    # The networks are rolled back only with the models that pin them.
    ModelVersion.objects.filter(kind="network").update(replaced=None)

    removed = clean()

    left = set(ModelVersion.objects.values_list("fingerprint", flat=True))
    assert left == {"n1", "n2", "d2", "d5", "d6", "d7", "d8"}
    assert (removed.model_versions, removed.photo_vectors, Run.objects.count()) == (5, 1, 2)
    assert [read_file(roll_back(kind="decision"), "weights") for _ in "123"] == [
        b"d7",
        b"d6",
        b"d5",
    ]


def test_only_old_files_that_no_row_names_are_orphans(shop):
    MigrationRecorder.Migration.objects.update(applied=ago(50))
    shop.send("A")
    file = ContentFile(b"id,title\n1,Kettle\n", name="offers.csv")
    upload = receive_upload(seller_id=shop.offer("A").seller_id, file=file)
    named = [upload.file.name, f"{trained('d').folder}/weights"]
    named += [file_name(shop.offer("A").photo.sha256), "notes/of-the-operator.txt"]
    kept = [stored(name, days=10) for name in named]
    kept.append(stored("uploads/whose-row-is-about-to-commit", days=0))
    kept.append(stored("uploads/of-an-earlier-database", days=60))
    lost = ["chunks/a", "uploads/b", "models/decision/c/weights", file_name("d" * 64)]
    lost = [stored(name, days=10) for name in lost]

    assert clean().orphaned_files == len(lost)

    assert [name for name in kept + lost if default_storage.exists(name)] == kept


def test_command_removes_old_jobs_and_counts_as_the_days_clean_up(cli):
    assert not is_clean_up_due()
    MigrationRecorder.Migration.objects.update(applied=ago(2))
    old = Job.objects.create(kind="match", status="done", finished_at=ago(40))

    assert cli("cleanup", "--dry-run").stdout.splitlines()[1].split() == ["jobs", "1"]
    assert is_clean_up_due()
    assert cli("cleanup").stdout.splitlines()[1].split() == ["jobs", "1"]

    assert not is_clean_up_due()
    assert not Job.objects.filter(pk=old.pk).exists()
