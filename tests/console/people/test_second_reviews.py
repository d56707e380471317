"""What the engines' own queues show to a second curator."""

import pytest
from django.utils import timezone

from anomalies.review.flags import refresh_flags
from catalog.categories.paths import find_category
from catalog.policies.services import set_policies
from common.progress import SILENT
from recall import names
from recall.review.asking import ask_about_tag
from recall.serving.current import current_ranker
from recall.serving.tags import tag_with_key
from reviews.history import undoing
from reviews.second_review.agreement import disagreements, resolve
from reviews.selectors import open_items
from reviews.services import Proposal, propose, record_decision
from tests.support import flagging
from tests.support.flagging import KETTLES, LAMPS, PHONES, stray
from tests.support.recalling import Storefront


@pytest.fixture(autouse=True)
def _everything_twice(db):
    set_policies(values={"second_review_share": "1"})


def decide(item, curator, verdict, **detail):
    return record_decision(item_id=item.pk, curator=curator, verdict=verdict, detail=detail)


def test_moved_offer_is_shown_where_it_was_and_the_second_move_can_win(as_admin, admin, curator):
    flagging.sound_catalog()
    offer = stray("Flip phone")
    first = decide(
        open_items("anomalies").get(), curator, "move", category=find_category(PHONES).pk
    )
    refresh_flags()

    shown = as_admin.get("/review/anomalies").context
    assert shown["offer"].category.path == KETTLES
    assert shown["suggestions"][0].category.path == PHONES
    decide(first.twin, admin, "move", category=find_category(LAMPS).pk)
    offer.refresh_from_db()
    assert offer.category.path == PHONES
    assert "Lamps" in as_admin.get("/disagreements").text

    resolve(second=disagreements().get(), admin=admin, keep_first=False)
    offer.refresh_from_db()
    assert offer.category.path == LAMPS


def test_banned_tag_is_shown_as_if_it_were_not(as_admin, curator, tmp_path):
    Storefront(tmp_path).stock().campers(10).build()
    ask_about_tag(key="mug", curator=curator)
    decide(open_items(names.TAG_QUEUE).get(key="mug"), curator, names.BAN)
    open_items(names.TAG_QUEUE).delete()

    shown = as_admin.get("/review/tags").context["tag"]

    assert (shown.key, shown.is_banned) == ("mug", False)
    assert tag_with_key("mug", current_ranker()).is_banned


def test_merged_pair_is_shown_blind_and_comes_apart_when_withdrawn(as_admin, admin, curator, stock):
    began = timezone.now()
    left, right = stock({"title": "Blue kettle"}, {"title": "Kettle, blue", "seller": "Bolt"})
    pair = {"left": left.pk, "right": right.pk}
    question = Proposal(f"{left.pk}-{right.pk}", 1, 0.5, None, pair, offers=(left.pk, right.pk))
    propose(kind="match", proposals=[question])
    first = decide(open_items("match").get(), curator, "same")
    left.refresh_from_db()

    page = as_admin.get("/review/match")
    assert page.context["blind"]
    assert left.product.public_id not in page.text
    assert "curator" not in page.text.partition("data-item")[2].partition("desk-bar")[0]

    order = undoing.request_bulk_undo(person=curator, since=began, up_to=first.pk, admin=admin)
    undoing.undo_in_bulk(progress=SILENT, retraction=order.pk)
    left.refresh_from_db()
    right.refresh_from_db()
    assert left.product != right.product
