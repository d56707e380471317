"""A tiny sentence encoder, saved as the hub's are."""

import json

import numpy as np
from safetensors.numpy import save_file

SIZE, INNER = 16, 32
SPECIAL = ("[UNK]", "[CLS]", "[SEP]")


def save_tiny_encoder(folder, synonyms, layers=0):
    """The words of each list of `synonyms` mean the same. It knows no others."""
    rng = np.random.default_rng(0)
    words = [*SPECIAL, *(word for alike in synonyms for word in alike)]
    meanings = [np.zeros(SIZE)] * len(SPECIAL)
    for alike in synonyms:
        meanings += [rng.standard_normal(SIZE)] * len(alike)
    weights = {
        "embeddings.word_embeddings.weight": np.array(meanings),
        "embeddings.position_embeddings.weight": rng.standard_normal((32, SIZE)) * 0.1 * layers,
        "embeddings.token_type_embeddings.weight": rng.standard_normal((2, SIZE)) * 0.1 * layers,
    }
    norms, dense = ["embeddings"], {"pooler.dense": (SIZE, SIZE)}
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            dense[f"{layer}.attention.{part}"] = SIZE, SIZE
        dense |= {
            f"{layer}.intermediate.dense": (INNER, SIZE),
            f"{layer}.output.dense": (SIZE, INNER),
        }
    for name, shape in dense.items():
        weights[f"{name}.weight"] = rng.standard_normal(shape) * 0.3
        weights[f"{name}.bias"] = rng.standard_normal(shape[0]) * 0.1
    for name in norms:
        weights[f"{name}.LayerNorm.weight"] = 1 + rng.standard_normal(SIZE) * 0.1
        weights[f"{name}.LayerNorm.bias"] = rng.standard_normal(SIZE) * 0.1 * layers
    folder.mkdir()
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    config = {"model_type": "bert", "vocab_size": len(words), "hidden_size": SIZE}
    config |= {"num_hidden_layers": layers, "num_attention_heads": 2, "intermediate_size": INNER}
    config |= {"layer_norm_eps": 1e-12, "max_position_embeddings": 32, "type_vocab_size": 2}
    (folder / "config.json").write_text(json.dumps(config))
    model = {"type": "WordPiece", "vocab": {word: at for at, word in enumerate(words)}}
    model |= {
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 99,
    }
    tokenizer = {"version": "1.0", "model": model, "added_tokens": []}
    tokenizer["pre_tokenizer"] = {"type": "Whitespace"}
    tokenizer["post_processor"] = {
        "type": "BertProcessing",
        "cls": ["[CLS]", 1],
        "sep": ["[SEP]", 2],
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
