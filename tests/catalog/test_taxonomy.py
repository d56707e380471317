import random

import pytest

from anomalies.browsing import healths
from anomalies.review.flags import refresh_flags
from anomalies.review.rulings import set_reference
from anomalies.selectors import reference_offer_ids, unmapped_names
from catalog import topics
from catalog.categories.paths import find_category, keys_within
from catalog.models import Category, Offer, Seller
from catalog.policies.services import load_policies, set_policies
from catalog.taxonomy import previews, refiling, saving
from catalog.taxonomy.category_names import map_name, own_category_ids, unmap_name
from common.errors import Refused
from jobs.models import Event
from partners.appeals.filing import file_appeal
from recall.api.selectors import category_at
from reviews.selectors import available_items
from reviews.services import record_batch
from tests.support.flagging import KETTLES, LAMPS, PHONES, file_offers, filed_under
from tests.support.shop import BOOKS, TOYS, Shop
from tests.support.taxonomy import do, edit, tree

pytestmark = pytest.mark.django_db


@pytest.fixture
def offers():
    return [
        *file_offers(KETTLES, ["Steel kettle", "Bread toaster"]),
        *file_offers(LAMPS, ["Desk lamp"]),
        *file_offers(PHONES, ["Orbit phone"]),
    ]


@pytest.fixture
def shop(tmp_path, curator):
    return Shop(tmp_path, curator)


def sent_to(path, title="Something new"):
    [offer] = file_offers(path, [title], seller="Other")
    return str(offer.category or "")


def policy(name, path):
    return load_policies().value(name, find_category(path).pk)


def test_a_renamed_category_answers_to_its_old_paths_and_its_id(offers):
    do("rename", category="Home", name="House", external_id="H-1")
    do("rename", category="h-1", name="Living")

    assert filed_under(offers[:1]) == ["Living > Kettles"]
    assert sent_to("HOME>kettles") == sent_to("House > Kettles") == "Living > Kettles"
    assert sent_to("H-1") == "Living"
    assert sent_to("Home > Rugs > Round") == "Living > Rugs > Round"
    assert not [path for path in tree() if path.startswith("Ho")]
    announced = Event.objects.filter(topic=topics.CATEGORIES_CHANGED).latest("pk")
    assert offers[0].category_id in announced.payload["category_ids"]


def test_a_new_category_takes_an_old_path_for_itself(offers):
    do("rename", category=LAMPS, name="Lights")
    do("create", path=LAMPS)

    assert (sent_to(LAMPS), filed_under(offers[2:3])) == (LAMPS, ["Home > Lights"])


def test_a_moved_category_keeps_its_policies_and_is_scored_under_those_it_inherits(offers):
    set_policies(values={"flag_at": "0.7"}, category=KETTLES)
    set_policies(values={"merge_at": "0.9"}, category="Tech")

    preview = do("move", category="Home", parent="Tech")

    assert preview.policies == [("Home", "merge_at", "auto", "0.9")]
    assert (policy("flag_at", "Tech > Home > Kettles"), policy("merge_at", KETTLES)) == (0.7, 0.9)
    assert list(Offer.objects.order_by("pk").values_list("revision", flat=True)) == [2, 2, 2, 1]


def test_a_merge_joins_subcategories_of_one_name_and_carries_policies(offers):
    [lamp] = file_offers("Tech > lamps", ["LED lamp"])
    set_policies(values={"flag_at": "0.7", "price_band": "0.5"}, category="Home")
    set_policies(values={"flag_at": "0.8"}, category="Tech")

    do("merge", category="Home", into="Tech")

    assert set(tree()) == {"Tech", "Tech > Kettles", "Tech > lamps", PHONES}
    assert filed_under([offers[2], lamp]) == ["Tech > lamps"] * 2
    assert sent_to(LAMPS) == category_at(LAMPS).path == "Tech > lamps"
    assert (policy("flag_at", "Tech"), policy("price_band", "Tech")) == (0.8, 0.5)
    assert offers[2].category_id in keys_within(find_category("Tech"))


def test_a_split_sorts_present_and_later_offers_until_it_is_ended(offers):
    set_policies(values={"flag_at": "0.7"}, category=KETTLES)

    preview = do("split", category=KETTLES, parts=[("Home > Toasters", "TOAST*, pão, 面包")])

    assert [(flow.count, flow.examples) for flow in preview.flows] == [(1, ["Bread toaster"])]
    assert filed_under(offers[:2]) == [KETTLES, "Home > Toasters"]
    assert policy("flag_at", "Home > Toasters") == 0.7
    assert sent_to(KETTLES, "Forno de Pao") == sent_to(KETTLES, "烤面包机") == "Home > Toasters"
    assert sent_to(KETTLES, "Paola kettle") == KETTLES

    do("split", category=KETTLES, parts=[("Home > Toasters", "")])
    assert filed_under(offers[:2]) == [KETTLES, KETTLES]


def test_retired_categories_hand_their_offers_up_and_feeds_do_not_bring_them_back(offers):
    do("retire", category=KETTLES)
    do("retire", category="Tech")

    assert (sent_to(KETTLES), sent_to(PHONES), sent_to("Tech > New")) == ("Home", "", "")
    assert Offer.objects.get(pk=offers[3].pk).category is None
    assert set(tree()) == {"Home", LAMPS}


@pytest.mark.parametrize(
    ("operation", "given", "why"),
    [
        ("create", {"path": "home>lamps"}, "exists already"),
        ("create", {"path": " > "}, "needs a name"),
        ("create", {"path": "a\0b"}, "plain text"),
        ("create", {"path": "New", "external_id": "t"}, "both have the id"),
        ("rename", {"category": LAMPS, "name": "kettles"}, "Merge the two"),
        ("rename", {"category": "Home", "name": "x" * 595}, "600 characters"),
        ("move", {"category": "Home", "parent": LAMPS}, "into itself"),
        ("merge", {"category": "Home", "into": "Home"}, "into itself"),
        ("split", {"category": LAMPS, "parts": [("New", "")]}, "Give the words"),
        ("split", {"category": LAMPS, "parts": [("New", "*")]}, "no word"),
        ("retire", {"category": PHONES}, "now part of 'Tech'"),
        ("retire", {"category": "Nowhere"}, "no category"),
    ],
)
def test_an_impossible_change_is_refused_with_its_cause(offers, operation, given, why):
    do("rename", category="Tech", name="", external_id="T")
    do("retire", category=PHONES)
    before = tree()

    with pytest.raises(Refused, match=why):
        saving.apply(edit(operation, **given))
    assert tree() == before


def test_a_preview_changes_nothing_and_holds_only_for_the_tree_that_it_saw(offers):
    before, retiring = tree(), edit("retire", category="Home")
    preview = previews.preview(retiring)
    assert tree() == before
    sent_to("Home > Rugs")

    with pytest.raises(Refused, match="since the preview"):
        saving.apply(retiring, seal=preview.seal)


def test_no_change_of_the_tree_takes_offers_into_or_out_of_shadow_mode(offers):
    set_policies(values={"shadow": "true"}, category="Home")

    do("move", category=LAMPS, parent="Tech")
    do("split", category=KETTLES, parts=[("Toasters", "toaster")])

    assert policy("shadow", "Tech > Lamps") is policy("shadow", "Toasters") is True
    for change in (edit("merge", category=KETTLES, into=PHONES), edit("retire", category="Home")):
        with pytest.raises(Refused, match="shadow mode"):
            saving.apply(change)


def test_a_worker_finishes_a_large_merge_and_all_works_meanwhile(offers, monkeypatch):
    monkeypatch.setattr(refiling, "BATCH_SIZE", 1)
    set_policies(values={"shadow": "true"}, category="Home")
    saving.apply(edit("merge", category=KETTLES, into=LAMPS))
    refiling.refile_offers(most_batches=1)

    assert filed_under(offers[:2]) == [LAMPS, KETTLES]
    assert load_policies().value("shadow", offers[1].category_id)
    assert sum(each.offers for each in healths()) == 4
    assert refiling.has_work()
    refiling.refile_offers()
    assert filed_under(offers[:2]) == [LAMPS, LAMPS]
    assert not refiling.has_work()


def test_a_sellers_mapping_follows_and_can_still_be_removed(offers):
    [offer] = file_offers("Chaleiras", ["Chaleira"], seller="Loja")
    map_name(seller=offer.seller, name="Chaleiras", category=find_category(KETTLES))

    do("merge", category=KETTLES, into=LAMPS)
    do("merge", category="Chaleiras", into=PHONES)

    assert filed_under([offer, *file_offers("Chaleiras", ["Bule"], seller="Loja")]) == [LAMPS] * 2
    unmap_name(seller=offer.seller, name="Chaleiras")
    assert filed_under([offer]) == [PHONES]


def test_references_questions_appeals_and_departments_follow_a_merge(shop, curator):
    shop.send("model", "stray")
    Seller.objects.filter(name="shop").update(is_own=True)
    shop.assess("stray")
    set_reference(offer_id=shop.offer("model").pk, curator=curator, on=True)
    appeal = file_appeal(offer=shop.offer(PHONES), kind="category", category=BOOKS, note="A book.")
    curator.departments = [find_category(BOOKS).pk]
    curator.save()

    do("merge", category=BOOKS, into=TOYS)

    curator.refresh_from_db()
    appeal.refresh_from_db()
    refresh_flags()
    assert reference_offer_ids() == [shop.offer("model").pk]
    assert curator.departments == [appeal.category_id] == [find_category(TOYS).pk]
    assert [item.category.path for item in available_items("anomalies", curator)] == [TOYS]
    assert not own_category_ids()


def test_corrections_follow_a_split_and_a_merge_and_can_still_be_undone(shop):
    shop.send("stray")
    shop.assess("stray")
    decision = shop.answer("move", "stray", to=PHONES)

    do("split", category=PHONES, parts=[("Tech > Smart", "smartphone")])
    do("merge", category="Tech > Smart", into=TOYS)
    do("rename", category=BOOKS, name="Reading")
    shop.send("stray", title="Orbit X2 smartphone 128 GB black")

    assert shop.filed("stray") == TOYS
    shop.undo(decision)
    assert shop.filed("stray") == "Reading"


def test_a_suggestion_that_was_on_screen_during_a_merge_leads_to_the_successor(shop, curator):
    shop.send("stray", product_type="Partner's own")
    Seller.objects.filter(name="shop").update(is_own=True)
    shop.send("other")
    shop.assess("stray", "other")
    detail = {"category": find_category(PHONES).pk}

    do("merge", category=PHONES, into=TOYS)
    record_batch(item_ids=[shop.item("other").pk], curator=curator, verdict="move", detail=detail)

    assert shop.filed("other") == TOYS
    assert [each.name for each in unmapped_names()] == ["Partner's own"]


def test_after_any_changes_a_feed_sent_again_files_offers_where_they_are():
    chance, words = random.Random(8), ["red", "green", "blue"]
    paths = [f"{top} > {leaf}" for top in "ABC" for leaf in "xyz"]
    first = [offer for path in paths for offer in file_offers(path, [f"{w} {path}" for w in words])]
    for step in range(30):
        one, other = chance.choices(list(tree()), k=2)
        operation, given = chance.choice(
            [
                ("rename", {"name": f"n{step}"}),
                ("move", {"parent": other}),
                ("merge", {"into": other}),
                ("split", {"parts": [(f"{other} > s{step}", chance.choice(words))]}),
                ("split", {"parts": [(other, chance.choice(words))]}),
            ]
        )
        try:
            do(operation, category=one, **given)
        except Refused:
            continue

    before = tree()
    for path in paths:
        file_offers(path, [f"{word} {path}" for word in words], seller="Twin")
    assert tree() == before
    assert filed_under(Offer.objects.filter(seller__name="Twin").order_by("pk")) == filed_under(
        first
    )
    assert Category.with_retired.filter(is_retired=True).exists()
    assert not Offer.objects.filter(category__is_retired=True).exists()
