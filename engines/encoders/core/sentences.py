"""A pretrained sentence encoder of the BERT family: texts in, their meanings out.

It runs on the weights as they lie in their file. Keras would take 15 seconds and 3 GB to load the
same model, most of it a table of words of which a batch of titles reads few.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from scipy.special import softmax
from tokenizers import Tokenizer

from common.arrays import Floats, Ints
from engines.encoders.core.arithmetic import Arithmetic

MOST_TOKENS = 16
_WORDS = "embeddings.word_embeddings.weight"


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_text("utf-8"))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._file = safe_open(folder / "model.safetensors", "numpy")
        names = set(self._file.keys()) - {_WORDS}
        self._weights = {name: self._file.get_tensor(name) for name in names}

    def encode(self, texts: Sequence[str], arithmetic: Arithmetic, at_once: int) -> Floats:
        """A row for each text: the mean of its first tokens' outputs."""
        tokens = [list(self._tokenizer.encode(text).ids) for text in texts]
        tokens = [[*ids[:-1][: MOST_TOKENS - 1], ids[-1]] for ids in tokens]
        lengths = np.array([*map(len, tokens)], int)
        meanings = np.zeros((len(texts), self._config["hidden_size"]), np.float32)
        # Texts of one length need no padding and no mask.
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, -(-len(alike) // max(1, at_once // length))):
                ids = np.array([tokens[row] for row in rows])
                meanings[rows] = self._outputs(ids, arithmetic).mean(axis=1)
        return meanings

    def _outputs(self, ids: Ints, arithmetic: Arithmetic) -> Floats:
        def dense(rows: Floats, name: str) -> Floats:
            product = arithmetic.multiply(rows, self._weights[f"{name}.weight"].T)
            product += self._weights[f"{name}.bias"]
            return product

        (texts, length), heads = ids.shape, self._config["num_attention_heads"]
        rows = self._embedded(ids)
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            query, key, value = (
                dense(rows, f"{layer}.attention.self.{part}")
                .reshape(texts, length, heads, -1)
                .swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            attention = softmax(query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5, axis=-1)
            attended = (attention @ value).swapaxes(1, 2).reshape(rows.shape)
            rows += dense(attended, f"{layer}.attention.output.dense")
            rows = self._normalised(rows, f"{layer}.attention.output")
            rows += dense(
                _gelu(dense(rows, f"{layer}.intermediate.dense")), f"{layer}.output.dense"
            )
            rows = self._normalised(rows, f"{layer}.output")
        return rows.reshape(texts, length, -1)

    def _embedded(self, ids: Ints) -> Floats:
        table = self._file.get_slice(_WORDS)
        rows = np.array([[table[at : at + 1][0] for at in text] for text in ids.tolist()])
        rows += self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        rows += self._weights["embeddings.token_type_embeddings.weight"][0]
        return self._normalised(rows.reshape(ids.size, -1), "embeddings")

    def _normalised(self, rows: Floats, name: str) -> Floats:
        rows -= rows.mean(axis=1, keepdims=True)
        variances = np.einsum("ij,ij->i", rows, rows) / rows.shape[1]
        rows *= (variances[:, None] + self._config["layer_norm_eps"]) ** -0.5
        rows *= self._weights[f"{name}.LayerNorm.weight"]
        rows += self._weights[f"{name}.LayerNorm.bias"]
        return rows


def _gelu(rows: Floats) -> Floats:
    """By its usual approximation, which is ten times faster than the error function."""
    gate = rows * rows
    gate *= 0.0356774
    gate += 0.7978846
    gate *= rows
    np.tanh(gate, out=gate)
    gate += 1
    gate *= 0.5
    rows *= gate
    return rows
