"""The GPU's way of running networks, forced on where there may be only a CPU."""

import os
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

from catalog.photos.files import open_photo
from common.errors import Refused
from engines.encoders import devices
from engines.encoders.core.arithmetic import NUMPY
from engines.encoders.core.pictures import pixels
from engines.encoders.core.prefetching import prefetched
from engines.encoders.devices import CPU, arithmetic, claim_device, gpu, running_as
from engines.encoders.models import PhotoVector
from engines.encoders.photo_files import read_pixels
from engines.encoders.photo_vectors import ENCODER_FILE, PhotoVectors
from engines.versions.services import save_version
from jobs.broker import waiting_messages
from tests.support.pictures import stored_photo

AS_GPU = replace(gpu("pretended"), photo_batch=4, pair_batch=64)
ROWS = np.random.default_rng(0).standard_normal((21, 6)).astype(np.float32)


def small_network(*, fits=None, gain=1.0):
    """For a batch of more than `fits` rows, it asks for more memory than any machine has."""
    import engines.encoders.nets  # noqa: F401

    # isort: split
    import keras
    from keras import layers, ops

    class Greedy(layers.Layer):
        def call(self, rows):
            wanted = ops.where(ops.shape(rows)[0] > fits, 2**25, 1)
            return rows + 0 * ops.sum(keras.random.uniform((wanted, wanted), seed=0))

    keras.utils.set_random_seed(0)
    given = keras.Input((6,))
    hidden = layers.Dense(8)(layers.Rescaling(gain)(Greedy()(given) if fits is not None else given))
    return keras.Model(given, layers.Dense(1)(hidden))


def run(network, device, batch=8):
    from engines.encoders.nets.running import Runner

    with running_as(device):
        runner = Runner(network, batch=batch)
    return np.array(list(runner.stream(ROWS))), runner


def learn(network, device, batch):
    from engines.encoders.nets.training import train

    data = ROWS[:16], (ROWS[:16, 0] > 0).astype(np.float32)

    def batches_of(size):
        return {
            "x": data[0],
            "y": data[1],
            "validation_data": data,
            "batch_size": size,
            "shuffle": False,
        }

    with running_as(device):
        return train(network, batches_of, batch=batch, rate=0.05, epochs=2, on_epoch=lambda: None)


def test_mixed_precision_agrees_with_full_and_leaves_the_network_as_it_was():
    network = small_network()
    before = network.to_json()
    exact, _ = run(network, CPU)
    mixed, _ = run(network, AS_GPU)

    assert (np.abs(mixed - exact).reshape(3, 7).max(axis=1) > 1e-5).all()
    np.testing.assert_allclose(mixed, exact, atol=0.01)
    assert network.jit_compile
    assert network.to_json() == before


def test_network_that_overflows_in_float16_gives_its_float32_outputs():
    network = small_network(gain=1e6)

    np.testing.assert_allclose(run(network, AS_GPU)[0], run(network, CPU)[0], rtol=1e-4)


def test_batch_is_halved_until_it_fits_and_no_row_is_lost():
    outputs, runner = run(small_network(fits=3), CPU)

    assert runner.batch.rows == 2
    np.testing.assert_allclose(outputs, small_network()(ROWS), atol=1e-5)


def test_device_without_room_for_one_row_is_named_as_the_cause():
    with pytest.raises(Refused, match="out of memory"):
        run(small_network(fits=0), CPU, batch=2)


def test_training_starts_over_with_a_batch_that_fits_and_learns_as_a_gpu_would():
    halved = learn(small_network(fits=4), CPU, batch=8)
    mixed = learn(small_network(), AS_GPU, batch=4)

    assert halved[1] < halved[0]
    np.testing.assert_allclose(mixed, halved, atol=0.005)


def test_device_finds_the_same_products_and_neighbours_as_numpy(monkeypatch):
    monkeypatch.setattr("engines.encoders.nets.arithmetic.ROWS_AT_ONCE", 256)
    vectors = np.random.default_rng(0).standard_normal((600, 48)).astype(np.float32)
    with running_as(AS_GPU):
        device = arithmetic()

    assert device is not NUMPY
    np.testing.assert_allclose(device.multiply(vectors, vectors.T), vectors @ vectors.T, atol=1e-4)
    assert (np.sort(device.nearest(vectors, 5)) == np.sort(NUMPY.nearest(vectors, 5))).all()


def test_prefetching_keeps_the_order_and_reads_only_so_far_ahead():
    read, third_read = [], threading.Event()

    def slow_first(number):
        read.append(number)
        if number == 2:
            third_read.set()
        assert number or third_read.wait(30)
        return 10 // (5 - number)

    results = prefetched(slow_first, range(100), ahead=3)

    assert next(results) == 2
    assert sorted(read) == [0, 1, 2]
    assert [next(results) for _ in range(4)] == [2, 3, 5, 10]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_photo_is_decoded_at_reduced_size_for_a_gpu_only(db):
    name = stored_photo(1, (640, 480)).sha256
    with running_as(CPU):
        (whole,) = read_pixels(open_photo, [name])
    with running_as(AS_GPU):
        (reduced,) = read_pixels(open_photo, [name])

    assert open_photo(name, at_least=224).size == (320, 240)
    assert (whole == pixels(open_photo(name))).all()
    assert 0 < np.abs(whole.astype(int) - reduced).mean() < 2


def test_photos_encoded_in_parts_each_get_their_own_vector(
    transactional_db, monkeypatch, announce_worker
):
    from engines.encoders.nets.photo_encoder import PhotoEncoder

    # isort: split
    import keras

    given = keras.Input((224, 224, 3))
    colour = PhotoEncoder(keras.Model(given, keras.layers.GlobalAveragePooling2D()(given)))
    version = save_version(
        kind="toy", file_format="toy/1", files={ENCODER_FILE: colour.to_bytes()}, fingerprint="f"
    )
    photos, waiting = [stored_photo(seed) for seed in range(5)], waiting_messages()["gpu"]
    # With the networks open here, one other worker would not be worth sending them to.
    for name in "elsewhere", "further":
        announce_worker(name, ["gpu"])
    monkeypatch.setattr("jobs.chunks.PATIENCE_SECONDS", 0.01)

    with running_as(replace(CPU, photos_per_chunk=2)):
        vectors = PhotoVectors(version).load([photo.pk for photo in photos])

    assert waiting_messages()["gpu"] == waiting + 3
    assert PhotoVector.objects.count() == 5
    expected = [pixels(open_photo(photo.sha256)).mean(axis=(0, 1)) for photo in photos]
    np.testing.assert_allclose(vectors, expected, atol=0.2)


def test_without_a_gpu_the_device_is_known_without_loading_tensorflow():
    script = (
        "import sys; from engines.encoders import devices; devices.arithmetic();"
        "print(devices.claim_device(wanted=True), 'tensorflow' in sys.modules)"
    )
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "-1"}

    assert subprocess.check_output([sys.executable, "-c", script], env=hidden) == b"CPU False\n"


def test_worker_says_so_when_tensorflow_cannot_use_the_driver(monkeypatch, caplog):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    monkeypatch.setattr(devices, "_has_driver", lambda: True)
    monkeypatch.setattr(devices, "_has_libraries", lambda: True)

    assert claim_device(wanted=True) == "CPU"
    assert "gpu extra" in caplog.text


def test_worker_of_the_cpu_queue_hides_the_gpu_from_its_processes(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")

    assert claim_device(wanted=False) == "CPU"
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "-1"
