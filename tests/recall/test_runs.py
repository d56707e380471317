import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from catalog.models import Offer
from catalog.policies.services import set_policies
from catalog.products.membership import Cause, apply_groups
from engines.versions.selectors import active_version, versions
from engines.versions.services import roll_back
from jobs import outbox
from jobs.models import Job
from recall import names, triggers
from recall.builds import FOLDER, NotBuilt
from recall.exports.recommendations import recommendation_table
from recall.models import Build
from recall.review.asking import ask_about_edge
from recall.serving.current import current_ranker
from recall.serving.tags import find_tag
from reviews.selectors import open_items
from reviews.services import record_decision, undo_decision


def edge_count():
    return current_ranker().network.weights.nnz // 2


def requested():
    outbox.drain()
    return Job.objects.filter(kind=names.JOB).delete()[0] > 0


@pytest.mark.parametrize("titles", [[], ["Mug"], ["?!"], ["Mug"] * 5, ["Red mug", "茶杯", "-"]])
def test_a_tiny_catalog_builds_and_answers(storefront, titles):
    for number, title in enumerate(titles):
        storefront.send(str(number), title=title)
    storefront.build()

    assert len(storefront.recommended("ann")) == len(titles)
    assert len(storefront.found("mug")) == sum("mug" in title.lower() for title in titles)
    if titles:
        storefront.visit("ann", "0")
        assert len(storefront.build().recommended("ann")) == len(titles) - 1
        assert len(storefront.similar("0")) == (4 if len(titles) == 5 else 0)


def test_a_run_with_nothing_to_do_keeps_the_index(storefront):
    storefront.stock().campers(5).build()
    file = Build.objects.get().file

    assert not triggers.has_work()
    storefront.build()
    assert Build.objects.get().file == file


def test_new_events_rebuild_the_index_and_leave_one_file_and_the_same_vectors(storefront):
    storefront.stock().build()
    before = edge_count()

    storefront.campers()
    assert triggers.has_work()
    storefront.build()

    assert edge_count() != before
    assert len(default_storage.listdir(FOLDER)[1]) == 1
    assert versions(names.VECTOR_MODEL).count() == 1


def test_offers_and_merges_request_a_build_and_other_policies_do_not(storefront):
    storefront.stock()
    assert requested()
    storefront.group(["mug0", "mug1"])
    assert requested()
    set_policies(values={"flag_at": "0.9"})
    assert not requested()


def test_edge_at_prunes_without_a_rebuild(storefront):
    storefront.stock().campers().build()
    before = edge_count()

    set_policies(values={"edge_at": "0.55"})
    outbox.drain()

    assert 0 < edge_count() < before
    assert current_ranker().network.weights.data.min() >= 0.55


def test_a_damaged_index_is_refused_and_rebuilt(storefront):
    storefront.stock().build()
    default_storage.delete(Build.objects.get().file)
    Build.objects.update(file="recall/lost.npz", stamp="0" * 32)

    with pytest.raises(NotBuilt, match="damaged"):
        storefront.similar("mug0")
    assert requested()
    assert storefront.build().similar("mug0")


def test_rejections_weaken_unreviewed_edges_until_undone_or_rolled_back(storefront, curator):
    def mean_weight():
        storefront.build()
        return current_ranker().index.edges.weights.mean()

    def reject(count):
        for word in ("tent", "camping", "waterproof", "shelter")[: count // 2]:
            for other in ("stove", "burner"):
                ask_about_edge(key=word, other_key=other, curator=curator)
        items = open_items(names.EDGE_QUEUE).order_by("priority")[:count]
        return [record_decision(item_id=i.pk, curator=curator, verdict=names.REJECT) for i in items]

    storefront.stock().campers()
    untaught = mean_weight()
    first = reject(4)
    taught = mean_weight()
    assert taught < untaught - 0.05

    for decision in first:
        undo_decision(decision_id=decision.pk, curator=curator)
    assert mean_weight() == pytest.approx(untaught, abs=1e-4)

    reject(8)
    assert mean_weight() < taught
    roll_back(kind=names.WEIGHTING_MODEL)
    # The answers still stand, and move the tags' vectors.
    assert mean_weight() == pytest.approx(untaught, abs=5e-3)
    assert active_version(names.WEIGHTING_MODEL).metrics["answers"] == 0


def test_a_word_of_unrelated_products_is_the_first_tag_asked_about(storefront):
    storefront.stock()
    for number, kind in enumerate(["tent", "stove", "kettle", "mug"]):
        name = f"{kind}{number}"
        storefront.send(name, title=storefront.rows[name]["title"] + ", bargain")
    storefront.build()

    assert open_items(names.TAG_QUEUE).first().key == find_tag("bargain").key


def test_the_export_names_a_product_by_the_offer_that_was_listed(storefront):
    storefront.stock().group(["tent1", "tent2"])
    storefront.visit("ann", "tent0")
    storefront.build()
    among = [storefront.offer(name).pk for name in ("tent0", "tent2", "mug3")]

    _, rows = recommendation_table(limit=5, among=among, blend=True)

    assert [row[:4] for row in rows] == [("ann", "shop", "tent2", 1), ("ann", "shop", "mug3", 2)]


@pytest.mark.parametrize(
    ("source", "large_from", "waits"),
    [("run", 10**9, False), ("decision", 10**9, True), ("run", 1, True)],
)
def test_only_a_runs_merges_in_a_small_catalog_are_followed_at_once(
    storefront, monkeypatch, source, large_from, waits
):
    monkeypatch.setattr("catalog.extent.LARGE_FROM", large_from)
    storefront.stock().build()
    requested()

    apply_groups(groups=[list(Offer.objects.values_list("pk", flat=True)[:2])], cause=Cause(source))
    outbox.drain()

    assert (Job.objects.get(kind=names.JOB).run_after > timezone.now()) == waits
