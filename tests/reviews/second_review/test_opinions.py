import pytest
from sklearn.metrics import cohen_kappa_score

from catalog.policies.services import load_policies, set_policies
from common.errors import Refused
from reviews import selectors, services
from reviews.filters import UNFILTERED
from reviews.grid import tiles as grid
from reviews.models import Decision, ReviewItem, Status
from reviews.registry import Moot
from reviews.second_review.agreement import agreements, disagreements, resolve


@pytest.fixture(autouse=True)
def _everything_twice(db):
    set_policies(values={"second_review_share": "1"})


def decide(item, curator, verdict="ripe"):
    return services.record_decision(item_id=item.pk, curator=curator, verdict=verdict)


def undo(decision):
    services.undo_decision(decision_id=decision.pk, curator=decision.curator)


def desk(client, curator):
    client.force_login(curator)
    return client.get("/review/toy")


def open_twins():
    return ReviewItem.objects.filter(first_answer__isnull=False, status=Status.OPEN)


@pytest.fixture
def dispute(ask, ana, ben):
    first = decide(*ask("fig"), ana)
    return first, decide(first.twin, ben, "green")


@pytest.mark.parametrize(("share", "least", "most"), [("0", 0, 0), ("25%", 65, 135)])
def test_about_the_chosen_share_is_asked_again(ask, ana, share, least, most):
    fingerprint = load_policies().fingerprint
    set_policies(values={"second_review_share": share})
    items = ask(*map(str, range(400)))

    services.record_batch(item_ids=[item.pk for item in items], curator=ana, verdict="ripe")

    assert least <= open_twins().count() <= most
    assert load_policies().fingerprint == fingerprint


def test_anyone_but_the_author_is_asked_again(client, ask, ana, ben):
    first = decide(*ask("fig"), ana)

    assert 'data-empty="done"' in desk(client, ana).text
    assert "Is the fig ripe?" in desk(client, ben).text
    with pytest.raises(Refused, match="someone else"):
        decide(first.twin, ana)


def test_engines_neither_see_nor_touch_a_twin(ask, ana):
    decide(*ask("fig"), ana)

    services.propose(kind="toy", proposals=[services.Proposal("fig", 9, 0.9)])
    services.withdraw(kind="toy", keys=["fig"])

    assert not selectors.open_items("toy")
    assert open_twins().get().score == 0.5


def test_grid_leaves_second_reviews_to_the_desk(ask, toy, ana, ben):
    fig, plum = ask("fig", "plum")
    decide(fig, ana)

    tiles = grid.lease_next(queue=toy, curator=ben, filters=UNFILTERED)

    assert [tile.item for tile in tiles] == [plum]


def test_twin_with_nothing_left_to_ask_leaves_the_desk(client, ask, toy, ana, ben):
    def moot(item):
        raise Moot

    decide(*ask("fig"), ana)
    toy.present = moot

    assert desk(client, ben).status_code == 200
    assert not open_twins()


def test_second_answer_is_recorded_once_and_undone_without_effect(dispute, toy, ben):
    first, second = dispute
    assert decide(first.twin, ben, "green") == second
    assert list(selectors.standing_decisions("toy")) == [first]
    assert selectors.last_step("toy", ben) == second

    undo(second)

    assert (toy.applied, toy.reverted) == ([[("fig", "ripe")]], [])
    assert open_twins().get().leased_to == ben
    assert not disagreements()


def test_second_review_lapses_with_the_first_answer(dispute, ask, ana):
    first, second = dispute
    unchecked = decide(*ask("plum"), ana)

    for decision in (first, unchecked, second):
        undo(decision)

    assert not open_twins()
    assert not disagreements()
    assert agreements().overall.total == 0


@pytest.mark.parametrize(("keep_first", "verdict"), [(True, "ripe"), (False, "green")])
def test_admin_settles_a_disagreement_once(dispute, toy, admin, keep_first, verdict):
    second = disagreements().get()
    for _ in range(2):
        resolve(second=second, admin=admin, keep_first=keep_first)
    with pytest.raises(Refused):
        resolve(second=second, admin=admin, keep_first=not keep_first)
    undo(second)

    assert selectors.standing_decisions("toy").get().verdict == verdict
    assert toy.applied[-1] == [("fig", verdict)]
    assert not disagreements()
    assert not open_twins()
    assert (agreements().overall.total, agreements().overall.share) == (1, 0)


def test_replacement_that_is_refused_leaves_the_first_answer(dispute, toy, admin):
    def refuse(decisions):
        raise Refused("No.")

    toy.apply = refuse
    with pytest.raises(Refused):
        resolve(second=dispute[1], admin=admin, keep_first=False)

    assert Decision.objects.count() == 2
    assert disagreements().get() == dispute[1]


def test_figures_are_those_of_the_textbook(ask, ana, ben):
    firsts = ["ripe"] * 7 + ["green"] * 3
    seconds = ["ripe"] * 5 + ["green"] * 5
    for item, one, other in zip(ask(*"abcdefghij"), firsts, seconds, strict=True):
        decide(decide(item, ana, one).twin, ben, other)

    metrics = agreements()

    for each in (metrics.overall, metrics.by_queue["toy"], *metrics.by_person.values()):
        assert each.share == 0.8
        assert each.interval == pytest.approx((0.444, 0.975), abs=0.001)
        assert each.kappa == pytest.approx(cohen_kappa_score(firsts, seconds))
    assert disagreements().count() == 2
