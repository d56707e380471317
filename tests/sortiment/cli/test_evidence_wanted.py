"""While `auto` waits for answers, `run` and the overview say so."""

from dataclasses import asdict

import pytest

from matcher.core.automation.thresholds import ANSWERS_FOR_ANY_TRUST, Automation
from matcher.models import CatalogState
from tests.support.matching import Market


@pytest.fixture
def market(db, monkeypatch):
    """Three open questions, which a run leaves as they are."""
    monkeypatch.setattr("engines.runs.culprits.triggers.run_past_culprits", lambda **_: None)
    market = Market()
    market.add("abcdef", product_type="Food")
    market.scores(ab=0.5, cd=0.5, ef=0.5)
    market.regroup()
    return market


@pytest.fixture
def told(cli, client, curator):
    client.force_login(curator)
    return lambda: (cli("run", "match").stderr, client.get("/").text)


def still_missing(answers):
    CatalogState.note(automation=asdict(Automation(answers=ANSWERS_FOR_ANY_TRUST - answers)))


@pytest.mark.parametrize(("missing", "asked"), [(2, 2), (40, 3)])
def test_both_ask_for_no_more_answers_than_are_missing_or_can_be_given(
    market, told, missing, asked
):
    still_missing(missing)

    note, page = told()

    assert f"wait for {missing} more answers" in note
    assert f"export queue --kind match --limit {asked} " in note
    assert f"waits for {missing} more answers" in page
    assert f'href="/review/match">Answer these {asked}<' in page
    assert all("Barcodes" in text and "imported groups" in text for text in (note, page))


@pytest.mark.parametrize("reason", ["enough answers", "fixed threshold", "no questions"])
def test_neither_asks_where_answers_would_not_help(market, told, reason):
    if reason == "enough answers":
        still_missing(0)
    else:
        market.set(**{"merge_at" if reason == "fixed threshold" else "review_at": 0.9})
        market.regroup()

    assert not any("more answer" in text for text in told())


def test_one_category_on_auto_is_enough(market, told):
    market.set(merge_at=0.9)
    market.set("Food", merge_at="auto")

    assert all("more answers" in text for text in told())


def test_other_engines_do_not_ask(market, cli):
    assert "more answer" not in cli("run", "recall").stderr
