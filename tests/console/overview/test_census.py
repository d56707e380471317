from django.db.models import F

from console.models import Census
from console.overview import census
from jobs.models import Job
from jobs.runner import run_next
from reviews.models import ReviewItem


def test_large_catalog_shows_its_last_count_and_has_a_stale_one_repeated(
    as_curator, stock, monkeypatch
):
    stock({"title": "Kettle"})
    ReviewItem.objects.create(kind="match", key="1-2")
    exact = as_curator.get("/").context["backlogs"]
    monkeypatch.setattr("catalog.extent.LARGE_FROM", 1)
    assert as_curator.get("/").context["backlogs"] == exact

    stock({"title": "Toaster", "id": "later"})
    page = as_curator.get("/")
    assert (page.context["catalog"].offers, "Last counted" in page.text) == (1, True)
    assert not Job.objects.filter(kind="census").exists()

    Census.objects.update(counted_at=F("counted_at") - census.FRESH_FOR)
    as_curator.get("/")
    assert run_next(kind="census")
    assert as_curator.get("/catalog").context["total"] == 2
