from uuid import NAMESPACE_URL, uuid5

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from catalog.models import Import, Offer
from feeds.models import Upload
from feeds.uploads.selectors import uploads_of
from jobs.models import Job
from jobs.runner import run_next

pytestmark = pytest.mark.django_db(transaction=True)


def migrate(target=None):
    executor = MigrationExecutor(connection)
    return executor.migrate([target] if target else executor.loader.graph.leaf_nodes()).apps


def test_an_admins_files_become_uploads_and_a_waiting_one_is_imported(as_admin):
    name = default_storage.save("offer-files/0a1b", ContentFile(b"id,title\nK1,Kettle\n"))
    try:
        files = migrate(("console", "0005_metrics")).get_model("console", "OfferFile").objects
        files.create(name="done.csv", report={"created": 3}, finished_at=timezone.now())
        files.create(name="bad.csv", error="The file is empty.", finished_at=timezone.now())
        files.create(name="new.csv", file=name, seller="Acme")
        Job.objects.create(kind="offer-files")
    finally:
        migrate()

    assert run_next(kind="uploads")

    done, bad, new = Upload.objects.filter(from_console=True).order_by("pk")
    assert (done.file_name, done.status, done.report) == ("done.csv", "done", {"created": 3})
    assert (bad.status, bad.report, bad.error) == ("refused", None, "The file is empty.")
    assert (new.status, new.report["created"]) == ("done", 1)
    assert Offer.objects.get().seller.name == "Acme"
    record = Import.objects.get()
    assert (record.channel, record.reference) == ("console", str(uuid5(NAMESPACE_URL, name)))
    assert not default_storage.exists(name)
    assert not uploads_of(None)
    assert "done.csv" in as_admin.get(f"/portal/uploads/{done.public_id}").text
