import pytest

from catalog.models import Category, Policy
from catalog.policies.services import clear_policies, list_settings, load_policies, set_policies
from common.errors import Refused
from jobs.models import Event


@pytest.fixture
def shelves(ingest):
    ingest("id,title,product_type\n1,Tale,Books > Fiction > Fantasy\n2,Phone,Electronics\n")
    return dict(Category.objects.values_list("name", "pk"))


def test_policy_holds_below_its_category_and_costs_no_query(shelves, django_assert_num_queries):
    set_policies(values={"merge_at": "0.9"})
    set_policies(values={"merge_at": "auto"}, category="books>fiction")
    book = load_policies()

    with django_assert_num_queries(0):
        values = {name: book.value("merge_at", pk) for name, pk in shelves.items()}

    assert values == {"Books": 0.9, "Fiction": "auto", "Fantasy": "auto", "Electronics": 0.9}
    assert book.value("review_at", None) == 0.05


def test_clearing_an_override_restores_the_value_and_the_fingerprint(shelves):
    before = load_policies().fingerprint
    set_policies(values={"price_veto": "true"}, category="Books")
    assert load_policies().fingerprint != before

    assert clear_policies(names=["price_veto"], category="Books") == ["price_veto"]

    book = load_policies()
    assert (book.value("price_veto", shelves["Books"]), book.fingerprint) == (False, before)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("merge_at", "0,95", 0.95),
        ("target_precision", "99.5%", 0.995),
        ("price_veto", "TRUE", True),
        ("must_agree", "Author, Screen Size,", ("author", "screen_size")),
        ("must_agree", "none", ()),
    ],
)
def test_value_is_read_as_an_admin_types_it(db, name, text, value):
    set_policies(values={name: text})

    assert load_policies().value(name, None) == value


@pytest.mark.parametrize(
    ("values", "category", "message"),
    [
        ({"merge_at": "nan"}, None, "merge_at must be auto, or a share"),
        ({"merge_at": "95"}, None, "at most 1"),
        ({"decide_by": "dice"}, None, "model or siamese"),
        ({"merge_ta": "1"}, None, "Did you mean merge_at"),
        ({}, "Toys", "no category 'Toys'"),
    ],
)
def test_one_wrong_value_sets_none(db, values, category, message):
    with pytest.raises(Refused, match=message):
        set_policies(values={"review_at": "0.5", **values}, category=category)

    assert not Policy.objects.exists()


def test_only_a_real_change_is_announced(db):
    set_policies(values={"review_at": "0.5"})
    set_policies(values={"review_at": "50%"})

    assert [event.payload for event in Event.objects.all()] == [
        {"name": "review_at", "category_id": None}
    ]


def test_settings_list_defaults_and_overrides(shelves):
    set_policies(values={"must_agree": "author"}, category="Books")

    listed = [(str(s.category), s.value) for s in list_settings() if s.name == "must_agree"]

    assert listed == [("None", "none"), ("Books", "author")]
