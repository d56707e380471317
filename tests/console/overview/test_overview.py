from dataclasses import asdict, replace
from decimal import Decimal

import numpy as np
import pytest
from django.utils import timezone

from catalog.policies.services import set_policies
from console.selectors import CatalogMetrics
from console.templatetags.numbers import money, percent
from jobs.models import Job
from jobs.services import request_job
from matcher.core.automation.thresholds import Automation
from matcher.models import CatalogState, Judgement
from matcher.review.questions.audit_results import audit_results
from matcher.store.departments import Departments


def test_empty_installation_says_how_to_begin(as_curator):
    for path in ("/", "/catalog"):
        assert "needs an id and a title" in as_curator.get(path).text


def test_figures_count_products_that_hold_offers(as_curator, stock, group):
    offers = stock({"title": "Kettle"}, {"title": "Kettle", "seller": "Bazar"}, {"title": "Pan"})
    group(offers[:2])

    metrics = as_curator.get("/").context["catalog"]

    assert metrics == CatalogMetrics(offers=3, sellers=2, products=2, shared_products=1)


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
    assert money(Decimal("1299.9000"), "BRL") == "R$1,299.90"
    assert money(Decimal("0.0450"), "") == "0.045"


def test_runs_with_nothing_to_do_do_not_push_out_the_other_jobs(as_curator, work_off):
    Job.objects.create(kind="toy", status="done", note="Stored 7.", finished_at=timezone.now())
    for _ in range(7):
        request_job(kind="match")
        work_off()

    page = as_curator.get("/").text

    assert "Nothing to match" not in page
    assert "Stored 7." in page


def audited(stock, *, right, wrong):
    first, *others = stock(*({"title": f"Kettle {n}"} for n in range(right + wrong + 1)))
    for number, other in enumerate(others):
        Judgement.objects.create(
            left=first,
            right=other,
            same=number < right,
            identity=[],
            were_together=True,
            audited_probability=0.999,
        )
    estimate = Automation.estimate(np.full(100, 0.999), answers=0)
    CatalogState(
        pk=1, automation=asdict(replace(estimate, audits=audit_results(Departments())))
    ).save()


def test_audits_give_the_precision_with_its_interval(as_curator, stock):
    audited(stock, right=20, wrong=0)

    page = as_curator.get("/").text

    assert "20 found right" in page
    assert "83.16% to 100%" in page
    assert "Too few to prove the target" in page
    assert "backed off" not in page


def test_overview_says_when_auto_has_backed_off_and_when_a_fixed_threshold_cannot(
    as_curator, stock
):
    audited(stock, right=15, wrong=5)
    assert "Automatic merging has backed off" in as_curator.get("/").text

    set_policies(values={"merge_at": "0.9"})
    page = as_curator.get("/").text

    assert "has backed off" not in page
    assert "a fixed threshold does not back off" in page
