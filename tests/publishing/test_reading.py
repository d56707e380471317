"""Pages, cursors, and how long they last."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from publishing.models import Change, Upkeep, Version
from publishing.publisher import publish_waiting
from publishing.upkeep import KEEP_DAYS
from tests.support.mirroring import Mirror


def pass_days(days):
    """Changes keep their times, on which cursors rest."""
    then = timezone.now() + timedelta(days=days)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timezone, "now", lambda: then)
        publish_waiting()


def test_empty_catalog_has_a_snapshot_to_go_on_from(db):
    mirror = Mirror().take_snapshot()

    assert mirror.read("changes", after=mirror.cursor) == {
        "changes": [],
        "cursor": "0",
        "has_more": False,
    }


def test_page_runs_past_its_limit_rather_than_cut_a_merge_in_two(market, mirror):
    market.scores(ab=0.99, bc=0.99, ac=0.99)
    market.regroup()
    publish_waiting()
    market.add("n")
    publish_waiting()
    mirror.limit = 1

    page = mirror.read("changes", after=mirror.cursor)

    kinds = [change["type"] for change in page["changes"]]
    assert kinds == ["product.redirected", "product.redirected", "product.merged"]
    assert page["has_more"]


def test_snapshot_shows_one_moment_while_the_catalog_changes_between_its_pages(market, mirror):
    def change():
        market.scores(ax=0.99)
        market.regroup()
        market.add("n")
        publish_waiting()

    slow = Mirror(limit=1).take_snapshot(between_pages=change)

    assert slow.products == mirror.products
    assert slow.follow()
    assert slow.products == Mirror().take_snapshot().products


def test_reader_who_fell_behind_is_told_and_one_who_kept_up_goes_on(market, mirror):
    behind, page = mirror.cursor, mirror.get("catalog", limit=1).json()["next_page"]
    market.add("a", price="3")
    mirror.catch_up()

    pass_days(KEEP_DAYS - 1)
    assert mirror.get("changes", after=behind).status_code == 200
    pass_days(KEEP_DAYS + 1)

    for gone in (
        mirror.get("changes", after=behind),
        mirror.get("changes", after="0"),
        mirror.get("catalog", page=page),
    ):
        assert (gone.status_code, gone["Content-Type"]) == (410, "application/problem+json")
        assert f"kept for {KEEP_DAYS} days" in gone.json()["detail"]
    assert (Change.objects.count(), Version.objects.count(), Upkeep.objects.count()) == (1, 4, 1)
    market.add("n")
    assert len(mirror.catch_up()) == 1
    assert mirror.products == Mirror().take_snapshot().products


def test_cursor_from_another_history_is_refused_although_its_number_exists(mirror):
    Change.objects.update(published_at=F("published_at") + timedelta(hours=1))

    response = mirror.get("changes", after=mirror.cursor)

    assert response.status_code == 410
    assert "backup" in response.json()["detail"]


def test_bad_requests_are_told_what_is_wrong(mirror):
    for address, query, status, hint in [
        ("changes", {}, 400, "Send the `cursor`"),
        ("changes", {"after": "9" * 40}, 400, "Send the `cursor`"),
        ("changes", {"after": "0", "limit": 1001}, 400, "1000"),
        ("changes", {"cursor": "0"}, 400, "no parameter 'cursor'"),
        ("catalog", {"page": mirror.cursor}, 400, "next_page"),
        ("photos/%00/large.jpg", {}, 404, "no such photo"),
        ("photos/abc/huge.jpg", {}, 404, "large and small"),
    ]:
        response = mirror.get(address, **query)
        assert (response.status_code, hint in response.json()["detail"]) == (status, True), query
