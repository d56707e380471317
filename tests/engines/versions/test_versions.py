import numpy as np
import pytest
from django.core.files.storage import default_storage

from common.errors import Refused
from common.progress import SILENT
from engines.versions.files import CorruptModel, read_file
from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version, is_pinned, version_with_fingerprint
from engines.versions.services import activate, roll_back, save_version, unpin
from engines.versions.training import train_once
from jobs.models import Event
from tests.support.threads import at_once

pytestmark = pytest.mark.django_db


def save(kind, fingerprint, **options):
    files = {"weights": fingerprint.encode()}
    return save_version(
        kind=kind, file_format="test", files=files, fingerprint=fingerprint, **options
    )


def activated(kind, fingerprint, **options):
    version = save(kind, fingerprint, **options)
    assert activate(version)
    return version


def active():
    return set(ModelVersion.objects.filter(status="active"))


def test_versions_are_numbered_by_kind_and_give_their_files_back():
    saved = [save("trees", "a"), save("net", "a"), save("trees", "b")]

    assert [version.number for version in saved] == [1, 1, 2]
    assert [read_file(version, "weights") for version in saved] == [b"a", b"a", b"b"]
    assert active_version("trees") is None


def test_same_training_data_is_stored_once():
    assert save("trees", "a") == save("trees", "a") == version_with_fingerprint("trees", "a")


def test_numpy_metrics_and_nan_can_be_stored():
    save("trees", "a", metrics={"loss": np.float32(0.5), "f1": np.nan, "counts": np.arange(2)})

    assert ModelVersion.objects.get().metrics == {"loss": 0.5, "f1": None, "counts": [0, 1]}


def test_version_cannot_be_edited():
    version = save("trees", "a")
    version.metrics = {"f1": 1}

    with pytest.raises(TypeError, match="immutable"):
        version.save()


def test_damaged_or_missing_file_is_never_loaded():
    version = save("trees", "a")
    path = f"{version.folder}/weights"

    with default_storage.open(path, "wb") as file:
        file.write(b"other")
    with pytest.raises(CorruptModel, match="damaged"):
        read_file(version, "weights")

    default_storage.delete(path)
    with pytest.raises(CorruptModel, match="missing"):
        read_file(version, "weights")


def test_activation_brings_the_parts_and_is_announced_once():
    words = save("words", "a")
    net = save("net", "a", parts=[words])
    trees = activated("trees", "a", parts=[net])
    activate(trees)

    assert active() == {words, net, trees}
    announced = Event.objects.filter(topic="model.activated", payload__kind="trees")
    assert [event.payload for event in announced] == [{"kind": "trees", "version": 1}]


def test_refused_version_keeps_its_reason_and_cannot_become_active():
    first = activated("trees", "a")

    worse = save("trees", "b", refusal="Clearly worse.")

    # As the next run finds it, had this one died as soon as it was stored.
    assert train_once("trees", "b", pytest.fail, SILENT) is None
    assert version_with_fingerprint("trees", "b").refusal == "Clearly worse."
    with pytest.raises(Refused, match="Clearly worse"):
        activate(worse)
    assert active() == {first}


def test_rollbacks_retrace_the_activations_with_their_parts():
    first = activated("trees", "a")
    old_net, new_net = save("net", "a"), save("net", "b")
    second = activated("trees", "b", parts=[old_net])
    save("trees", "c", refusal="Clearly worse.")
    activated("trees", "d", parts=[new_net])

    roll_back(kind="trees")
    assert active() == {second, old_net}
    roll_back(kind="trees")
    assert active() == {first}
    with pytest.raises(Refused, match="no earlier version"):
        roll_back(kind="trees")


def test_rollback_stays_until_the_model_is_unpinned(admin):
    net = save("net", "a")
    first = activated("trees", "a", parts=[net])
    activated("trees", "b", parts=[net])
    roll_back(kind="trees", user=admin)
    newer = save("trees", "c", parts=[net])

    assert is_pinned("trees")
    assert not activate(newer)
    assert not activate(save("net", "b"))
    assert active() == {first, net}

    assert unpin(kind="trees")
    assert activate(newer)
    assert active() == {newer, net}


def test_network_is_not_rolled_back_from_under_its_model():
    activated("trees", "a", parts=[save("net", "a")])
    activated("trees", "b", parts=[save("net", "b")])

    with pytest.raises(Refused, match="Roll back trees instead"):
        roll_back(kind="net")


def test_encoder_stays_active_while_another_engine_is_built_on_it():
    words = save("words", "a")
    activated("trees", "a", parts=[words])
    activated("detector", "a", parts=[words])

    activated("trees", "b")

    assert active_version("words") == words


@pytest.mark.concurrency
@pytest.mark.django_db(transaction=True)
def test_racing_trainers_get_distinct_numbers_and_leave_one_active():
    saved = at_once(*[lambda data=data: activated("trees", data) for data in "abcc"])

    assert {version.number for version in saved} == {1, 2, 3}
    assert len(active()) == 1
