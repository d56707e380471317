import re

from click.testing import CliRunner

from engines.versions.models import ModelVersion
from sortiment.cli.group import sortiment


def one_layer_backbone(location):
    import keras

    from engines.encoders.nets.backbones import Backbone

    pixels, maps = keras.Input((224, 224, 3)), keras.Input((4, 4, 3))
    early = keras.Model(pixels, keras.layers.AveragePooling2D(56)(pixels))
    return Backbone(early, keras.Model(maps, keras.layers.Dense(8)(maps)))


def test_benchmark_prints_each_speed_beside_the_plain_loop_and_stores_nothing(
    db, settings, tmp_path, monkeypatch
):
    settings.PHOTO_BACKBONE = str(tmp_path)
    monkeypatch.setattr("sortiment.ops.benchmark.load_backbone", one_layer_backbone)
    monkeypatch.setattr("matcher.nets.pairwise.MOST_EPOCHS", 1)

    result = CliRunner().invoke(
        sortiment, ["benchmark", "--photos", "3", "--pairs", "101"], catch_exceptions=False
    )

    rows = re.findall(r"^(\w+) +[1-9][\d,]* +[1-9][\d,]* +[\d.]+ +(\S+) in ", result.stdout, re.M)
    assert result.stdout.startswith("Device: ")
    assert [name for name, _ in rows] == ["Photos", "Titles", "Pairs"]
    assert all(float(difference) < 0.02 for _, difference in rows)
    assert not ModelVersion.objects.exists()
