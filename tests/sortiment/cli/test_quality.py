"""`sortiment quality` and the overview's estimates."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from common.progress import SILENT
from console.names import CENSUS_JOB
from console.overview import census
from jobs.services import run_now
from matcher.core.automation.thresholds import Automation
from matcher.models import CatalogState
from tests.support.matching import Market

LIKELY = 0.95


@pytest.fixture
def market(db):
    return Market()


@pytest.fixture
def calibrated(market):
    """Food has two merges and a likely pair, and books one merge and two at even odds."""
    automation = Automation.estimate(np.r_[np.full(20, 0.999), np.full(10, LIKELY)], answers=200)
    CatalogState.note(automation=asdict(automation))
    market.add("abcdef", product_type="Food > Rice")
    market.add("ghijkl", product_type="Books")
    market.scores(ab=0.999, cd=0.999, ef=LIKELY, gh=0.999, ij=0.5, kl=0.5)
    market.regroup()
    return market


@pytest.fixture
def report(cli):
    return lambda *options: json.loads(cli("quality", "-o", "-", *options).stdout)


def test_an_empty_catalog_and_one_without_evidence_have_no_estimates(market, report, cli):
    assert (report()["precision"], report()["recall"]) == (None, None)

    market.add("ab")
    market.scores(ab=0.5)
    market.regroup()

    assert (report()["precision"], report()["recall"]) == (None, None)
    assert "too little evidence" in cli("quality").stdout


def test_the_catalog_each_department_and_any_category_are_estimated(calibrated, report):
    whole = report()
    departments = {each["name"]: each for each in whole["departments"]}

    assert whole["precision"]["low"] < 0.99 < whole["precision"]["estimate"]
    assert whole["recall"]["estimate"] == pytest.approx(3 / (4 + LIKELY), abs=0.01)
    assert (whole["merged_pairs"], whole["duplicates"]) == (3, 2)
    assert departments["Books"]["recall"]["estimate"] == pytest.approx(0.5, abs=0.01)
    assert report("--category", "food > rice")["recall"] == departments["Food"]["recall"]


def test_answers_and_audits_count_before_any_run(calibrated, report):
    before = report()

    calibrated.label(("ij", 1), ("kl", 0), ("ef", 1))
    assert report()["recall"]["estimate"] == 1

    calibrated.label(("ab", 0))
    assert report()["precision"]["estimate"] < before["precision"]["estimate"]


def test_it_says_what_review_and_a_lower_target_would_bring(calibrated, report, cli):
    whole = report()

    assert (whole["next_hour"]["pairs"], whole["next_hour"]["duplicates"]) == (3, 2)
    removed = {each["target"]: each["duplicates"] for each in whole["targets"]}
    assert (removed[0.9], removed[0.99], removed[0.995]) == (1, 0, 0)
    assert "should remove 2 duplicates" in cli("quality").stdout

    calibrated.set(target_precision=0.9)
    calibrated.regroup()
    assert calibrated.together("e", "f")


def test_an_unknown_category_is_refused(calibrated, cli):
    assert "no category" in cli("quality", "--category", "Toys", status=1).stderr


@pytest.mark.parametrize("by_worker", [False, True])
def test_the_overview_shows_them(calibrated, client, curator, monkeypatch, by_worker):
    client.force_login(curator)
    # The size is told by the last offer's key, which depends on earlier tests.
    monkeypatch.setattr(census, "STORED_FROM", 0 if by_worker else 2**63)
    if by_worker:
        assert "making the first estimates" in client.get("/").text
        run_now(kind=CENSUS_JOB, progress=SILENT)

    page = client.get("/").text

    assert all(text in page for text in ("60.6%", "Duplicates left", "More duplicates removed"))
