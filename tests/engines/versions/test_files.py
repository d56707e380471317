import shutil

import pytest
from django.core.files.storage import default_storage

from common.errors import Refused
from engines.versions.files import CorruptModel, read_file
from engines.versions.models import ModelVersion
from engines.versions.selectors import active_version, intact_versions, is_pinned
from engines.versions.services import activate, choose, roll_back, save_version

pytestmark = pytest.mark.django_db


def trained(kind, data, *parts):
    files = {"weights": data.encode()}
    version = save_version(
        kind=kind, file_format="test", files=files, fingerprint=data, parts=parts
    )
    activate(version)
    return version


def rot(version):
    with default_storage.open(f"{version.folder}/weights", "wb") as file:
        file.write(b"rot")


def repair(version):
    with pytest.raises(CorruptModel) as caught:
        read_file(version, "weights")
    return caught.value.repair()


def test_last_whole_version_stands_in_for_one_built_on_a_damaged_file():
    nets, trees = [], []
    for data in "abc":
        nets.append(trained("net", data))
        trees.append(trained("trees", data, nets[-1]))
    rot(nets[2])
    rot(trees[1])

    assert "trees version 1 stands in for trees version 3" in repair(nets[2])

    assert set(ModelVersion.objects.filter(status="active")) == {nets[0], trees[0]}
    with pytest.raises(Refused, match="damaged"):
        choose(trees[2])


def test_sole_version_loses_its_pin_and_its_data_is_trained_on_again():
    first = trained("trees", "a")
    choose(first)
    rot(first)

    repair(first)

    assert not is_pinned("trees")
    assert not intact_versions("trees")
    assert trained("trees", "a") == active_version("trees") != first


def test_rollback_passes_over_a_damaged_version():
    first, second, _ = (trained("trees", data) for data in "abc")
    rot(second)
    repair(second)

    assert roll_back(kind="trees") == first


def test_worker_with_the_wrong_storage_writes_no_model_off(settings):
    version = trained("trees", "a")
    shutil.rmtree(settings.MEDIA_ROOT)

    with pytest.raises(Refused, match="no model at all"):
        repair(version)

    assert active_version("trees") == version
