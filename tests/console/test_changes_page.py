from itertools import combinations

import pytest
from click.testing import CliRunner
from django.urls import reverse

from catalog.policies.pause import is_paused
from common.errors import Refused
from matcher.models import Run
from sortiment.cli.group import sortiment
from tests.support.bad_days import group, settle
from tests.support.matching import Market
from tests.support.versions import version


@pytest.fixture
def market(db):
    market = Market()
    settle(market)
    market.ids = market.product_ids()
    market.set(merge_at=0.3)
    return market


def page_of(run):
    return reverse("run", query={"id": run.pk})


def cli(*args):
    return CliRunner().invoke(sortiment, [*map(str, args)], catch_exceptions=False).output


def test_the_switch_puts_a_banner_on_the_staffs_pages(as_admin, curator):
    assert "No run has moved an offer yet" in as_admin.get(reverse("changes")).text
    assert "automation-banner" not in as_admin.get(reverse("catalog")).text

    page = as_admin.post(reverse("automation-switch"), {"automation": "pause"}, follow=True)

    assert "Paused by" in page.text
    as_admin.force_login(curator)
    assert "Automation is paused." in as_admin.get(reverse("catalog")).text


@pytest.mark.parametrize(("action", "status"), [("approve", "approved"), ("discard", "discarded")])
def test_an_admin_sees_a_held_run_and_rules_on_it(as_admin, market, action, status):
    market.set(hold_from=0)
    run = group()
    assert "A run awaits approval." in as_admin.get(reverse("catalog")).text
    page = as_admin.get(page_of(run)).text
    assert "4 of the 6 published products" in page
    assert "Offer e" in page

    page = as_admin.post(page_of(run), {"action": action, "at_stake": 4}, follow=True)

    assert f"The run is {status}" in page.text
    assert Run.objects.get(pk=run.pk).status == status


def test_a_run_is_previewed_reverted_and_unpinned(as_admin, market):
    run = group()
    assert "1 splits into 2" in as_admin.get(page_of(run)).text

    page = as_admin.post(page_of(run), {"action": "revert"}, follow=True)
    assert market.product_ids() == market.ids
    assert "6 offers are frozen" in page.text
    history = reverse("offer-history", query={"seller": "shop-f", "id": "f"})
    assert f"An admin reverted run {run.pk}." in as_admin.get(history).text
    assert "reverted already" in as_admin.post(page_of(run), {"action": "revert"}, follow=True).text
    as_admin.post(page_of(run), {"action": "unpin"})
    assert not run.frozen_offers.exists()


def test_a_run_whose_merges_are_all_gone_offers_no_revert(as_admin, market):
    run = group()
    assert "Revert this run" in as_admin.get(page_of(run)).text

    market.set(merge_at=0.9)
    group()

    page = as_admin.get(page_of(run)).text
    assert ("would change no product" in page, "Revert this run" in page) == (True, False)


def test_a_version_is_previewed_and_reverted(as_admin, market):
    version()
    group(version())
    url = reverse("version-revert", query={"number": 2})
    assert "Version 1 becomes active again" in as_admin.get(url).text

    as_admin.post(url)

    assert market.product_ids() == market.ids


def test_the_list_takes_no_query_for_each_run(as_admin, django_assert_max_num_queries):
    Run.objects.bulk_create(
        Run(status="applied", offers_moved=1, version=each) for each in [version()] * 30
    )
    with django_assert_max_num_queries(12):
        assert "Version 1" in as_admin.get(reverse("changes")).text


def test_the_commands_pause_preview_and_revert(market, monkeypatch):
    monkeypatch.setattr("sortiment.schema.migrate_if_behind", lambda: None)
    run = group()
    cli("automation", "pause")
    assert cli("automation", "status") == "paused\n"
    with pytest.raises(Refused, match="paused"):
        cli("run")

    assert "2 splits and 0 merges" in cli("runs", "revert", run.pk, "--dry-run")
    assert market.product_ids() != market.ids
    cli("runs", "revert", run.pk)
    assert market.product_ids() == market.ids
    assert "reverted" in cli("runs", "list")
    assert "merge_at=0.3" in cli("runs", "show", run.pk)
    assert "6 pins" in cli("runs", "unpin", run.pk)
    cli("automation", "resume")
    assert not is_paused()


def test_revert_preview_says_how_many_parts_it_leaves_out(db):
    market = Market()
    market.add("abcdefghij")
    market.set(merge_at=0.3)
    market.scores(**{f"{a}{b}": 0.99 for a, b in combinations("abcdefghij", 2)})

    assert "  and 6 more\n" in cli("runs", "revert", group().pk, "--dry-run")
