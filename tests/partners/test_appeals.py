import pytest
from django.urls import reverse
from django.utils import translation

from anomalies.models import Ruling
from anomalies.pipeline.answers import Answers
from catalog.categories.paths import find_category
from catalog.models import Seller
from catalog.taxonomy.category_names import own_category_ids
from common.errors import Refused
from common.wording import worded
from feeds.importing.withdrawals import withdraw_offers
from jobs import outbox
from matcher.models import Judgement, Question
from partners.appeals import filing
from partners.appeals.filing import NOTE_LENGTH, file_appeal, withdraw_appeal
from reviews.models import ReviewItem
from reviews.selectors import last_step, open_items, standing_decisions
from reviews.services import AlreadyDecided, record_decision, undo_decision
from tests.support.matching import Market
from tests.support.shop import BOOKS, PHONES, TOYS, Shop

DESK = "/review/appeals"


@pytest.fixture
def market(db):
    """Two products, by the scores alone. Offer c is the most like each of its companions."""
    market = Market()
    market.add("abcde")
    market.set(merge_at=0.8, audit_share=0)
    market.scores(ab=0.9, ac=0.99, bc=0.99, de=0.95, cd=0.5)
    market.regroup()
    assert market.groups() == ["abc", "de"]
    return market


@pytest.fixture
def shop(db, tmp_path, curator):
    shop = Shop(tmp_path, curator)
    shop.send("x")
    return shop


@pytest.fixture
def desk(client, curator):
    client.force_login(curator)
    return client


@pytest.fixture
def colleague(django_user_model):
    return django_user_model.objects.create_user("colleague", role="curator")


@pytest.fixture
def answer(curator):
    def decide(appeal, verdict, by=curator, **detail):
        item = ReviewItem.objects.get(kind="appeals", key=appeal.pk)
        return record_decision(item_id=item.pk, curator=by, verdict=verdict, detail=detail)

    return decide


def dispute(market, name, *, wants=None, note="Mine is the 2 TB model."):
    product = wants and market.product_ids()[wants]
    return file_appeal(offer=market.offer(name), kind="match", note=note, product=product)


def refile(shop, to=PHONES):
    return file_appeal(offer=shop.offer("x"), kind="category", note="A phone.", category=to)


def undo(decision):
    undo_decision(decision_id=decision.pk, curator=decision.curator)


def status(appeal):
    appeal.refresh_from_db()
    return appeal.status


def everything(market):
    judged = ("left", "right", "same", "identity", "were_together", "audited_probability")
    decided = ("item__key", "verdict", "curator", "source", "created_at")
    return (
        market.product_ids(),
        sorted(Judgement.objects.values_list(*judged)),
        sorted(standing_decisions("match").values_list(*decided)),
        sorted(Question.objects.values_list("left", "right", "reopened", "vetoed")),
        market.asked(),
    )


OUTCOMES = [
    (None, "uphold", ["ab", "c", "de"], "upheld"),
    (None, "deny", ["abc", "de"], "denied"),
    ("d", "uphold", ["ab", "cde"], "upheld"),
    ("d", "deny", ["abc", "de"], "denied"),
    ("d", "join", ["abcde"], "upheld"),
    ("d", "neither", ["ab", "c", "de"], "upheld"),
]


@pytest.mark.parametrize("origin", ["scores", "import", "decisions"])
@pytest.mark.parametrize(("wants", "verdict", "groups", "ending"), OUTCOMES)
def test_a_match_appeal_is_carried_out_and_undo_restores_everything(
    market, answer, origin, wants, verdict, groups, ending
):
    if origin == "import":
        market.adopt(a="ONE", b="ONE", c="ONE", d="TWO", e="TWO")
        market.regroup()
    elif origin == "decisions":
        market.label(("ac", 1), ("bc", 1), ("de", 1), ("ce", 0), ("be", 0))
    before, appeal = everything(market), dispute(market, "c", wants=wants)

    decision = answer(appeal, verdict)
    assert (market.groups(), status(appeal)) == (groups, ending)
    market.add("abcde", price="12")
    market.regroup()
    assert market.groups() == groups

    undo(decision)
    assert (everything(market), status(appeal)) == (before, "open")
    answer(appeal, verdict)
    assert market.groups() == groups


def test_a_denial_holds_when_the_model_changes_its_mind(market, answer):
    answer(dispute(market, "c", wants="d"), "deny")
    market.scores(ac=0.01, bc=0.01, cd=0.99, ce=0.99, de=0.9)
    market.regroup()
    assert market.groups() == ["abc", "de"]


def test_an_upheld_appeal_is_the_curators_own_labels_which_only_its_undo_takes_back(
    market, answer, curator
):
    answer(dispute(market, "c", wants="d"), "uphold")

    labels = {
        (left, right): same
        for left, right, same in Judgement.objects.values_list(
            "left__external_id", "right__external_id", "same"
        )
    }
    assert labels == {("a", "c"): False, ("b", "c"): False, ("c", "d"): True}
    assert {decision.curator for decision in standing_decisions("match")} == {curator}
    assert last_step("match", curator) is None
    with pytest.raises(Refused, match="came from an appeal"):
        undo(standing_decisions("match").first())


def test_a_pair_that_is_held_for_an_answer_neither_bars_an_appeal_nor_is_lost(
    market, answer, curator
):
    undo(market.decide("cd", "different", curator))
    before = everything(market)
    decision = answer(dispute(market, "d", wants="a"), "uphold")
    assert market.groups() == ["abcd", "e"]
    undo(decision)
    assert everything(market) == before


def test_two_opposite_outcomes_are_undone_in_turn(market, answer, colleague):
    before = everything(market)
    first = answer(dispute(market, "c"), "uphold")
    second = answer(dispute(market, "c", wants="a"), "uphold", by=colleague)
    assert market.groups() == ["abc", "de"]
    undo(second)
    assert market.groups() == ["ab", "c", "de"]
    undo(first)
    assert everything(market) == before


def test_an_undo_gives_way_to_the_sellers_later_appeal(market, answer):
    first = dispute(market, "c")
    decision = answer(first, "uphold")
    second = dispute(market, "c", wants="d")
    undo(decision)
    assert (status(first), status(second), open_items("appeals").count()) == (
        "withdrawn",
        "open",
        1,
    )
    assert market.groups() == ["abc", "de"]


def test_an_upheld_category_is_a_correction_that_trains_and_is_not_flagged_back(shop, answer):
    appeal = refile(shop)
    decision = answer(appeal, "uphold")
    shop.send("x", price="90")
    shop.assess("x", suggest=[BOOKS])
    assert (shop.filed("x"), shop.queue(), status(appeal)) == (PHONES, [], "upheld")
    assert Answers.load().ruled == {shop.offer("x").pk}

    undo(decision)
    assert (shop.filed("x"), shop.offer("x").corrected_category) == (BOOKS, None)
    assert (shop.queue(), status(appeal), Ruling.objects.count()) == ([], "open", 0)


def test_a_denied_category_holds_when_the_seller_sends_the_one_it_wanted(shop, answer):
    decision = answer(refile(shop), "deny")
    shop.send("x", product_type=PHONES)
    shop.assess("x")
    assert (shop.filed("x"), shop.queue()) == (BOOKS, [])
    assert Answers.load().ruled == {shop.offer("x").pk}
    undo(decision)
    assert shop.filed("x") == PHONES


def test_a_denied_category_clears_no_suspect_price(shop, answer):
    answer(refile(shop), "deny")
    shop.assess("x", reason="price")
    assert shop.queue() == ["x"]


def test_a_denial_takes_no_sellers_own_name_into_the_tree(shop, answer):
    Seller.objects.filter(name="shop").update(is_own=True)
    shop.send("x", product_type="Bargains")
    undo(answer(refile(shop), "deny"))
    answer(shop.offer("x").appeals.get(), "deny")
    assert own_category_ids() == {find_category("Bargains").pk}
    with pytest.raises(Refused, match="no category"):
        file_appeal(offer=shop.offer(TOYS), kind="category", note="Cheap.", category="Bargains")


def test_an_appeal_settles_the_offers_flag_and_undo_raises_it_again(shop, answer):
    shop.assess("x")
    decision = answer(refile(shop), "move", category=find_category(TOYS).pk)
    assert (shop.filed("x"), shop.queue()) == (TOYS, [])
    undo(decision)
    assert (shop.filed("x"), shop.queue()) == (BOOKS, ["x"])


def test_an_earlier_move_is_shown_overruled_and_restored(shop, answer, desk):
    shop.assess("x")
    shop.answer("move", "x", to=TOYS)
    appeal = refile(shop)
    assert "curator moved it to Toys" in desk.get(DESK).text
    decision = answer(appeal, "uphold")
    assert shop.filed("x") == PHONES
    undo(decision)
    assert shop.filed("x") == TOYS


def test_a_denied_appeal_is_filed_again_only_when_the_offer_changed(shop, answer):
    answer(refile(shop), "deny")
    shop.send("x", price="80")
    with pytest.raises(Refused, match="has denied"):
        refile(shop)
    withdraw_appeal(refile(shop, to=TOYS))
    shop.send("x", title="Orbit X2 smartphone 128 GB, unlocked")
    assert refile(shop).status == "open"


def test_denied_match_blocks_only_the_same_appeal(market, answer):
    market.add("f")
    answer(dispute(market, "c", wants="d"), "deny")
    with pytest.raises(Refused, match="has denied"):
        dispute(market, "c", wants="d")
    withdraw_appeal(dispute(market, "c"))
    assert dispute(market, "c", wants="f").status == "open"


def test_denial_says_what_was_found_and_why_in_the_sellers_language(shop, desk):
    appeal = refile(shop)
    item = ReviewItem.objects.get(kind="appeals", key=appeal.pk)
    seen = desk.get(DESK).context["seen"]

    sent = {"verdict": "deny", "detail-reason": "It is 100% a <book>.", "seen": seen}
    desk.post(reverse("decide", args=["appeals", item.pk]), sent)

    appeal.refresh_from_db()
    assert f"fits {shop.filed('x')} better than {appeal.category.path}" in appeal.outcome
    with translation.override("pt-br"):
        assert worded(appeal.outcome).endswith("O motivo: “It is 100% a <book>.”")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"kind": "price"}, "match or its category"),
        ({"note": " \n"}, "Say in a note"),
        ({"note": "x" * (NOTE_LENGTH + 1)}, "longer than 2,000"),
        ({"note": "a\0b"}, "control character"),
        ({}, "alone in its product"),
        ({"product": "P-\ud800"}, "no product"),
        ({"category": TOYS}, "names no category"),
        ({"kind": "category"}, "Name the category"),
        ({"kind": "category", "category": "Nowhere"}, "no category"),
        ({"kind": "category", "category": " books "}, "already"),
    ],
)
def test_an_appeal_that_cannot_be_judged_is_refused_with_the_reason(shop, fields, reason):
    with pytest.raises(Refused, match=reason):
        file_appeal(offer=shop.offer("x"), **{"kind": "match", "note": "Wrong.", **fields})
    assert not ReviewItem.objects.filter(status="open").exists()


def test_open_appeals_are_limited_for_an_offer_and_for_a_seller(shop, monkeypatch):
    monkeypatch.setattr(filing, "MOST_OPEN", 1)
    shop.send("y")
    first = refile(shop)
    with pytest.raises(Refused, match="already has an open"):
        refile(shop, to=TOYS)
    second = {"offer": shop.offer("y"), "kind": "category", "note": "Too.", "category": TOYS}
    with pytest.raises(Refused, match="1 open appeals"):
        file_appeal(**second)
    withdraw_appeal(first)
    assert file_appeal(**second).status == "open"


def test_an_appeal_withdrawn_while_on_screen_is_not_decided(shop, answer):
    appeal = withdraw_appeal(refile(shop))
    with pytest.raises(AlreadyDecided, match="withdrawn"):
        answer(appeal, "uphold")
    assert shop.filed("x") == BOOKS


def test_a_decided_appeal_cannot_be_withdrawn(shop, answer):
    appeal = refile(shop)
    answer(appeal, "deny")
    with pytest.raises(Refused, match="already been denied"):
        withdraw_appeal(appeal)


def test_appeals_that_have_become_moot_leave_the_queue(market):
    parted, gone, waiting = (dispute(market, name) for name in "adb")
    market.label(("ab", 0), ("ac", 0))
    withdraw_offers(seller_id=gone.seller_id, ids=["d"])
    outbox.drain()
    assert [status(each) for each in (parted, gone, waiting)] == ["withdrawn", "withdrawn", "open"]
    assert (gone.outcome, open_items("appeals").count()) == ("The offer was withdrawn.", 1)


def test_the_desk_passes_over_a_moot_appeal_before_any_worker_has(shop, desk):
    appeal = refile(shop)
    shop.send("x", product_type=PHONES)
    assert "The queue is clear" in desk.get(DESK).text
    assert status(appeal) == "withdrawn"


def test_the_desk_shows_the_oldest_appeal_with_its_note_as_text_and_what_it_would_overrule(
    market, desk
):
    market.label(("ac", 1))
    dispute(market, "c", wants="d", note="<script>alert(1)</script>")
    dispute(market, "e", note="The second.")
    page = desk.get(DESK)
    assert "&lt;script&gt;alert(1)" in page.text
    assert [len(side.offers) for side in page.context["sides"]] == [2, 2]
    [earlier] = page.context["overruled"]
    assert (earlier.others, earlier.answers) == ([market.offer("a")], ["Uphold", "It is neither"])

    page = desk.post(f"{DESK}/items/{page.context['item'].pk}/decide", {"verdict": "uphold"})
    assert "The second." in page.text
    assert market.groups() == ["ab", "cde"]


@pytest.mark.parametrize(
    "sent",
    [{"verdict": "join"}, {"verdict": "move"}, {"verdict": "move", "detail-category": "999999"}],
)
def test_an_answer_that_does_not_fit_the_appeal_is_refused(shop, desk, sent):
    appeal = refile(shop)
    item = desk.get(DESK).context["item"]
    assert desk.post(f"{DESK}/items/{item.pk}/decide", sent).status_code == 409
    assert status(appeal) == "open"


def test_waiting_appeals_are_the_first_tab_and_are_counted_on_the_overview(shop, desk):
    def first_tab():
        return desk.get("/review/match").text.partition('aria-label="Queues"')[2].split('"')[1]

    assert first_tab() == "/review/match"
    refile(shop)
    assert first_tab() == DESK
    assert 'id="appeals-tile" class="card tile calls"' in desk.get("/").text
