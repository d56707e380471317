import random
from itertools import combinations

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

import anomalies.review.preview
import matcher.automation.preview
from anomalies import names as anomaly_names
from catalog.categories.paths import find_category
from catalog.models import Policy
from catalog.policies.services import set_policies
from common.progress import SILENT
from jobs import outbox
from matcher.core.features.conflicts import Conflict
from matcher.grouping.rules import Rules
from matcher.models import Judgement, Question, Run
from matcher.runs.approval import admit
from recall.review.asking import ask_about_edge
from recall.serving.current import current_ranker
from reviews.selectors import open_items
from reviews.services import record_decision
from tests.support.matching import Market
from tests.support.previewing import (
    apply_policies,
    matching_changes,
    matching_state,
    metrics,
    preview,
    save,
)
from tests.support.recalling import Storefront
from tests.support.shop import BOOKS, PHONES, Shop

NOTHING = {"merged": 0, "apart": 0, "queued": 0, "unqueued": 0}


@pytest.fixture
def market(db):
    market = Market()
    market.add("abcd", product_type="Books")
    market.add("efgh", product_type="Books > Novels")
    market.add("ijkl", product_type="Toys")
    market.set(merge_at=0.9, review_at=0.2)
    return market


@pytest.fixture
def tried(as_admin, market):
    """Previews and then saves, holds that the two agree, and returns the metrics."""

    def try_values(path=None, **values):
        entered = {"category": find_category(path).pk if path else "", **values}
        # As the page sends them, so that an empty value clears.
        entered |= {f"initial-{name}": "another" for name in values}
        before = matching_state()
        foreseen = metrics(preview(as_admin, **entered))
        save(as_admin, **entered)
        apply_policies(market)
        assert foreseen == matching_changes(before), (path, values)
        return foreseen

    return try_values


def test_lowering_and_raising_merge_at_do_what_the_preview_said(market, tried):
    market.scores(ab=0.95, cd=0.8, ij=0.5)
    apply_policies(market)

    assert tried(merge_at="0,7") == NOTHING | {"merged": 2, "unqueued": 1}
    assert tried(merge_at="99%") == NOTHING | {"apart": 2, "queued": 2}
    assert tried(review_at="0.6") == NOTHING | {"unqueued": 1}


def test_a_category_changes_those_below_it_unless_they_set_their_own(market, tried):
    market.scores(ab=0.8, ef=0.8, ij=0.8)
    apply_policies(market)

    assert tried("Books", merge_at="0.7")["merged"] == 4
    assert tried("Books > Novels", merge_at="0.75") == NOTHING
    assert tried("Books", merge_at="")["apart"] == 1
    assert market.together("e", "f")


def test_a_mean_between_the_thresholds_counts_though_no_pair_lies_there(market, tried):
    market.scores(ab=0.99, ac=0.98, bc=0.5)
    apply_policies(market)

    assert tried(merge_at="0.7")["merged"] == 2


def test_decisions_and_imported_products_stand_in_the_preview(market, tried, curator):
    market.scores(ab=0.8, cd=0.8, ef=0.8, ij=0.8)
    market.adopt(e="one", f="other")
    apply_policies(market)
    market.decide("ab", "different", curator)
    market.decide("cd", "same", curator)

    assert tried(merge_at="0.5")["merged"] == 2
    assert tried(merge_at="1")["apart"] == 1


def test_a_change_that_the_worker_has_not_applied_is_counted(market, tried, as_admin):
    market.scores(ab=0.8, cd=0.6)
    apply_policies(market)
    market.set(merge_at=0.7)

    assert "has yet to apply" in preview(as_admin, merge_at="0.5").text
    assert tried(merge_at="0.5")["merged"] == 4


@pytest.mark.parametrize("seed", range(2))
def test_any_change_does_what_its_preview_said(market, tried, curator, seed):
    chance = random.Random(seed)
    market.adopt(a="one", b="one", k="other")
    for pair in chance.sample(list(combinations("abcdefghijkl", 2)), 24):
        conflict = chance.choice([Conflict.NONE] * 5 + [Conflict.DOUBT])
        market.compare(pair, chance.random() ** 0.4, conflict=conflict)
    apply_policies(market)
    market.decide(market.queue()[0], "different", curator)
    apply_policies(market)

    changed = 0
    for _ in range(10):
        choices = {"merge_at": ["auto", "", 0.4, 0.55, 0.7, 0.85], "review_at": ["", 0.5, 0.7, 0.9]}
        names = chance.sample(list(choices), chance.choice([1, 1, 2]))
        path = chance.choice([None, None, "Books", "Books > Novels", "Toys"])
        changed += sum(tried(path, **{n: chance.choice(choices[n]) for n in names}).values())
    assert changed


def test_the_examples_are_nearest_the_threshold_and_nothing_is_written(market, as_admin):
    market.scores(ab=0.89, cd=0.85, ef=0.8, gh=0.75, ij=0.7, kl=0.65)
    apply_policies(market)

    with CaptureQueriesContext(connection) as queries:
        text = preview(as_admin, merge_at="0.6").text

    assert text.index("Offer k") < text.index("Offer i") < text.index("Offer c")
    assert "Offer a" not in text
    assert not [q for q in queries if q["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    assert len(queries) <= 47


def test_open_audits_leave_no_trace_in_the_preview(market, as_admin):
    market.scores(ab=0.95, cd=0.97)
    apply_policies(market)
    with_audits = preview(as_admin, merge_at="0.96").text

    assert Question.objects.exclude(audited_probability=None).delete()[0]
    assert preview(as_admin, merge_at="0.96").text == with_audits


def test_past_the_limit_the_preview_says_that_it_counts_by_score(market, as_admin, monkeypatch):
    monkeypatch.setattr(matcher.automation.preview, "MOST_OFFERS_PLANNED", 3)
    market.scores(ab=0.8, cd=0.6, ef=0.3)
    apply_policies(market)

    assert "by score alone" not in preview(as_admin, merge_at="0.7").text
    response = preview(as_admin, merge_at="0.5")
    assert "by score alone" in response.text
    assert metrics(response) == NOTHING | {"merged": 4, "unqueued": 2}


@pytest.mark.parametrize("most_planned", [3, 100])
def test_the_preview_says_when_the_run_would_await_approval_and_counts_as_it_does(
    market, as_admin, monkeypatch, most_planned
):
    monkeypatch.setattr(matcher.automation.preview, "MOST_OFFERS_PLANNED", most_planned)
    market.set(hold_from=5)
    market.scores(ab=0.8, ac=0.8, bc=0.8, ij=0.6)
    apply_policies(market)

    assert "await your approval" not in preview(as_admin, merge_at="0.7").text
    assert "It changes 5 of the 12 published" in preview(as_admin, merge_at="0.5").text

    save(as_admin, merge_at="0.5")
    assert admit(np.array(market.keys("abcij")), Rules(), None, SILENT, whole=True) is None
    assert Run.waiting().values_list("at_stake", "published").get() == (5, 12)


def test_the_precision_has_an_interval_only_with_enough_answers(market, as_admin):
    for number, pair in enumerate(list(combinations("abcdefghijkl", 2))[:25]):
        market.compare(pair, 0.6 if number < 20 else 0.95)
        left, right = market.keys(pair)
        Judgement.objects.create(
            left_id=left, right_id=right, same=number >= 5, identity=[], were_together=False
        )

    few, enough = (preview(as_admin, merge_at=value).text for value in ("0.9", "0.5"))

    assert "5 of 5 right" in few
    assert "likely between" not in few
    assert "likely between 59.3% and 93.2%" in enough
    assert "15 of 20 right" in enough


@pytest.mark.parametrize("value", ["2", "nan", "high", "0"])
def test_a_wrong_value_is_named_and_not_saved(market, as_admin, value):
    market.scores(ab=0.8)

    assert "must be auto" in preview(as_admin, merge_at=value).text
    assert "must be auto" in as_admin.post("/thresholds", {"merge_at": value}).text
    assert Policy.objects.get(name="merge_at").value == "0.9"


@pytest.mark.parametrize("tab", ["matching", "anomalies", "edges"])
def test_without_scores_the_page_says_what_to_do(as_admin, tab):
    assert "There are no scores here yet" in as_admin.get("/thresholds", {"tab": tab}).text
    assert "by score alone" not in preview(as_admin, tab=tab).text


def test_the_histogram_counts_the_category_in_few_queries(
    market, as_admin, django_assert_max_num_queries
):
    market.scores(ab=0.82, ef=0.81, gh=1, ij=0.82)
    books = find_category("Books").pk
    as_admin.cookies["sortiment_language"] = "pt-br"

    with django_assert_max_num_queries(20):
        text = as_admin.get("/thresholds", {"category": books}).text

    assert "80%–85%: 2; 99,95%–100%: 1;" in text
    assert 'data-stops="0.0 0.01 ' in text


def test_flag_at_does_what_the_preview_said(as_admin, curator, tmp_path, monkeypatch):
    shop = Shop(tmp_path, curator)
    shop.send("low", "answered", "high")
    shop.send("phone", product_type=PHONES)
    shop.assess("low", "phone", suspicion=0.3)
    shop.assess("answered", "high", suspicion=0.7)
    shop.answer("belongs", "answered")

    def flags():
        return set(open_items(anomaly_names.QUEUE).values_list("key", flat=True))

    for place, value, expected in [
        (find_category(BOOKS).pk, 0.2, (1, 0)),
        ("", 0.1, (1, 0)),
        (find_category(BOOKS).pk, 0.8, (0, 2)),
    ]:
        entered, before = {"tab": "anomalies", "category": place, "flag_at": value}, flags()
        foreseen = metrics(preview(as_admin, **entered))
        save(as_admin, **entered)
        outbox.drain()
        assert (
            tuple(foreseen.values()) == (len(flags() - before), len(before - flags())) == expected
        )

    monkeypatch.setattr(anomalies.review.preview, "MOST_OFFERS_PLANNED", 0)
    rough = preview(as_admin, **entered | {"flag_at": 0.5})
    assert metrics(rough) == {"flagged": 2, "unflagged": 0}
    assert "by score alone" in rough.text
    assert "0 of 1 right" in rough.text


def test_edge_at_does_what_the_preview_said(as_admin, curator, tmp_path):
    set_policies(values={"edge_at": "0.3"})
    Storefront(tmp_path).stock().campers().build()
    ask_about_edge(key="tent", other_key="stove", curator=curator)
    item = open_items("edges").get(key="stove|tent")
    record_decision(item_id=item.pk, curator=curator, verdict="confirm")

    def edges():
        pairs = zip(*current_ranker().network.weights.nonzero(), strict=True)
        return {(one, other) for one, other in pairs if one < other}

    for value, moved in [("1", "pruned"), ("0", "kept")]:
        before = edges()
        foreseen = metrics(preview(as_admin, tab="edges", edge_at=value))
        save(as_admin, tab="edges", edge_at=value)
        outbox.drain()
        assert foreseen == {"kept": len(edges() - before), "pruned": len(before - edges())}
        assert foreseen[moved]
        assert edges()
