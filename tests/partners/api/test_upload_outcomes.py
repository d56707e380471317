import pytest

from catalog import limits
from catalog.models import Offer, Seller
from common.progress import SILENT
from feeds.models import Upload
from feeds.uploads import worker
from feeds.uploads.selectors import has_upload_work


def test_upload_is_accepted_then_imported_and_reported(partner, import_waiting, settings):
    response = partner.upload("id,title,price\nA,Bell,5\nB,Pump,ask\n")
    assert (response.status_code, response.json()["status"]) == (202, "waiting")
    assert not Offer.objects.exists()

    import_waiting()

    upload = partner.get(response["Location"]).json()
    report = upload["report"]
    assert (upload["status"], report["created"], report["rejected_count"]) == ("done", 1, 1)
    assert (report["rejected"][0]["row"], report["rejected"][0]["id"]) == (3, "B")
    assert Offer.objects.get().seller.name == "partner"
    assert list((settings.MEDIA_ROOT / "uploads").iterdir()) == []


@pytest.mark.parametrize(("text", "cause"), [("", "empty"), ("foo,bar\n1,Bell\n", "no column")])
def test_unreadable_upload_is_refused_with_the_cause(partner, import_waiting, text, cause):
    address = partner.upload(text)["Location"]
    import_waiting()

    upload = partner.get(address).json()
    assert (upload["status"], upload["report"]) == ("refused", None)
    assert cause in upload["error"]


def test_rows_for_another_seller_are_refused_and_a_local_picture_is_left_out(
    partner, import_waiting
):
    partner.upload(
        "seller,id,title,image_link\nvictim,A,Bell,\n,B,Pump,photos/b.jpg\n"
        "Partner,C,Oil,https://example.com/c.jpg\n,D\0,Tape,\n"
    )
    import_waiting()

    assert [entry["row"] for entry in Upload.objects.get().report["rejected"]] == [2, 5]
    assert sorted(Seller.objects.values_list("name", "offers__title", "offers__image_link")) == [
        ("partner", "Oil", "https://example.com/c.jpg"),
        ("partner", "Pump", ""),
    ]


def test_uploads_apply_in_order_and_only_once(partner, import_waiting):
    for title in ("First", "Second", "Third"):
        partner.upload(f"id,title\nA,{title}\n")

    import_waiting()
    worker.import_uploads(progress=SILENT)

    assert list(Offer.objects.values_list("title", "revision")) == [("Third", 3)]


def test_upload_whose_worker_died_is_taken_up_again(partner):
    partner.upload("id,title\nA,Bell\n")
    Upload.objects.update(status=Upload.Status.IMPORTING, attempts=1)
    assert has_upload_work()

    worker.import_uploads(progress=SILENT)

    assert Upload.objects.get().report["created"] == 1
    assert not has_upload_work()


def test_broken_upload_holds_up_only_its_own_seller_and_not_for_ever(partner, rival):
    broken = partner.upload("id,title\nA,Lost\n")["Location"]
    lost = Upload.objects.get().file
    lost.storage.delete(lost.name)
    partner.upload("id,title\nA,Later\n")
    rival.upload("id,title\nA,Rival\n")

    for _ in range(worker.MAX_ATTEMPTS):
        with pytest.raises(FileNotFoundError):
            worker.import_uploads(progress=SILENT)
        assert [offer.title for offer in Offer.objects.all()] == ["Rival"]
    worker.import_uploads(progress=SILENT)

    assert partner.get(broken).json()["status"] == "failed"
    assert Offer.objects.filter(title="Later").exists()


def test_long_report_is_shortened_but_counted_in_full(partner, import_waiting, monkeypatch):
    monkeypatch.setattr("feeds.importing.report.LISTED_ROWS", 2)
    partner.upload("id,title\n" + "A,\n" * 5)
    import_waiting()

    report = Upload.objects.get().report
    assert (len(report["rejected"]), report["rejected_count"]) == (2, 5)


def test_request_without_a_file_says_what_to_send(partner):
    response = partner.post("/api/v1/uploads", {"file": "offers.csv"})

    assert response.status_code == 400
    assert "multipart field 'file'" in response.json()["detail"]


def test_chunked_upload_is_told_to_state_its_length(partner):
    response = partner.post("/api/v1/uploads", headers={"Transfer-Encoding": "chunked"})

    assert response.status_code == 411


def test_oversized_upload_is_refused_at_once(partner, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)

    assert partner.upload("x" * 20_000).status_code == 413
    assert not Upload.objects.exists()


def test_seller_cannot_read_anothers_upload(partner, rival):
    assert rival.get(partner.upload("id,title\n")["Location"]).status_code == 404
