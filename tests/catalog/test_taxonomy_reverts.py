from functools import partial

import pytest

from access.models import User
from anomalies.models import Ruling
from anomalies.review.rulings import set_reference
from catalog.categories.paths import find_category
from catalog.corrections import save_marks
from catalog.models import Category, CategoryName, Offer, Policy, Seller, SplitRule
from catalog.policies.services import load_policies, set_policies
from catalog.taxonomy import reverts
from catalog.taxonomy.category_names import map_name
from catalog.taxonomy.selectors import in_sight
from common.errors import Refused
from partners.appeals.filing import file_appeal
from partners.models import Appeal
from reviews.models import ReviewItem
from tests.support.flagging import KETTLES, LAMPS, PHONES, assess, file_offers, filed_under
from tests.support.taxonomy import carry_out, do, tree

CHANGES = [
    ("merge", {"category": KETTLES, "into": LAMPS}),
    ("merge", {"category": "Home", "into": "Tech"}),
    ("merge", {"category": KETTLES, "into": "Home"}),
    ("retire", {"category": KETTLES}),
    ("retire", {"category": "Home"}),
]


def file_under(offer, path):
    offer.refresh_from_db()
    offer.corrected_category = find_category(path)
    save_marks([offer])


@pytest.fixture(autouse=True)
def offers(curator):
    """With one of everything that names a category."""
    kettle, _ = file_offers(KETTLES, ["Steel kettle", "Bread toaster"])
    [lamp], [moved, phone] = file_offers(LAMPS, ["Lamp"]), file_offers(PHONES, ["Urn", "Orbit"])
    file_offers(f"{KETTLES} > Glass", ["Glass kettle"])
    file_offers("Tech > Lamps", ["Ring light"])
    file_offers("Boilers", ["Boiler"], seller="Other")
    map_name(seller=Seller.objects.get(name="Other"), name="Boilers", category=kettle.category)
    do("split", category=KETTLES, parts=[(LAMPS, "toaster")])
    file_under(moved, KETTLES)
    set_policies(values={"flag_at": "0.7", "sales_talk": "hot"}, category=KETTLES)
    set_policies(values={"sales_talk": "bright"}, category=LAMPS)
    set_reference(offer_id=assess(kettle).pk, curator=curator, on=True)
    assess(lamp, 0.9, suggested=[PHONES])
    file_appeal(offer=phone, kind="category", category=KETTLES, note="It boils.")
    User.objects.update(departments=[kettle.category_id])
    return kettle, lamp, moved


def everything():
    columns = {
        Category: ("parent", "name", "path", "origin"),
        Offer: ("category", "corrected_category"),
        CategoryName: ("category",),
        Ruling: ("category",),
        Appeal: ("category",),
        ReviewItem: ("category",),
        User: ("departments",),
    }
    rows = [list(m.objects.order_by("pk").values_list("pk", *c)) for m, c in columns.items()]
    rules = list(SplitRule.objects.values_list("category", "part", "words"))
    return *rows, rules, set(Policy.objects.values_list("name", "category", "value"))


def revert(place=0):
    return carry_out(partial(reverts.revert, change=reverts.revertible()[place].pk))


def flows(preview):
    return {(flow.source, flow.target): flow.count for flow in preview.flows}


@pytest.mark.parametrize(("operation", "given"), CHANGES)
def test_a_revert_puts_everything_back_as_its_preview_says(operation, given):
    before = everything()
    do(operation, **given)
    changed = dict(Offer.objects.values_list("pk", "category"))

    preview = revert()

    assert everything() == before
    moved = sum(changed[pk] != category for pk, category, _ in before[1])
    assert sum(flows(preview).values()) == moved > 0
    assert not reverts.revertible()


@pytest.mark.parametrize(("operation", "given"), CHANGES)
def test_what_was_sent_meanwhile_goes_where_it_was_sent_and_later_decisions_stay(
    operation, given, offers
):
    do(operation, **given)
    late = file_offers(KETTLES, ["Late kettle"])
    late += file_offers(f"{KETTLES} > Travel > Tiny", ["Tiny kettle"])
    file_under(offers[2], PHONES)

    preview = revert()

    assert filed_under([*late, offers[2]]) == [KETTLES, f"{KETTLES} > Travel > Tiny", PHONES]
    assert f"{KETTLES} > Travel > Tiny" in {change.after for change in preview.changes}
    assert in_sight().filter(name="Travel").count() == 1
    assert filed_under(file_offers(KETTLES, ["Later kettle"])) == [KETTLES]


def test_merges_in_a_row_are_reverted_from_the_last():
    before = everything()
    do("merge", category=KETTLES, into=LAMPS)
    do("merge", category=LAMPS, into=PHONES)

    with pytest.raises(Refused, match=r"Lamps.* has been removed since"):
        revert(1)
    revert()
    revert()

    assert everything() == before


def test_a_later_name_and_policy_stay_and_no_revert_takes_anything_live():
    do("merge", category=KETTLES, into=LAMPS)
    do("rename", category="Home", name="House")
    set_policies(values={"flag_at": "0.9", "shadow": "true"}, category="House > Lamps")

    revert()

    book, (kettles, lamps) = load_policies(), (find_category(p).pk for p in (KETTLES, LAMPS))
    assert "House > Kettles > Glass" in tree()
    assert (book.value("flag_at", kettles), book.value("flag_at", lamps)) == (0.7, 0.9)
    assert book.value("shadow", kettles)


def test_a_revert_is_refused_where_another_category_has_the_name():
    do("retire", category=KETTLES)
    do("create", path=KETTLES)

    with pytest.raises(Refused, match="has taken the place"):
        revert()
