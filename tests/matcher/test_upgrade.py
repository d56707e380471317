"""From the release whose models are in format 1."""

import csv
import gzip
import io
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.urls import reverse

from common.errors import Refused
from engines.versions import services
from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version, is_held
from matcher import names
from matcher.models import Judgement, Merge, Pair
from matcher.triggers import has_work
from tests.support.bad_days import group
from tests.support.versions import version

RELEASE = Path(__file__).parent / "release_1"
migration = import_module("matcher.migrations.0005_standing_merges")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def products_in(text):
    return {(row["seller"], row["id"]): row["product"] for row in rows_of(text)}


@pytest.mark.journey
def test_an_upgrade_retrains_a_pinned_model_and_splits_no_product(fresh_installation):
    cli, folder = fresh_installation.cli, fresh_installation.folder
    before = products_in((RELEASE / "products.csv").read_text())
    (folder / "backup.tar").write_bytes(gzip.decompress((RELEASE / "backup.tar.gz").read_bytes()))
    cli("restore", "backup.tar")
    assert "earlier release" in cli("model", "rollback", status=1).stderr
    # With another title there are new word vectors to train. The backup lacks the old ones.
    (folder / "new.csv").write_text("seller,id,title\nshop-0,hose,Garden hose 15 m\n")
    cli("ingest", "offers", "new.csv")

    assert "Version 3 of the model is active, trained on 2 answers" in cli("run", "match").stderr

    after = products_in(cli("export", "products", "-o", "-").stdout)
    assert len({(before[offer], after[offer]) for offer in before}) == len(set(before.values()))
    assert len(set(before.values())) < 0.6 * len(before)
    queue = rows_of(cli("export", "queue", "--kind", "match", "-o", "-").stdout)
    asked = [row["left_id"] for row in queue]
    assert asked[0] == "lens-0"
    assert {"tablet-0", "drink-0"} <= set(asked)
    assert "earlier release" in cli("model", "rollback", status=1).stderr


@pytest.fixture
def old(market):
    """A catalog as that release leaves it: "abc" merged, "d" joined by an answer, "ef" imported."""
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


def test_only_rewordings_that_a_run_has_seen_are_accepted(old):
    old.label(("ab", 1), ("ef", 1))
    old.add("a", title="Seen")
    group()
    old.add("e", title="Unseen")

    migration.accept_rewordings(apps, None)

    judged = Judgement.objects.order_by("left").values_list("identity", flat=True)
    assert [goods[0][0] for goods in judged] == ["Seen", "Offer e"]


@pytest.fixture
def outdated(old):
    first, _ = version(), version()
    services.roll_back(kind=names.DECISION_MODEL)
    ModelVersion.objects.update(file_format="decision/1")
    migration.outdate_models(apps, None)
    first.refresh_from_db()
    return first


def test_curators_go_on_until_the_first_run(old, outdated, client, curator):
    client.force_login(curator)

    page = client.get("/review/match", follow=True)

    assert (active_version(names.DECISION_MODEL), is_held(names.DECISION_MODEL)) == (None, False)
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
