import pytest

from catalog.models import Category, Policy
from catalog.policies.services import load_policies, set_policies


@pytest.fixture
def novels(stock):
    stock({"title": "Iracema", "product_type": "Books > Novels"})
    return Category.objects.get(name="Novels")


def row_of(response, name):
    return response.text.split(f'id="policy-{name}"')[1].split('id="policy-')[0]


def test_admin_sets_a_policy_for_one_category_only(as_admin, novels):
    response = as_admin.post(f"/policies?category={novels.pk}", {"merge_at": "0,9"}, follow=True)

    assert load_policies().value("merge_at", novels.pk) == 0.9
    assert load_policies().value("merge_at", novels.parent_id) == "auto"
    assert Policy.objects.count() == 1
    assert "Set here" in row_of(response, "merge_at")


def test_inherited_values_name_their_source(as_curator, novels):
    set_policies(values={"merge_at": "0.9", "review_at": "0.4"})
    set_policies(values={"merge_at": "0.8"}, category="Books")

    response = as_curator.get("/policies", {"category": novels.pk})

    for name, value, source in [
        ("merge_at", ">80%<", ">Books</a>"),
        ("review_at", ">40%<", ">whole catalog</a>"),
        ("price_band", ">30%<", "Default"),
    ]:
        assert value in row_of(response, name)
        assert source in row_of(response, name)


@pytest.mark.parametrize("entered", [{"merge_at": ""}, {"merge_at": "0.7", "clear": "merge_at"}])
def test_cleared_override_inherits_again(as_admin, novels, entered):
    set_policies(values={"merge_at": "0.9"})
    set_policies(values={"merge_at": "0.7"}, category=novels)

    as_admin.post(f"/policies?category={novels.pk}", {"initial-merge_at": "0.7"} | entered)

    assert load_policies().value("merge_at", novels.pk) == 0.9


def test_bad_value_is_marked_in_place_and_nothing_is_saved_or_lost(as_admin):
    response = as_admin.post("/policies", {"merge_at": "high", "review_at": "0.35"})

    assert "must be auto, or a share" in row_of(response, "merge_at")
    assert 'value="0.35"' in row_of(response, "review_at")
    assert not Policy.objects.exists()


def test_form_left_open_keeps_what_another_admin_set_meanwhile(as_admin):
    set_policies(values={"merge_at": "0.9"})

    as_admin.post("/policies", {"merge_at": "", "initial-merge_at": "", "review_at": "0.3"})

    assert [load_policies().value(name) for name in ("merge_at", "review_at")] == [0.9, 0.3]


def test_curator_cannot_change_a_policy(as_curator):
    assert "Save policies" not in as_curator.get("/policies").text

    response = as_curator.post("/policies", {"merge_at": "0.1"})

    assert "Only an admin can do that" in response.text
    assert not Policy.objects.exists()


def test_unknown_category_is_not_taken_for_the_whole_catalog(as_admin):
    assert as_admin.post("/policies?category=404", {"merge_at": "0.1"}).status_code == 404
    assert not Policy.objects.exists()
