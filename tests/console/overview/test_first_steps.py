import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.models import Offer
from feeds.models import Upload
from feeds.uploads.services import UPLOADS_JOB
from jobs.runner import run_next
from matcher.models import OfferState
from reviews import registry
from reviews.services import record_decision
from tests.support.toy_queue import ToyQueue, open_items


@pytest.fixture
def upload(as_admin):
    """Sends a file, confirms it if it can be imported, and returns its page."""

    def send(content, seller=""):
        file = SimpleUploadedFile("offers.csv", content)
        address = as_admin.post("/portal/uploads", {"file": file, "seller": seller})["Location"]
        if run_next(kind=UPLOADS_JOB) and Upload.objects.get().status == "checked":
            as_admin.post(f"{address}/confirm", {"step": as_admin.get(address).context["step"]})
            run_next(kind=UPLOADS_JOB)
        return as_admin.get(address).text

    return send


def test_good_rows_are_stored_and_the_problems_shown(as_admin, upload, settings):
    page = upload(b"id;title;seller\nK1;Kettle;\nK2;Pan;Bazar\n<b>;;\n", seller=" My shop ")

    assert set(Offer.objects.values_list("seller__name", flat=True)) == {"My shop", "Bazar"}
    assert "Rows left out" in page
    assert "&lt;b&gt;" in page
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


@pytest.mark.parametrize(
    ("content", "seller", "cause"),
    [
        (b"id,title\nK1,Kettle\n", "", "Send it again with a seller’s name"),
        (b"id,title\nK1,Kettle\n", "A\0", "unprintable character"),
        (b"\x89PNG\r\n\x1a\n\0\0", "Acme", "We could not use this file"),
        (b"", "Acme", "is empty"),
    ],
)
def test_unusable_upload_names_its_cause(upload, content, seller, cause):
    assert cause in upload(content, seller)
    assert not Offer.objects.exists()


def test_checklist_ticks_itself_off(as_admin, admin, upload, django_user_model, monkeypatch):
    def steps():
        return as_admin.get("/").context["steps"]

    assert steps().done == 0
    upload(b"id,title\nK1,Kettle\n", "Acme")
    assert steps().done == 1
    OfferState.objects.create(offer=Offer.objects.get(), revision=1, identity=[], grouped=True)
    assert steps().done == 2
    monkeypatch.setitem(registry._queues, "toy", ToyQueue())
    record_decision(item_id=open_items("fig")[0].pk, curator=admin, verdict="ripe")
    assert steps().done == 3
    django_user_model.objects.create_user("ann", role="curator")
    assert steps() is None
