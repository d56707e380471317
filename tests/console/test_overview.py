from decimal import Decimal

import pytest
from django.utils import timezone

from console.selectors import CatalogFigures
from console.templatetags.figures import money, percent
from jobs.models import Job


def test_empty_installation_says_how_to_begin(as_curator):
    for path in ("/", "/catalog"):
        assert "sortiment ingest offers" in as_curator.get(path).text


def test_figures_count_products_that_hold_offers(as_curator, stock, group):
    offers = stock({"title": "Kettle"}, {"title": "Kettle", "seller": "Bazar"}, {"title": "Pan"})
    group(offers[:2])

    figures = as_curator.get("/").context["catalog"]

    assert figures == CatalogFigures(offers=3, sellers=2, products=2, shared_products=1)


def test_polling_shows_progress_and_renews_the_figures_when_a_job_ends(as_curator, stock):
    job = Job.objects.create(kind="toy", status="running", stage="Scoring", done=1200, total=4800)

    running = as_curator.get("/activity?seen=")
    assert "1,200 of 4,800" in running.text
    assert "HX-Retarget" not in running

    stock({"title": "Kettle"})
    Job.objects.filter(pk=job.pk).update(status="done", finished_at=timezone.now())
    ended = as_curator.get("/activity?seen=")
    assert ended["HX-Retarget"] == "#dashboard"
    assert ended.context["catalog"].offers == 1
    assert f"?seen={job.pk}" in ended.text


def test_failed_job_shows_its_error(as_curator):
    Job.objects.create(kind="toy", status="failed", error="Disk full", finished_at=timezone.now())

    assert "Disk full" in as_curator.get("/").text


@pytest.mark.parametrize(
    ("share", "written"), [(0, "0%"), (0.001, "<1%"), (0.624, "62%"), (0.998, ">99%"), (1, "100%")]
)
def test_probability_is_never_rounded_to_certainty(share, written):
    assert percent(share) == written


def test_price_keeps_the_decimals_that_it_has():
    assert money(Decimal("1299.9000"), "BRL") == "BRL\xa01,299.90"
    assert money(Decimal("0.0450"), "") == "0.045"
