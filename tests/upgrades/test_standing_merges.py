"""The migration from release 1, whose models are in an older format, step by step."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse

from common.errors import Refused
from engines.versions import services
from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version, is_pinned
from matcher import names
from matcher.models import Merge, Pair
from matcher.triggers import has_work
from tests.support.matching import Market
from tests.support.versions import version

migration = import_module("matcher.migrations.0005_standing_merges")


@pytest.fixture
def old(db):
    """A catalog as that release leaves it: "abc" merged, "d" joined by an answer, "ef" imported."""
    market = Market()
    market.add("abcdefg")
    market.adopt(e="P1", f="P1")
    market.set(merge_at=0.9, audit_share=0)
    market.scores(ab=0.99, ac=0.99, bc=0.99, cd=0.5, ag=0.5, ef=0.99)
    market.regroup()
    Merge.objects.all().delete()
    return market


def test_what_an_answer_or_an_import_joined_is_no_automatic_merge(old, curator):
    old.decide("cd", names.SAME, curator)
    Pair.objects.filter(right=old.offer("b")).delete()

    migration.let_products_stand(apps, None)

    stored = set(Merge.objects.values_list("offer__external_id", "merge_at"))
    assert stored == {("a", 0.9), ("b", 0.9), ("c", 0.9)}


def test_a_product_that_stands_is_taken_to_have_passed_the_price_check(old):
    old.set(price_veto="true")
    migration.let_products_stand(apps, None)
    Pair.objects.update(probability=0.01)

    old.regroup()

    assert old.groups() == ["abc", "d", "ef", "g"]


@pytest.fixture
def outdated(old):
    first, _ = version(), version()
    services.roll_back(kind=names.DECISION_MODEL)
    ModelVersion.objects.update(file_format="decision/1")
    then = MigrationLoader(None).project_state(("matcher", "0005_standing_merges"))
    migration.outdate_models(then.apps, None)
    first.refresh_from_db()
    return first


def test_curators_go_on_until_the_first_run(old, outdated, client, curator):
    client.force_login(curator)

    page = client.get("/review/match", follow=True)

    assert (active_version(names.DECISION_MODEL), is_pinned(names.DECISION_MODEL)) == (None, False)
    assert "Offer " in page.text
    assert has_work()


def test_an_outdated_version_never_becomes_active(outdated, client, admin):
    current = version()
    client.force_login(admin)

    with pytest.raises(Refused, match="Version 2 is in the format of an earlier release"):
        services.roll_back(kind=names.DECISION_MODEL)
    with pytest.raises(Refused, match="Version 1 is in the format of an earlier release"):
        services.choose(outdated)
    for action in ("model-activate", "model-roll-back"):
        page = client.post(reverse(action, query={"version": 1}), follow=True)
        assert "format of an earlier release" in page.text

    assert active_version(names.DECISION_MODEL) == current
