import pytest

from common.errors import Refused
from engines.versions.curves import MOST_POINTS, curve_metrics
from engines.versions.selectors import active_version, is_pinned
from engines.versions.services import activate, choose, roll_back, unpin
from tests.support.versions import version

pytestmark = pytest.mark.django_db


def test_chosen_version_brings_its_parts_and_stays_until_it_is_unpinned():
    old_part = version("part", active=False)
    old = version("whole", parts=[old_part])
    new = version("whole", parts=[version("part", active=False)])

    choose(old)

    assert (active_version("whole"), active_version("part")) == (old, old_part)
    assert not activate(new)
    unpin(kind="whole")
    assert activate(new)


def test_version_that_a_pin_kept_back_can_be_chosen_and_rolled_back_from():
    first, _ = version("whole"), version("whole")
    roll_back(kind="whole")
    kept_back = version("whole")

    choose(kept_back)

    assert active_version("whole") == kept_back
    assert is_pinned("whole")
    assert roll_back(kind="whole") == first


def test_neither_a_refused_version_nor_a_part_can_be_chosen():
    part = version("part", active=False)
    refused = version("whole", parts=[part], active=False, refusal="Clearly worse.")

    for each in (refused, part):
        with pytest.raises(Refused):
            choose(each)
        assert not is_pinned(each.kind)


def test_curve_follows_the_threshold_down():
    metrics = curve_metrics(scores=[0.9, 0.8, 0.7, 0.1], truth=[1, 0, 1, 0])

    assert metrics["curve"] == [[0, 1], [0.5, 1], [0.5, 0.5], [1, 0.6667], [1, 0.5]]
    assert metrics["average_precision"] == pytest.approx(5 / 6)


def test_long_curve_is_thinned_and_keeps_its_ends():
    curve = curve_metrics(scores=range(5000), truth=[n % 2 for n in range(5000)])["curve"]

    assert (len(curve), curve[0], curve[-1]) == (MOST_POINTS, [0, 1], [1, 0.5])


@pytest.mark.parametrize("truth", [[], [1, 1], [0, 0]])
def test_labels_that_all_agree_give_no_curve(truth):
    assert curve_metrics(scores=range(len(truth)), truth=truth) == {}
