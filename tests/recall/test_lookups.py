import pytest

from catalog.categories.paths import find_category
from catalog.models import Offer
from publishing.publisher import publish_waiting
from recall import names
from recall.builds import NotBuilt
from recall.exports.search_index import similar_table
from recall.models import Shopper
from recall.serving import lookups
from recall.serving.tags import find_tag
from reviews.selectors import open_items
from reviews.services import Proposal, propose, record_decision
from tests.support.recalling import Storefront, ids_of


def kinds(ids):
    return {name[:-1] for name in ids}


@pytest.fixture
def shop(storefront):
    return storefront.stock().campers().build()


def test_nothing_is_answered_before_the_first_build(storefront):
    with pytest.raises(NotBuilt):
        storefront.recommended("ann")


def test_similar_products_need_no_events(storefront):
    storefront.stock().build()

    results = lookups.similar_products(storefront.offer("tent0").product_id, limit=5)

    assert sorted(ids_of(results)) == [f"tent{number}" for number in range(1, 6)]
    assert all(result.why.text.startswith("Both are tagged") for result in results)


def test_a_product_that_came_after_the_build_has_similar_ones(shop):
    shop.send("late", title="Glazed ceramic mug")

    assert kinds(shop.similar("late")) == {"mug"}


def test_an_unknown_user_gets_popular_products(storefront):
    storefront.stock()
    for number in range(5):
        storefront.visit(f"user{number}", "mug3", *(["tent1"] if number % 2 else []))
    storefront.build()

    results = lookups.recommend_for_shopper("stranger", limit=3)

    assert ids_of(results)[:2] == ["mug3", "tent1"]
    assert [result.why.kind for result in results] == ["popular", "popular", "new"]


def test_an_event_changes_the_next_answer_without_a_rebuild(shop):
    shop.visit("ann", "tent0")
    assert kinds(shop.recommended("ann")) <= {"tent", "stove"}

    shop.visit("ann", "kettle1", "kettle2", days_later=30)

    assert kinds(shop.recommended("ann")) <= {"kettle", "mug"}
    assert not {"tent0", "kettle1", "kettle2"} & set(shop.recommended("ann", limit=50))


def test_the_profile_favours_what_is_recent(shop):
    shop.visit("ann", "tent0")
    shop.visit("ann", "mug1", days_later=300)

    profile = dict(lookups.shopper_profile("ann", limit=50))

    assert profile["Tableware"] > 2 * profile["Shelter"] > 0


def test_the_network_reaches_a_product_that_shares_no_tag_and_says_how(storefront):
    storefront.stock()
    for number in range(60):
        storefront.visit(f"a{number}", f"tent{number % 5}", f"mug{number // 5 % 5}")
        storefront.visit(f"b{number}", f"stove{number % 5}", f"kettle{number // 5 % 5}")
    storefront.build().visit("ann", "tent0", action="purchase")

    results = lookups.recommend_for_shopper("ann", limit=24, blend=False)

    why = next(result.why for result in results if result.card.offer_id == "mug5")
    assert why.kind == "related_tag"
    assert why.text == (
        "You bought “Arvo Camping tent waterproof”, "
        f"and its tag “{why.source_tag}” is related to “{why.tag}”."
    )
    assert why.tag in [each.tag.name for each in find_tag(why.source_tag).neighbours(50)]
    assert ids_of(results).index("mug5") < ids_of(results).index("kettle5")


def test_a_place_is_kept_for_a_product_that_nobody_has_met(shop):
    shop.visit("ann", "tent0", "kettle0")

    ranked = shop.recommended("ann", limit=10)

    assert [name.endswith("5") for name in ranked] == [False] * 9 + [True]


def test_viewed_products_stand_in_for_a_user(shop):
    viewed = [shop.offer(name).product_id for name in ("kettle0", "tent0")]

    recommended = ids_of(lookups.recommend_for_views(viewed, limit=50))

    assert len(recommended) == 22
    assert recommended.index("stove2") < recommended.index("mug2")


def test_history_and_lists_follow_a_merge_and_a_split_at_once(shop):
    shop.visit("ann", "tent0")

    shop.group(["tent0", "tent1"], ["stove0", "stove1"])
    merged = shop.recommended("ann", limit=50)
    shop.group(["tent0"], ["tent1"])

    assert len(merged) == 21
    assert "tent1" not in merged
    assert len({"stove0", "stove1"} & set(merged)) == 1
    assert "tent1" in shop.recommended("ann", limit=50)


def test_a_rebuild_counts_a_merged_product_once(shop):
    shop.group(["tent0", "tent1", "tent2"])
    shop.build()

    assert kinds(shop.similar("tent2", limit=3)) == {"tent"}
    assert find_tag("Shelter").product_count == 4


def test_a_product_is_left_out_while_none_of_its_offers_is_available(shop):
    shop.group(["mug0", "mug1"])
    Offer.objects.exclude(external_id__in=["mug1", "tent5"]).update(available=False)

    assert shop.recommended("stranger") == ["mug1", "tent5"]
    assert shop.found("stove", category=find_category("Outdoors > Cooking")) == []


def test_results_can_be_limited_to_a_category_and_those_below_it(shop):
    shop.visit("ann", "tent0")

    assert kinds(shop.recommended("ann", 50, category=find_category("Home"))) == {"kettle", "mug"}


def test_a_search_finds_its_words_first_and_then_what_is_related(shop):
    results = lookups.search("TENTS", limit=12)

    assert kinds(ids_of(results[:6])) == {"tent"}
    assert kinds(ids_of(results[6:])) == {"stove"}
    assert shop.found("belmar tent")[0] == "tent1"
    assert shop.found("zeppelin") == shop.found("") == []


def test_a_search_puts_the_thing_before_what_is_for_it(storefront):
    storefront.send("case", title="Capa para celular")
    storefront.send("phone", title="Celular Orbit X2 dual chip tela grande")
    storefront.send("two", title="Fogão 2 bocas")
    storefront.send("four", title="Fogão de piso inox 4 bocas com forno")
    storefront.build()

    assert storefront.found("celular") == ["phone", "case"]
    assert storefront.found("fogao 4 bocas") == ["four", "two"]


def test_a_search_for_a_curators_name_is_not_led_astray_by_its_words(shop, curator):
    propose(kind=names.TAG_QUEUE, proposals=[Proposal("shelter", 0, 0)])
    item = open_items(names.TAG_QUEUE).get(key="shelter")
    record_decision(
        item_id=item.pk, curator=curator, verdict=names.RENAME, detail={"name": "Steel home"}
    )

    assert kinds(shop.found("steel home", limit=6)) == {"tent"}


def test_similar_users_share_a_taste_and_exclude_the_erased(shop):
    def others():
        return [each.name for each in lookups.similar_shoppers("camper0", limit=10)]

    first = others()
    Shopper.objects.filter(name=first[0]).delete()

    assert len(first) == 10
    assert all(name.startswith("camper") and name != "camper0" for name in first)
    assert first[0] not in others()
    assert lookups.similar_shoppers("stranger", limit=10) == []


def test_variants_are_not_similar_products(db, tmp_path):
    shop = Storefront(tmp_path).stock().build()
    tent, variant = (shop.offer(name).product_id for name in ("tent0", "tent1"))

    def similar():
        served = {each.card.product_key for each in lookups.similar_products(tent, limit=8)}
        exported = {row[5] for row in similar_table(limit=8)[1] if row[2] == "tent0"}
        return len(served), variant in served, "tent1" in exported

    count, *before = similar()
    shop.send("tent0", "tent1", item_group_id="G")
    publish_waiting()

    assert before == [True, True]
    assert similar() == (count - (count < 8), False, False)
