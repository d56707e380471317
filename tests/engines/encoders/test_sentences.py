import numpy as np

from engines.encoders.core.arithmetic import NUMPY
from engines.encoders.core.sentences import MOST_TOKENS, SentenceEncoder
from tests.support.sentences import save_tiny_encoder


def test_it_gives_what_keras_gives_for_the_same_weights_in_batches_of_any_size(tmp_path):
    import keras_hub

    folder = save_tiny_encoder(tmp_path / "encoder", [["red"], ["steel"], ["kettle"]], layers=2)
    ids = np.array([[1, 3, 4, 5, 2]])
    network = keras_hub.models.Backbone.from_preset(str(folder))
    outputs = network({"token_ids": ids, "segment_ids": ids * 0, "padding_mask": ids > 0})
    texts = ["kettle", "red steel kettle", "kettle red steel", "red " * 500, "red " * MOST_TOKENS]

    for at_once in (1, 512):
        rows = SentenceEncoder(folder).encode(texts, NUMPY, at_once)
        np.testing.assert_allclose(rows[1], np.mean(outputs["sequence_output"][0], 0), atol=2e-3)
        np.testing.assert_allclose(rows[3], rows[4], atol=1e-5)
