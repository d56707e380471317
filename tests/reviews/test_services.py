import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from common.errors import Refused
from reviews import selectors, services
from reviews.leases import lease_next
from reviews.models import UNDONE, Decision, ReviewItem
from reviews.services import AlreadyDecided, Proposal, record_decision, undo_decision


def open_keys():
    return [item.key for item in selectors.open_items("toy")]


def answer_from_file(*answers):
    proposals = [(Proposal(key, 0, 0), verdict) for key, verdict in answers]
    return services.record_decisions(kind="toy", answers=proposals, source="file")


def test_proposing_again_reorders_the_queue(ask):
    ask("fig", "plum")
    ask("pear", "plum", "fig")

    assert open_keys() == ["pear", "plum", "fig"]


def test_proposing_the_same_again_writes_nothing(ask):
    proposals = [Proposal("fig", 0.3, 0.7, payload={"tree": 4})]
    services.propose(kind="toy", proposals=proposals)

    with CaptureQueriesContext(connection) as queries:
        services.propose(kind="toy", proposals=proposals)

    assert not [query for query in queries if query["sql"].startswith(("INSERT", "UPDATE"))]


def test_withdrawn_item_returns_when_proposed_again(ask):
    ask("fig", "plum")
    services.withdraw(kind="toy", keys=["fig"])
    assert open_keys() == ["plum"]

    ask("fig", "plum")
    assert open_keys() == ["fig", "plum"]


def test_decided_item_is_neither_withdrawn_nor_proposed_again(ask, ana):
    [fig] = ask("fig")
    record_decision(item_id=fig.pk, curator=ana, verdict="ripe")

    services.withdraw(kind="toy", keys=["fig"])
    [fig] = ask("fig")

    assert fig.status == "decided"


def test_item_withdrawn_while_on_screen_can_still_be_decided(ask, ana, toy):
    [fig] = ask("fig")
    services.withdraw(kind="toy", keys=["fig"])

    record_decision(item_id=fig.pk, curator=ana, verdict="ripe")

    assert toy.applied == [[("fig", "ripe")]]


def test_double_submit_records_once(ask, ana, toy):
    [fig] = ask("fig")

    first = record_decision(item_id=fig.pk, curator=ana, verdict="ripe")
    second = record_decision(item_id=fig.pk, curator=ana, verdict="ripe")

    assert first == second
    assert toy.applied == [[("fig", "ripe")]]


def test_late_answer_is_told_who_answered_what(ask, ana, ben):
    [fig] = ask("fig")
    record_decision(item_id=fig.pk, curator=ana, verdict="ripe")

    with pytest.raises(AlreadyDecided, match="ana had already answered “Ripe”"):
        record_decision(item_id=fig.pk, curator=ben, verdict="green")
    with pytest.raises(AlreadyDecided, match="You had already answered “Ripe”"):
        record_decision(item_id=fig.pk, curator=ana, verdict="green")


@pytest.mark.parametrize(
    ("key", "verdict", "reason"),
    [("stone", "ripe", "no fruit"), ("fig", "sour", "one of: ripe, green")],
)
def test_refused_answer_changes_nothing(ask, ana, key, verdict, reason):
    [item] = ask(key)

    with pytest.raises(Refused, match=reason):
        record_decision(item_id=item.pk, curator=ana, verdict=verdict)

    assert open_keys() == [key]
    assert not Decision.objects.exists()


def test_undo_supersedes_the_decision_and_brings_the_item_back(ask, ana, toy):
    _, plum = ask("fig", "plum")
    decision = record_decision(item_id=plum.pk, curator=ana, verdict="ripe")
    lease_next(kind="toy", curator=ana)

    undo = undo_decision(decision_id=decision.pk, curator=ana)

    assert (undo.verdict, undo.supersedes) == (UNDONE, decision)
    assert toy.reverted == [("plum", "ripe")]
    assert lease_next(kind="toy", curator=ana) == plum


def test_repeated_undo_walks_back_through_ones_own_decisions(ask, ana, ben, toy):
    for item, curator in zip(ask("fig", "plum", "pear"), (ana, ben, ana), strict=True):
        record_decision(item_id=item.pk, curator=curator, verdict="ripe")

    while step := selectors.last_step("toy", ana):
        undo_decision(decision_id=step.pk, curator=ana)

    assert toy.reverted == [("pear", "ripe"), ("fig", "ripe")]


def test_undo_sent_twice_spares_the_answer_given_since(ask, ana):
    [fig] = ask("fig")
    first = record_decision(item_id=fig.pk, curator=ana, verdict="ripe")
    undo_decision(decision_id=first.pk, curator=ana)
    record_decision(item_id=fig.pk, curator=ana, verdict="green")

    undo_decision(decision_id=first.pk, curator=ana)

    assert selectors.verdict_counts("toy") == {"green": 1}


def test_nobody_undoes_anothers_decision(ask, ana, ben):
    [fig] = ask("fig")
    decision = record_decision(item_id=fig.pk, curator=ana, verdict="ripe")

    with pytest.raises(Refused, match="your own"):
        undo_decision(decision_id=decision.pk, curator=ben)


def test_reopening_reverts_only_what_was_decided(ask, ana, toy):
    fig, _ = ask("fig", "plum")
    record_decision(item_id=fig.pk, curator=ana, verdict="ripe")

    services.reopen(kind="toy", keys=["fig", "plum", "unknown"])

    assert open_keys() == ["fig", "plum"]
    assert toy.reverted == [("fig", "ripe")]
    assert selectors.last_step("toy", ana) is None


def test_file_settles_open_and_unknown_items_once_each(ask, toy):
    ask("fig", "plum")

    answer_from_file(("fig", "ripe"), ("pear", "green"), ("fig", "ripe"))
    answer_from_file(("fig", "ripe"), ("pear", "green"))

    assert toy.applied == [[("fig", "ripe"), ("pear", "green")]]
    assert open_keys() == ["plum"]


def test_file_that_contradicts_a_decision_stores_nothing(ask):
    answer_from_file(("fig", "ripe"))

    with pytest.raises(AlreadyDecided, match="fig"):
        answer_from_file(("plum", "ripe"), ("fig", "green"))

    assert ReviewItem.objects.get().key == "fig"


def test_many_answers_take_no_query_each(ask, toy, django_assert_max_num_queries):
    # SQLite takes 999 values in a statement, so some 50 items.
    with django_assert_max_num_queries(200):
        answer_from_file(*((str(number), "ripe") for number in range(5000)))

    assert [len(call) for call in toy.applied] == [5000]
