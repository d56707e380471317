from base64 import b64encode

import pytest

from catalog.models import Offer
from common.progress import SILENT
from feeds.models import Upload
from feeds.uploads.progress import shared_progress

FILE = "id,title,price\nA,Bell,5\n=B,Pump,ask\n"


def test_dry_run_stores_nothing_until_it_is_confirmed(partner, import_waiting):
    address = partner.upload(FILE, dry_run="true")["Location"]
    assert partner.post(f"{address}/confirm").status_code == 409
    import_waiting()
    assert (partner.get(address).json()["status"], Offer.objects.count()) == ("checked", 0)

    assert partner.post(f"{address}/confirm").status_code == 202
    import_waiting()

    assert (partner.get(address).json()["status"], Offer.objects.count()) == ("done", 1)
    assert partner.post(f"{address}/cancel").status_code == 409


def test_replacement_that_would_withdraw_most_is_held_and_can_be_cancelled(partner, import_waiting):
    partner.call("PUT offers", {"offers": [{"id": n, "title": "Bell"} for n in range(50)]})
    address = partner.upload("id,title\n1,Bell\n", mode="replace")["Location"]
    import_waiting()

    assert partner.get(address).json()["status"] == "held"
    assert partner.post(f"{address}/cancel").json()["status"] == "cancelled"
    assert partner.read("offers?status=withdrawn")["results"] == []


@pytest.mark.parametrize("fields", [{"dryrun": "true"}, {"dry_run": ""}, {"mode": "all"}])
def test_misspelt_option_imports_nothing(partner, fields):
    assert partner.upload(FILE, **fields).status_code == 400
    assert not Upload.objects.exists()


@pytest.mark.parametrize("accept", ["*/*", "text/csv"])
def test_report_downloads_as_a_safe_spreadsheet(partner, import_waiting, accept):
    address = partner.upload(FILE)["Location"] + "/report"
    early = partner.get(address, headers={"Accept": accept})
    import_waiting()

    response = partner.get(address, headers={"Accept": accept})

    assert (early.status_code, early["Content-Type"]) == (409, "application/problem+json")
    assert response["Content-Disposition"].startswith("attachment")
    assert "3,'=B,refused" in response.getvalue().decode()


def test_running_upload_tells_its_progress(partner):
    address = partner.upload(FILE)["Location"]
    Upload.objects.update(status=Upload.Status.IMPORTING)

    with shared_progress(Upload.objects.get(), echo=SILENT) as progress:
        progress.stage("Storing offers", total=10)
        progress.advance(4)
        assert partner.get(address).json()["progress"] == {"done": 4, "total": 10}


def test_saved_mapping_makes_unknown_headings_readable(partner, rival, import_waiting):
    text = "Unser Zeichen,Wortlaut\nA,Bell\n"
    address = partner.upload(text, dry_run="true")["Location"]
    import_waiting()
    assert partner.get(f"{address}/preview").json()["missing"] == ["id", "title"]

    saved = partner.call("PUT mapping", {"columns": {"Unser Zeichen": "id", "Wortlaut": "title"}})
    partner.upload(text)
    import_waiting()

    assert partner.read("offers/A")["title"] == "Bell"
    assert (partner.read("mapping"), rival.read("mapping")) == (saved.json(), {"columns": {}})
    assert partner.call("PUT mapping", {"columns": {"Wortlaut": "titel"}}).status_code == 422


def test_pages_of_uploads_miss_none_when_more_arrive(partner):
    for name in "abc":
        partner.upload(FILE, name)

    first = partner.read("uploads?limit=2")
    partner.upload(FILE, "d")
    second = partner.get(first["next"]).json()

    assert [each["file_name"] for each in first["results"] + second["results"]] == ["c", "b", "a"]


@pytest.mark.parametrize("position", ["x", "2026-01-01", "0001-01-01 00:00:00%2B10:00"])
def test_made_up_cursor_is_not_found(partner, position):
    cursor = b64encode(f"p={position}".encode()).decode()

    assert partner.get("/api/v1/uploads", {"cursor": cursor}).status_code == 404
