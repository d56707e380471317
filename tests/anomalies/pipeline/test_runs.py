"""Whole runs, from offers to flags."""

import math

import pytest
from django.utils import timezone

from anomalies import names
from anomalies.exports import anomaly_table
from anomalies.models import Assessment
from anomalies.pipeline import scoring, training
from anomalies.pipeline.runs import run, run_fresh
from anomalies.review import flags as flag_queue
from catalog.categories.paths import find_category
from catalog.models import Import, Offer
from catalog.products.membership import Cause, apply_groups
from catalog.sellers import mark_own
from common.progress import SILENT
from engines.versions.models import Pin
from engines.versions.selectors import active_version, versions
from engines.versions.services import roll_back
from feeds.importing.withdrawals import withdraw_offers
from feeds.reverts.services import revert_import
from jobs import outbox
from jobs.models import Job
from reviews.selectors import open_items
from reviews.services import record_batch
from tests.support.matching import Market
from tests.support.taxonomy import do

KETTLES, TOASTERS, BOOTS = "Home > Kettles", "Home > Toasters", "Wear > Boots"
MAKERS = ["Ferva", "Brava", "Torq", "Lumex", "Nuvia"]
# Word vectors know a word by its company, so each kind needs words of its own.
WORDING = {
    "kettle": "electric cordless water boiler with limescale filter",
    "toaster": "two slice bread browning slots and crumb tray",
    "boots": "waterproof leather hiking ankle shoes for men",
}


def offers(name, path, count, start=0):
    return [
        {
            "seller": "shop",
            "id": f"{name}-{at}",
            "title": f"{name} {MAKERS[at % 5]} {WORDING.get(name, '')} {at}",
            "product_type": path,
            "price": "50",
        }
        for at in range(start, start + count)
    ]


def checked(*rows):
    """Uploads the rows, runs, and returns the export by id."""
    if rows:
        Market().upload(*rows)
    run(progress=SILENT)
    columns, exported = anomaly_table()
    return {row[1]: dict(zip(columns, row, strict=True)) for row in exported}


def flags(exported):
    return {name for name, row in exported.items() if int(row["flagged"])}


def move(curator, ids, path):
    keys = list(Offer.objects.filter(external_id__in=ids).values_list("pk", flat=True))
    items = [item.pk for item in open_items(names.QUEUE) if item.payload["offer"] in keys]
    assert len(items) == len(ids)
    detail = {"category": find_category(path).pk}
    record_batch(item_ids=items, curator=curator, verdict="move", detail=detail)


@pytest.fixture
def stocked(db):
    stock = {"kettle": KETTLES, "toaster": TOASTERS, "boots": BOOTS}
    Market().upload(*(row for name, path in stock.items() for row in offers(name, path, 25)))


def test_misfiled_offer_is_flagged_with_its_category_suggested_and_stays_put(stocked):
    exported = checked(*offers("boots", KETTLES, 1, start=90), *offers("toaster", "", 1, start=90))

    assert flags(exported) == {"boots-90"}
    assert exported["boots-90"]["suggested_product_type"] == BOOTS
    assert float(exported["boots-90"]["ensemble"]) < 0
    assert exported["toaster-90"]["suggested_product_type"] == TOASTERS
    assert Offer.objects.get(external_id="boots-90").category.path == KETTLES
    assert Offer.objects.get(external_id="toaster-90").category is None


@pytest.mark.parametrize("is_pinned", [False, True])
def test_scores_follow_a_merge_of_categories_without_a_flood(stocked, is_pinned):
    checked(*offers("toaster", "", 1, start=90))
    if is_pinned:
        Pin.objects.create(kind=names.CLASSIFIER)

    do("merge", category=TOASTERS, into=BOOTS)
    exported = checked()

    assert flags(exported) == set()
    assert exported["toaster-90"]["suggested_product_type"] == BOOTS
    assert versions(names.CLASSIFIER).count() == (1 if is_pinned else 2)


@pytest.mark.parametrize("is_pinned", [False, True])
def test_a_reverted_uploads_category_is_neither_suggested_nor_held_against_an_offer(
    stocked, monkeypatch, is_pinned
):
    def train_as_the_upload_arrives(*given):
        monkeypatch.undo()
        Market().upload(*offers("boots", "Junk", 60, start=100))
        return training.train_once(*given)

    Market().upload(*offers("boots", "", 1, start=90))
    monkeypatch.setattr(training, "train_once", train_as_the_upload_arrives)
    assert checked()["boots-90"]["suggested_product_type"] == "Junk"
    if is_pinned:
        Pin.objects.create(kind=names.CLASSIFIER)

    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)
    exported = checked()

    assert flags(exported) == set()
    assert is_pinned or exported["boots-90"]["suggested_product_type"] == BOOTS
    stored = Assessment.objects.filter(offer__is_reverted=False).values_list("suggestions")
    assert find_category("Junk").pk not in {pk for [each] in stored for pk, _ in each}
    assert versions(names.CLASSIFIER).count() == (1 if is_pinned else 2)


def test_changed_offer_is_scored_by_the_stored_models_and_no_other_is_touched(stocked):
    assert flags(checked()) == set()
    Assessment.objects.update(typicality=-7)

    exported = checked(
        {**offers("kettle", KETTLES, 1)[0], "title": f"boots Torq {WORDING['boots']}"}
    )

    assert flags(exported) == {"kettle-0"}
    assert Assessment.objects.exclude(typicality=-7).count() == 1
    assert versions(names.CLASSIFIER).count() == 1


@pytest.fixture
def work_of_a_run(monkeypatch):
    """Runs, and returns the offers that were encoded, those only repriced, and the flags read."""
    seen = {"assess": [], "assess_prices": [], "plan_flags": []}

    def watch(module, name, keys_of):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a: seen[name].extend(keys_of(*a)) or real(*a))

    for name in "assess", "assess_prices":
        watch(scoring, name, lambda offers, *_: [offer.id for offer in offers])
    watch(flag_queue, "plan_flags", lambda _, wanted, *rest: wanted)

    def work():
        outbox.drain()
        for keys in seen.values():
            keys.clear()
        run(progress=SILENT)
        named = Offer.objects.values_list("external_id", flat=True)
        return [set(named.filter(pk__in=keys)) for keys in seen.values()]

    return work


def test_a_new_offer_a_price_or_a_merge_touches_only_its_own_offers(stocked, work_of_a_run):
    checked(*offers("boots", KETTLES, 1, start=90))

    def merge(*ids):
        keys = Offer.objects.filter(external_id__in=ids).values_list("pk", flat=True)
        apply_groups(groups=[list(keys)], cause=Cause("decision", "test"))

    Market().upload(*offers("kettle", KETTLES, 1, start=90))
    assert work_of_a_run() == [{"kettle-90"}, set(), {"kettle-90"}]

    Market().upload({**offers("kettle", KETTLES, 1)[0], "price": "500"})
    assert work_of_a_run() == [set(), {"kettle-0"}, {"kettle-0"}]

    # Two prices cannot say which of them is off.
    Job.objects.all().delete()
    merge("toaster-0", "toaster-1")
    outbox.drain()
    assert not Job.objects.filter(kind=names.JOB).exists()

    merge(*(product := {f"kettle-{at}" for at in range(4)}))
    assert work_of_a_run() == [set(), product, product]
    assert Assessment.objects.get(offer__external_id="kettle-0").price_against_product
    assert flags(checked()) == {"boots-90", "kettle-0"}


def test_a_new_category_is_learned_once_it_matters(stocked, work_of_a_run, monkeypatch):
    monkeypatch.setattr(training, "UNLEARNED_SHARE", 0.1)
    monkeypatch.setattr(training, "growth_step", lambda count: 0)
    checked()

    Market().upload(*(lamps := offers("lamp", "Home > Lamps", 6)))
    assert work_of_a_run()[0] == {lamp["id"] for lamp in lamps}

    checked(*offers("lamp", "Home > Lamps", 6, start=6))
    assert versions(names.CLASSIFIER).count() == 2


def test_a_sellers_own_name_concerns_only_its_offers(stocked, work_of_a_run):
    mark_own(name="shop")
    checked()
    [kettle] = offers("kettle", "Hot things", 1, start=90)

    Market().upload({**kettle, "seller": "partner"})
    assert work_of_a_run()[0] == {"kettle-90"}
    assert Assessment.objects.get(offer__external_id="kettle-90").reason == "unfiled"

    # A second seller's use takes the name into the tree.
    Pin.objects.create(kind=names.CLASSIFIER)
    Market().upload({**kettle, "seller": "second", "id": "kettle-91"})
    assert work_of_a_run()[0] == {"kettle-90", "kettle-91"}
    assert not Assessment.objects.filter(reason="unfiled").exists()


def test_corrections_make_the_classifier_better_on_offers_that_curators_never_saw(stocked, curator):
    # "Chaleira" is a kettle, but all that the catalog knows of the word is wrong.
    misfiled = offers("chaleira", BOOTS, 1) + offers("chaleira", TOASTERS, 1, start=1)
    unfiled = offers("chaleira", "", 16, start=10)
    seen, unseen = [row["id"] for row in unfiled[:6]], [row["id"] for row in unfiled[6:]]

    def right(exported):
        return sum(exported[name]["suggested_product_type"] == KETTLES for name in unseen)

    before = right(checked(*misfiled, *unfiled))
    move(curator, seen, KETTLES)
    after = right(checked())

    assert before < len(unseen) / 2
    assert after == len(unseen)
    assert active_version(names.CLASSIFIER).statistics["answers"] == len(seen)

    roll_back(kind=names.CLASSIFIER)
    assert right(checked()) == before


@pytest.mark.parametrize(
    "rows",
    [
        [],
        offers("kettle", KETTLES, 1),
        offers("kettle", KETTLES, 120),
        offers("kettle", "", 20),
        [{**row, "product_type": f"Shelf {row['id']}"} for row in offers("kettle", "", 20)],
        [{**row, "title": "Item"} for row in offers("a", KETTLES, 120) + offers("b", BOOTS, 15)],
        [{**row, "title": "?"} for row in offers("a", KETTLES, 9) + offers("b", BOOTS, 9)],
    ],
    ids=["empty", "one", "one category", "unfiled", "singletons", "identical", "wordless"],
)
def test_odd_catalogs_give_numbers_and_no_flags(db, rows):
    exported = checked(*rows)

    assert len(exported) == len(rows)
    assert all(0 <= float(row["suspicion"]) <= 1 for row in exported.values())
    assert all(math.isfinite(float(row["ensemble"])) for row in exported.values())
    assert not open_items(names.QUEUE).exists()


def test_offer_cleared_of_its_category_is_still_flagged_for_a_later_price(stocked, curator):
    [odd] = offers("boots", KETTLES, 1, start=90)
    checked(odd)
    item = open_items(names.QUEUE).get()
    record_batch(item_ids=[item.pk], curator=curator, verdict="belongs", detail={})
    assert float(checked()["boots-90"]["suspicion"]) < 0.5

    assert flags(checked({**odd, "price": "50000"})) == {"boots-90"}
    assert Assessment.objects.get(offer__external_id="boots-90").reason == "price"


def test_a_new_price_is_judged_without_encoding_and_as_a_full_check_would(stocked, monkeypatch):
    checked()
    [kettle] = offers("kettle", KETTLES, 1)
    with monkeypatch.context() as patch:
        patch.delattr("anomalies.pipeline.ensemble.title_vectors")
        patch.delattr("anomalies.core.classifier.Classifier.examine")
        quickly = checked({**kettle, "price": "50000"})

    Assessment.objects.update(scored_under="")

    assert flags(quickly) == {"kettle-0"}
    assert float(quickly["kettle-0"]["suspicion"]) == pytest.approx(
        float(checked()["kettle-0"]["suspicion"]), abs=1e-3
    )


def test_a_withdrawn_offer_leaves_the_queue_until_it_is_sent_again(stocked):
    [odd] = offers("boots", KETTLES, 1, start=90)
    checked(odd)

    withdraw_offers(seller_id=Offer.objects.first().seller_id, ids=[odd["id"]])
    outbox.drain()
    assert not open_items(names.QUEUE).exists()

    assert flags(checked(odd)) == {odd["id"]}


def test_training_on_request_takes_in_one_more_offer_and_its_version_stays(stocked):
    checked()
    checked(*offers("kettle", KETTLES, 1, start=90))
    assert active_version(names.CLASSIFIER).number == 1

    run(progress=SILENT, force=True)
    checked()

    assert active_version(names.CLASSIFIER).number == 2
    assert active_version(names.TITLE_MODEL).number == 2


def test_a_small_upload_is_flagged_while_a_run_trains(stocked, monkeypatch):
    checked()
    Job.objects.create(kind=names.JOB, status=Job.Status.RUNNING, started_at=timezone.now())
    monkeypatch.setattr("engines.runs.fast_lane.MOST_FRESH_OFFERS", 5)
    fit, meanwhile = training.fit_classifier, {}

    def fit_slowly(*examples, **options):
        Job.objects.filter(kind=names.FRESH_JOB).delete()
        Market().upload(*offers("boots", KETTLES, 1, start=90))
        outbox.drain()
        meanwhile["requested"] = Job.objects.filter(kind=names.FRESH_JOB).exists()
        run_fresh(progress=SILENT)
        meanwhile["flagged"] = [item.first_offer.external_id for item in open_items(names.QUEUE)]
        meanwhile["backfill"] = Offer.objects.filter(assessment=None).count()
        return fit(*examples, **options)

    monkeypatch.setattr(training, "fit_classifier", fit_slowly)
    exported = checked(*offers("toaster", TOASTERS, 30, start=100))

    assert meanwhile == {"requested": True, "flagged": ["boots-90"], "backfill": 30}
    assert flags(exported) == {"boots-90"}
    assert not Job.objects.filter(kind=names.FRESH_JOB).exists()
    assert Assessment.objects.values("scored_under").distinct().count() == 1


def test_small_parts_and_batches_give_the_same_scores_and_flags(stocked, monkeypatch):
    whole = checked(*offers("boots", KETTLES, 1, start=90), *offers("kettle", BOOTS, 1, start=90))
    Assessment.objects.all().delete()
    open_items(names.QUEUE).delete()
    monkeypatch.setattr("anomalies.pipeline.scoring.OFFERS_PER_CHUNK", 20)
    monkeypatch.setattr("anomalies.review.flags.OFFERS_AT_ONCE", 1)

    in_parts = checked()

    assert flags(in_parts) == flags(whole) == {"boots-90", "kettle-90"}
    for name, row in whole.items():
        assert float(in_parts[name]["suspicion"]) == pytest.approx(
            float(row["suspicion"]), abs=1e-4
        )
