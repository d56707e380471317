from datetime import timedelta

import pytest
from django.utils import timezone

from console.overview.charts import count_axis, share_axis
from console.overview.quality import Merges
from matcher.models import Judgement
from matcher.review.questions.items import item_key
from reviews.models import Decision, ReviewItem
from tests.support.versions import version


def ago(days):
    return timezone.now() - timedelta(days=days)


def decided(key, days_ago, **fields):
    item = ReviewItem.objects.create(kind="match", key=key, status="decided")
    return Decision.objects.create(item=item, verdict="same", created_at=ago(days_ago), **fields)


def judged(left, right, **fields):
    fields = {"same": True, "were_together": True} | fields
    Judgement.objects.create(left=left, right=right, identity=[], **fields)


@pytest.fixture
def kettles(stock):
    return stock(*({"title": f"Kettle {n}"} for n in range(6)))


def test_overview_without_data_draws_nothing_and_says_why(as_curator, kettles):
    page = as_curator.get("/").text

    assert 'role="img"' not in page
    assert "Every queue is clear" in page
    assert "Nobody has decided anything" in page


def test_days_to_clear_follow_the_last_weeks_own_standing_answers(as_curator, kettles):
    for number, days in enumerate([0, 0, 0, 3, 30]):
        ReviewItem.objects.create(kind="match", key=f"open{number}", created_at=ago(days))
    ReviewItem.objects.create(kind="tags", key="mug")
    for number in range(14):
        decided(number, 2)
    decided("old", 10)
    decided("file", 2, source="file")
    undone = decided("undone", 2)
    Decision.objects.create(item=undone.item, verdict="undone", supersedes=undone)

    context = as_curator.get("/").context

    pairs, tags = context["backlogs"]
    assert (pairs.by_age, pairs.days_to_clear, tags.days_to_clear) == ((3, 1, 1), 3, None)
    assert [count for _, count in context["daily"].days if count] == [1, 14]


def test_confirming_an_automatic_merge_leaves_it_automatic(as_curator, kettles, group):
    group(kettles[:4], kettles[4:])
    judged(*kettles[:2])
    judged(*kettles[4:], were_together=False)

    response = as_curator.get("/")

    assert response.context["merges"] == Merges(automatic=3, by_curators=1, imported=0)
    assert "75% of the merges" in response.text


def test_charts_follow_audits_and_versions_in_few_queries(
    as_curator, kettles, django_assert_max_num_queries
):
    first, *others = kettles
    for other, days_ago, same in zip(others, [5, 5, 0, 0, 0], [1, 0, 1, 1, 1], strict=True):
        judged(first, other, same=same, audited_probability=0.999)
        decided(item_key(first.pk, other.pk), days_ago)
    for labels in (0, 40, 20, 10):
        version(labels=labels)

    with django_assert_max_num_queries(60):
        context = as_curator.get("/").context

    assert [(day.audits, day.precision) for day in context["audited_days"]] == [(2, 0.5), (5, 0.8)]
    assert context["learnt"] == [(3, 20, 0.95), (2, 40, 0.975)]


def test_coordinates_keep_their_decimal_point_in_portuguese(as_curator, kettles):
    decided("one", 0)

    response = as_curator.get("/", headers={"Accept-Language": "pt-BR"})

    assert f'width="{response.context["daily"].plot.bar_width}"' in response.text


@pytest.mark.parametrize("value", [0, 0.025, 0.31, 0.9, 0.987, 0.9999, 1])
def test_axes_hold_their_values_under_few_ticks(value):
    for axis, held in ((share_axis(value), value), (count_axis(value * 7777), value * 7777)):
        assert 0 <= axis.low <= held <= axis.high
        assert 2 <= len(axis.ticks) <= 6
