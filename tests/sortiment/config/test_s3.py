"""Against a real S3 server."""

import gzip
import shutil
import socket
from uuid import uuid4

import pytest
from botocore.config import Config
from django.core.files.base import ContentFile
from django.core.management import call_command

from catalog.models import Seller
from catalog.photos.files import file_name, open_photo
from common.progress import SILENT
from feeds.models import Upload
from feeds.uploads.progress import shared_progress, upload_progress
from jobs import outbox
from jobs.runner import run_next
from publishing import feed
from publishing.publisher import publish_waiting
from sortiment.ops.backups import archive
from sortiment.ops.backups.layout import Layout
from tests.support.backing_up import all_files, all_rows, empty_database, stock_installation
from tests.support.installation import Installation
from tests.support.seaweed import bucket_options, bucket_storage, s3_server


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as address:
        yield address


@pytest.fixture
def use_bucket(endpoint, settings):
    def use():
        options = bucket_options(endpoint, location=f"shop/{uuid4().hex}")
        bucket = {"BACKEND": "sortiment.config.buckets.BucketStorage", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": bucket}

    return use


# First: a new server holds writes back for some seconds, which this test spends on other things.
@pytest.mark.django_db(transaction=True)
def test_an_older_backup_moves_through_an_embedded_home_to_the_servers(
    cli, tmp_path, settings, use_bucket, migrated
):
    portal = stock_installation()
    deleted = Seller.objects.create(name="gone").pk
    Seller.objects.filter(pk=deleted).delete()
    rows, files, cursor = all_rows(), all_files(), feed.latest_cursor()
    call_command("migrate", "axes", "0009", verbosity=0)
    try:
        cli("backup", "older.tar")
    finally:
        call_command("migrate", verbosity=0)
    older = Layout(archive.read_manifest(tmp_path / "older.tar")["migrations"])
    assert older.tables().keys() < rows.keys()

    # Its tables are today's, and so ahead of the backup's.
    embedded = Installation(tmp_path / "embedded")
    shutil.copytree(migrated(embedded=True).home, embedded.home)
    embedded.cli("restore", tmp_path / "older.tar")
    embedded.cli("backup", tmp_path / "embedded.tar")
    assert archive.read_manifest(tmp_path / "embedded.tar")["columns"].keys() == rows.keys()

    empty_database()
    use_bucket()
    settings.HOME = tmp_path
    cli("restore", "embedded.tar")

    assert (all_rows(), all_files()) == (rows, files)
    assert (tmp_path / "secret-key").read_text() == settings.SECRET_KEY
    assert Seller.objects.create(name="new").pk == deleted + 1
    assert portal.get("/portal").status_code == 200
    assert run_next(kind="uploads")
    outbox.drain()
    publish_waiting()
    [change] = feed.changes_after(cursor).changes
    assert change["record"]["title"] == "Teapot"


@pytest.mark.parametrize("content", [b"", gzip.compress(b"text"), bytes(9 * 2**20)], ids=len)
def test_a_file_comes_back_as_it_was_saved(endpoint, content):
    storage = bucket_storage(endpoint, location=uuid4().hex)
    name = storage.save("reports/a.csv.gz", ContentFile(content))
    with storage.open(name) as file:
        assert (file.read(), file.size) == (content, len(content))
    with file.open() as again:
        storage.delete(name)
        assert again.read() == content
    with pytest.raises(FileNotFoundError):
        storage.open(name)


def test_a_bucket_that_fails_is_not_taken_for_a_missing_file(endpoint):
    with pytest.raises(PermissionError, match="s3://sortiment/a"):
        bucket_storage(endpoint, secret_key="wrong").save("a", ContentFile(b"a"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for storage in (
            bucket_storage(endpoint, bucket_name="mistyped"),
            bucket_storage(down, client_config=Config(retries={"total_max_attempts": 1})),
        ):
            with pytest.raises(OSError, match="s3://") as failure:
                storage.open("a")
            assert not isinstance(failure.value, FileNotFoundError)


def test_uploads_and_photos_need_no_folder(db, use_bucket, settings, client, curator):
    use_bucket()
    portal = stock_installation()
    upload = Upload.objects.get()
    upload.status = Upload.Status.IMPORTING
    with shared_progress(upload, echo=SILENT) as progress:
        progress.stage("Storing", 9)
        progress.advance(4)
        assert upload_progress(upload) == (4, 9)
    assert upload_progress(upload) is None

    portal.drop(gzip.compress(b"id,title\n4,Mug\n"), name="offers.csv.gz")
    portal.confirm()

    assert portal.offers().count() == 4
    assert not any(name.startswith("uploads/") for name in all_files())
    assert open_photo(portal.photo.sha256).width == portal.photo.width
    client.force_login(curator)
    shown = client.get(f"/photos/{portal.photo.sha256}-small.jpg")
    assert shown.getvalue() == all_files()[file_name(portal.photo.sha256, "small")]
    assert not settings.MEDIA_ROOT.exists()
