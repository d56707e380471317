import errno
import io
import json
import stat
from pathlib import Path

import pytest
from django.core.files.storage import FileSystemStorage, default_storage

from catalog.models import Offer, Seller
from catalog.photos.files import file_name
from catalog.storage_marks import own_mark
from common.errors import Refused
from common.progress import Progress
from feeds.models import Upload
from jobs.locks import process_lock
from jobs.runner import run_next
from sortiment.ops import cleanup
from sortiment.ops.backups import archive, saving
from sortiment.ops.backups.restoring import restore, verify
from tests.support.backing_up import (
    all_files,
    all_rows,
    empty_database,
    send_upload,
    stock_installation,
)

with_commits = pytest.mark.django_db(transaction=True)


@pytest.fixture
def start_afresh(settings, tmp_path):
    def start():
        empty_database()
        settings.MEDIA_ROOT, settings.HOME = tmp_path / "new files", tmp_path

    return start


@with_commits
@pytest.mark.concurrency
def test_a_backup_shows_one_moment_although_work_goes_on(tmp_path, monkeypatch, start_afresh):
    portal = stock_installation()
    wanted, expected = saving.fleeting_files, []

    def import_the_upload_before_it_is_copied(snapshot):
        if not expected:
            assert run_next(kind="uploads")
            send_upload(portal, "4")
            expected.append((all_rows(), all_files()))
        return wanted(snapshot)

    class Working(Progress):
        def stage(self, name, total=None):
            send_upload(portal, name)
            assert run_next(kind="uploads")
            with process_lock(cleanup.LOCK) as may_clean_up:
                assert not may_clean_up

    monkeypatch.setattr(saving, "fleeting_files", import_the_upload_before_it_is_copied)
    with (tmp_path / "backup").open("wb") as stream:
        assert not saving.back_up(stream, progress=Working()).missing
    assert Offer.objects.count() == 6

    start_afresh()
    restore(tmp_path / "backup")

    assert [(all_rows(), all_files())] == expected
    assert run_next(kind="uploads")
    assert [offer.external_id for offer in portal.offers()] == ["1", "2", "3", "4"]


@with_commits
def test_a_restore_that_is_refused_or_fails_leaves_nothing(cli, monkeypatch, start_afresh):
    portal = stock_installation()
    lost = [file_name(portal.photo.sha256), Upload.objects.get().file.name]
    for name in lost:
        default_storage.delete(name)
    said = cli("backup", "backup.tar", status=3).stderr
    assert all(name in said for name in lost)
    assert stat.S_IMODE(Path("backup.tar").stat().st_mode) == 0o600
    assert "missing 2 files" in cli("restore", "--check", "backup.tar", status=3).stderr
    assert "Cannot write /dev/full: No space" in cli("backup", "/dev/full", status=1).stderr

    before = all_rows()
    assert "installation is not empty" in cli("restore", "backup.tar", status=1).stderr
    assert all_rows() == before

    empty_database()
    assert "storage is not empty" in cli("restore", "backup.tar", status=1).stderr

    start_afresh()
    Path("cut.tar").write_bytes(Path("backup.tar").read_bytes()[:-3000])
    assert "is damaged" in cli("restore", "cut.tar", status=1).stderr
    save = FileSystemStorage._save

    def fill_the_disk(storage, name, content):
        save(storage, name, content)
        raise OSError(errno.ENOSPC, "No space left on device", name)

    monkeypatch.setattr(FileSystemStorage, "_save", fill_the_disk)
    assert "No space left" in cli("restore", "backup.tar", status=1).stderr
    assert not any(all_rows().values())
    assert not all_files()

    monkeypatch.setattr(FileSystemStorage, "_save", save)
    monkeypatch.setenv("SORTIMENT_SECRET_KEY", "another")
    assert "sign in again" in cli("restore", "backup.tar").stderr
    assert Seller.objects.get().name == "acme"
    assert default_storage.exists(own_mark())


@with_commits
def test_an_incomplete_backup_leaves_the_older_one_in_place(cli, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "PAUSE_SECONDS", 0)
    stock_installation()
    cli("backup", "nightly.tar")
    good = Path("nightly.tar").read_bytes()
    settings.MEDIA_ROOT = tmp_path / "mistyped"

    said = cli("backup", "nightly.tar", status=3).stderr

    [aside] = tmp_path.glob("nightly.incomplete-*.tar")
    assert aside.name in said
    assert len(verify(aside)["missing"]) == 4
    assert Path("nightly.tar").read_bytes() == good
    assert "is whole" in cli("restore", "--check", "nightly.tar").stderr


def test_restore_says_that_it_needs_a_file(cli):
    assert "must be a file" in cli("restore", "-", status=1).stderr


def small_backup(name="files/a/one", **manifest):
    stream = io.BytesIO()
    writer = archive.Writer(stream, {"migrations": [], "version": "9.0"} | manifest)
    start = stream.tell()
    writer.add(name, io.BytesIO(b"first content"))
    end = stream.tell()
    writer.add("files/a/two", io.BytesIO(b"second content"))
    writer.seal()
    return stream.getvalue(), start, end


WHOLE, START, END = small_backup()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE.replace(b"first", b"worst"), "does not fit its checksum"),
        (WHOLE[:START] + WHOLE[END:], "parts of it are missing"),
        (small_backup("files/../../outside")[0], "does not belong"),
        (small_backup(migrations=[["catalog", "9999_later"]])[0], r"newer Sortiment \(9.0\)"),
        (small_backup(format=archive.FORMAT + 1)[0], "newer Sortiment"),
        (b"", "not a file as"),
        (json.dumps(["text"] * 200).encode(), "not a file as"),
    ],
    ids=["changed", "gap", "outside", "newer tables", "newer format", "empty", "other"],
)
def test_only_a_whole_backup_of_a_known_version_passes(tmp_path, content, message):
    (tmp_path / "backup").write_bytes(content)
    with pytest.raises(Refused, match=message):
        verify(tmp_path / "backup")


def test_a_backup_that_is_cut_anywhere_is_refused(tmp_path):
    path = tmp_path / "backup"
    for length in range(0, len(WHOLE.rstrip(b"\0")), 128):
        path.write_bytes(WHOLE[:length])
        with pytest.raises(Refused):
            list(archive.entries(path))
    path.write_bytes(WHOLE)
    assert [content.read() for _, content in archive.entries(path)][1] == b"first content"
