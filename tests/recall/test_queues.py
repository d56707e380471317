"""Each answer counts at once, outlasts a rebuild, and can be undone."""

import pytest

from common.errors import Refused
from recall import names
from recall.core.tags.words import LONGEST_NAME
from recall.models import Build
from recall.review import asking
from recall.review.questions import room_for
from recall.serving.tags import find_tag
from reviews.models import UNDONE, Decision, ReviewItem, Source, Status
from reviews.selectors import next_item, open_items
from reviews.services import Proposal, propose, record_decision, undo_and_ask, undo_decision
from tests.support.recalling import SLOGANS


@pytest.fixture
def shop(storefront):
    return storefront.stock().campers().build()


@pytest.fixture
def desk(client, curator):
    client.force_login(curator)
    return client


def tag_item(curator, name):
    asking.ask_about_tag(key=find_tag(name).key, curator=curator)
    return next_item(names.TAG_QUEUE, curator)


def edge_item(curator, one, other):
    asking.ask_about_edge(key=find_tag(one).key, other_key=find_tag(other).key, curator=curator)
    return next_item(names.EDGE_QUEUE, curator)


def pair_item(curator, shop, *offers):
    one, other = (shop.offer(name).product.public_id for name in offers)
    asking.ask_about_pair(public_id=one, other_id=other, curator=curator)
    return next_item(names.PAIR_QUEUE, curator)


def answer(item, curator, verdict, **detail):
    return record_decision(item_id=item.pk, curator=curator, verdict=verdict, detail=detail)


def weight(one, other):
    return {each.tag.name: each.weight for each in find_tag(one).neighbours(99)}.get(other, 0)


def check_answer(shop, curator, item, verdict, holds, **detail):
    assert not holds()
    decision = answer(item, curator, verdict, **detail)
    assert holds()

    # New tags shift the places of the others.
    shop.send("anvil0", "anvil1", "anvil2", title="Acme anvil")
    shop.build()
    assert find_tag("anvil")
    assert holds()
    assert not open_items(item.kind).filter(key=item.key).exists()

    undo_decision(decision_id=decision.pk, curator=curator)
    assert not holds()


def test_build_fills_all_three_queues_and_the_desk_shows_them(shop, desk):
    shop.oddments().build()
    for kind in names.QUEUES:
        first = open_items(kind).first()
        assert f'data-item="{first.pk}"' in desk.get(f"/review/{kind}").text


def test_tag_queue_holds_a_few_slogans_is_topped_up_and_comes_to_an_end(shop, curator):
    shop.oddments()
    rounds = []
    while items := list(shop.build() and open_items(names.TAG_QUEUE)):
        rounds.append([answer(item, curator, names.KEEP).item.key for item in items])

    assert [len(keys) for keys in rounds] == [5, 2]
    assert {key for keys in rounds for key in keys} == set(SLOGANS)


def test_nothing_is_asked_about_sound_tags_and_no_matter_twice(shop):
    assert not open_items(names.TAG_QUEUE)
    assert not open_items(names.PAIR_QUEUE)
    # Dozens of edges join tents to stoves, and as many kettles to mugs.
    assert open_items(names.EDGE_QUEUE).count() == 2


def test_queues_grow_with_the_catalog_but_stay_short():
    assert [room_for(products) for products in (20, 6_000, 1_000_000)] == [5, 20, 50]


def test_confirmed_edge_widens_a_search(shop, curator):
    item = edge_item(curator, "tent", "kettle")
    check_answer(
        shop,
        curator,
        item,
        names.CONFIRM,
        lambda: weight("tent", "kettle") == 1 and "kettle0" in shop.found("tent", limit=24),
    )


def test_rejected_edge_is_gone(shop, curator):
    other = find_tag("tent").neighbours(1)[0].tag.name
    item = edge_item(curator, "tent", other)
    check_answer(shop, curator, item, names.REJECT, lambda: not weight("tent", other))


def finds_kettles(shop, query):
    return {"kettle0", "kettle5"} <= set(shop.found(query, limit=12))


def test_tags_that_mean_the_same_find_each_others_products(shop, curator):
    item = edge_item(curator, "tent", "kettle")
    check_answer(shop, curator, item, names.SAME, lambda: finds_kettles(shop, "tent"))


def test_banned_tag_finds_nothing(shop, curator):
    item = tag_item(curator, "arvo")
    check_answer(shop, curator, item, names.BAN, lambda: not shop.found("arvo"))


def test_kept_tag_stays_and_is_not_asked_about_again(shop, curator):
    item = tag_item(curator, "arvo")

    def is_settled():
        return shop.found("arvo") and not open_items(item.kind).filter(pk=item.pk).exists()

    check_answer(shop, curator, item, names.KEEP, is_settled)


def test_renamed_tag_is_found_by_its_new_name(shop, curator):
    item = tag_item(curator, "kettle")
    check_answer(
        shop,
        curator,
        item,
        names.RENAME,
        lambda: finds_kettles(shop, "chaleira rapida"),
        name="Chaleira Rápida",
    )


def test_tag_that_takes_anothers_name_means_the_same(shop, curator):
    item = tag_item(curator, "kettle")
    check_answer(
        shop, curator, item, names.RENAME, lambda: finds_kettles(shop, "tent"), name="Tent"
    )


def test_confirmed_pair_comes_first_on_both_pages(shop, curator):
    def lead_each_other():
        return (shop.similar("tent0")[0], shop.similar("mug3")[0]) == ("mug3", "tent0")

    item = pair_item(curator, shop, "tent0", "mug3")
    check_answer(shop, curator, item, names.CONFIRM, lead_each_other)


def test_rejected_pair_is_never_shown(shop, curator):
    item = pair_item(curator, shop, "tent0", "tent1")
    check_answer(
        shop, curator, item, names.REJECT, lambda: "tent1" not in shop.similar("tent0", limit=24)
    )


def test_pair_with_a_product_newer_than_the_build_counts_from_the_next(shop, curator, desk):
    shop.send("lamp", title="Brass lamp")
    item = pair_item(curator, shop, "tent0", "lamp")
    assert "Brass lamp" in desk.get("/review/similar").text

    answer(item, curator, names.CONFIRM)

    assert shop.build().similar("tent0")[0] == "lamp"


def test_typed_name_is_checked_and_tidied(shop, curator, desk):
    item = tag_item(curator, "kettle")
    url = f"/review/tags/items/{item.pk}/decide"

    for name in ([], "", "  ", "?!", "a\0b", "x" * (LONGEST_NAME + 1)):
        assert desk.post(url, {"verdict": "rename", "detail-name": name}).status_code == 409
    assert desk.post(url, {"verdict": "keep", "detail-name": "cup"}).status_code == 409
    assert not Decision.objects.exists()

    desk.post(url, {"verdict": "rename", "detail-name": " Tea \n urn "})
    assert find_tag("kettle").name == "Tea urn"


def test_desk_passes_over_what_has_become_moot(shop, curator, desk):
    shop.oddments().build()
    merged = pair_item(curator, shop, "tent0", "tent1")
    shop.group(["tent0", "tent1"])
    answer(tag_item(curator, "arvo"), curator, names.BAN)
    answer(edge_item(curator, "kettle", "tent"), curator, names.SAME)
    answer(edge_item(curator, "kettle", "stove"), curator, names.SAME)
    moot = {
        names.TAG_QUEUE: ["vanished"],
        names.EDGE_QUEUE: ["tent|vanished", "arvo|tent", "stove|tent"],
        names.PAIR_QUEUE: [merged.key, "999998:999999"],
    }

    for kind, keys in moot.items():
        propose(kind=kind, proposals=[Proposal(key, priority=1e9, score=0.5) for key in keys])
        assert "data-item" in desk.get(f"/review/{kind}").text
        items = ReviewItem.objects.filter(kind=kind, key__in=keys)
        assert {item.status for item in items} == {Status.WITHDRAWN}


def test_without_an_index_the_desk_says_why_and_keeps_its_items(shop, desk):
    shop.oddments().build()
    waiting = ReviewItem.objects.filter(status=Status.OPEN).count()
    Build.objects.all().delete()

    for kind in names.QUEUES:
        assert "not built yet" in desk.get(f"/review/{kind}").text
    assert ReviewItem.objects.filter(status=Status.OPEN).count() == waiting


def test_anothers_ban_is_taken_back_in_ones_own_name(shop, curator, admin):
    ban = answer(tag_item(admin, "arvo"), admin, names.BAN)

    for _ in range(2):
        undo_and_ask(decision=ban, curator=curator)

    undo = Decision.objects.get(verdict=UNDONE)
    assert (undo.supersedes, undo.curator, undo.source) == (ban, curator, Source.CURATOR)
    assert "tent0" in shop.found("arvo")
    assert next_item(names.TAG_QUEUE, curator) == ban.item


def test_asking_neither_overturns_an_answer_nor_takes_anothers_item(shop, curator, admin):
    answer(tag_item(admin, "arvo"), admin, names.KEEP)
    tag_item(admin, "kettle")

    with pytest.raises(Refused, match="admin had already answered “Keep”"):
        tag_item(curator, "arvo")
    with pytest.raises(Refused, match="Another curator"):
        tag_item(curator, "kettle")
