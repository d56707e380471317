from django.utils import timezone

from reviews.leases import lease_next, skip_item, undo_skip
from reviews.models import ReviewItem
from reviews.services import record_decision


def on_screen(curator):
    item = lease_next(kind="toy", curator=curator)
    return item and item.key


def test_two_curators_get_different_items(ask, ana, ben):
    ask("fig", "plum")

    assert (on_screen(ana), on_screen(ben)) == ("fig", "plum")


def test_reloading_keeps_the_item_even_when_a_better_one_arrives(ask, ana):
    ask("fig")
    on_screen(ana)
    ask("plum", "fig")

    assert on_screen(ana) == "fig"


def test_abandoned_item_goes_to_someone_else(ask, ana, ben):
    ask("fig")
    on_screen(ana)
    assert on_screen(ben) is None

    ReviewItem.objects.update(leased_until=timezone.now())

    assert (on_screen(ben), on_screen(ana)) == ("fig", None)


def test_skipped_item_is_free_for_others_at_once(ask, ana, ben):
    ask("fig", "plum")
    skip_item(item=lease_next(kind="toy", curator=ana), curator=ana)

    assert (on_screen(ana), on_screen(ben)) == ("plum", "fig")


def test_skipped_items_come_round_in_turn_when_the_rest_is_done(ask, ana):
    ask("fig", "plum", "pear")
    seen = []
    for _ in range(6):
        item = lease_next(kind="toy", curator=ana)
        seen.append(item.key)
        if item.key == "pear":
            record_decision(item_id=item.pk, curator=ana, verdict="ripe")
        else:
            skip_item(item=item, curator=ana)

    assert seen == ["fig", "plum", "pear", "fig", "plum", "fig"]


def test_undoing_a_skip_does_not_take_the_item_from_another_curator(ask, ana, ben):
    fig, _ = ask("fig", "plum")
    skip_item(item=fig, curator=ana)
    on_screen(ben)

    assert not undo_skip(item=fig, curator=ana)
    assert (on_screen(ana), on_screen(ben)) == ("plum", "fig")
