import pytest
from django.utils import timezone

from anomalies import triggers
from anomalies.review.flags import refresh_flags
from anomalies.selectors import flood_of
from catalog.policies.services import load_policies, set_policies
from jobs import outbox
from jobs.models import Job
from reviews.models import ReviewItem
from tests.support.shop import BOOKS, PHONES, TOYS, Shop


@pytest.fixture
def shop(curator, tmp_path):
    return Shop(tmp_path, curator)


def test_queue_holds_the_suspicious_worst_first_and_then_the_unfiled(shop):
    shop.send("mild", "bad", "fine")
    shop.send("guess", "sure", "hopeless", product_type="")
    shop.assess("guess", suspicion=0, reason="unfiled", likelihood=0.4)
    shop.assess("sure", suspicion=0, reason="unfiled", likelihood=1.0)
    shop.assess("hopeless", suspicion=0, reason="unfiled", suggest=())
    shop.assess("mild", suspicion=0.5)
    shop.assess("bad", suspicion=0.9)
    shop.assess("fine", suspicion=0.49)

    assert shop.queue() == ["bad", "mild", "sure", "guess"]
    exported = shop.exported()
    assert exported["bad"] == (0.9, 1, PHONES, -0.25)
    assert exported["fine"] == (0.49, 0, PHONES, -0.25)
    assert exported["sure"] == (0, 0, PHONES, -0.25)
    assert exported[TOYS] == (None, 0, None, None)


def test_flag_goes_when_its_offer_is_assessed_as_fine_and_others_stay(shop):
    shop.send("a", "b")
    shop.assess("a", "b")
    shop.send("a", product_type=PHONES)
    refresh_flags()
    assert shop.queue() == ["a", "b"]

    shop.assess("a", suspicion=0.1)

    assert shop.queue() == ["b"]


def test_flag_at_moves_the_queue_for_its_branch_and_leaves_matching_alone(shop):
    shop.send("book")
    shop.send("phone", product_type=PHONES)
    shop.assess("book", "phone", suspicion=0.6, suggest=[TOYS])
    fingerprint = load_policies().fingerprint

    set_policies(values={"flag_at": "0.7"}, category="Tech")
    outbox.drain()
    assert shop.queue() == ["book"]

    set_policies(values={"flag_at": "0.7"})
    set_policies(values={"flag_at": "0.3"}, category="Tech")
    outbox.drain()
    assert shop.queue() == ["phone"]
    assert load_policies().fingerprint == fingerprint


def test_cleared_offer_is_not_flagged_again_until_it_changes(shop):
    shop.send("a")
    shop.assess("a")
    shop.answer("belongs", "a")

    shop.send("a", price="90", image_link="1.png")
    shop.assess("a")
    assert (shop.queue(), shop.exported()["a"][1]) == ([], 0)

    shop.send("a", title="Garden hose")
    shop.assess("a")
    assert shop.queue() == ["a"]


@pytest.mark.parametrize(
    ("reason", "change"), [("price", {"price": "9000"}), ("photo", {"image_link": "1.png"})]
)
def test_cleared_price_or_photo_is_asked_about_again_when_it_is_another(shop, reason, change):
    shop.send("a")
    shop.assess("a", reason=reason)
    shop.answer("belongs", "a")
    shop.assess("a", reason=reason)
    assert shop.queue() == []

    shop.send("a", **change)
    shop.assess("a", reason=reason)

    assert shop.queue() == ["a"]


@pytest.mark.parametrize("reason", ["photo", "price"])
def test_offer_with_a_wrong_photo_or_price_is_flagged_only_for_something_else(shop, reason):
    shop.send("a")
    shop.assess("a", reason=reason)
    first = shop.answer(f"wrong_{reason}", "a")
    shop.assess("a", reason=reason)
    assert shop.queue() == []

    shop.assess("a", reason="category")
    assert shop.queue() == ["a"]

    shop.undo(first)
    assert shop.item("a") == first.item


def test_flood_is_six_or_more_flags_of_one_category_that_point_the_same_way(shop):
    shop.send(*"abcdefxy")
    shop.assess(*"abcde")
    shop.assess("x", suggest=[TOYS])
    shop.assess("y", reason="price")
    assert flood_of(shop.item("a")) == []

    shop.assess("f")

    assert flood_of(shop.item("a")) == [shop.item(name) for name in "abcdef"]
    assert flood_of(shop.item("x")) == flood_of(shop.item("y")) == []


def test_many_offers_are_flagged_moved_and_kept_in_few_queries(shop, django_assert_max_num_queries):
    ids = [f"o{number}" for number in range(120)]
    shop.send(*ids)
    shop.assess(*ids)
    ReviewItem.objects.all().delete()

    with django_assert_max_num_queries(25):
        refresh_flags()
    with django_assert_max_num_queries(45):
        shop.answer("move", *ids, to=PHONES)
    with django_assert_max_num_queries(45):
        shop.send(*ids, price="5")

    assert {shop.filed(name) for name in ids} == {PHONES}


def test_offers_start_a_run_at_once_and_answers_after_a_wait(shop):
    def waits():
        outbox.drain()
        job = Job.objects.get(kind="anomalies")
        Job.objects.all().delete()
        return (job.run_after - timezone.now()).total_seconds() > 0

    shop.send("a")
    assert not waits()
    shop.assess("a", PHONES, BOOKS, TOYS)
    assert not triggers.has_work()

    shop.answer("move", "a", to=PHONES)

    assert waits()
    assert triggers.has_work()


def test_neither_engine_is_started_by_what_concerns_only_the_other(shop):
    def started():
        outbox.drain()
        kinds = set(Job.objects.values_list("kind", flat=True))
        Job.objects.all().delete()
        return kinds

    shop.send("a")
    shop.assess("a")
    assert started() == {"match", "anomalies", "recall"}

    shop.answer("belongs", "a")
    assert started() == {"anomalies"}

    set_policies(values={"merge_at": "0.9"})
    outbox.publish("review.decided", {"kind": "match"})
    assert started() == {"match"}

    outbox.publish("model.activated", {"kind": "category-classifier", "version": 1})
    assert started() == {"anomalies"}
