"""A multilingual sentence encoder (BERT, mean pooling), run with numpy alone."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from prosa.catalog.search.pieces import Pieces
from prosa.core.text import encodable

Vectors = NDArray[np.float32]

_TOKENS_PER_PASS = 128
_SIZE_BYTES = 8
_WORD_TABLE = "embeddings.word_embeddings.weight"


class Encoder:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.width: int = config["hidden_size"]
        self._heads: int = config["num_attention_heads"]
        self._layers: int = config["num_hidden_layers"]
        self._epsilon: float = config["layer_norm_eps"]
        self._pieces = Pieces(folder / "tokenizer.json")
        self._file = folder / "model.safetensors"
        # Mapped, not copied: loading takes no time, and processes share the memory.
        mapped = np.asarray(np.memmap(self._file, mode="r"))
        body = _SIZE_BYTES + int.from_bytes(mapped[:_SIZE_BYTES].tobytes(), "little")
        tensors = json.loads(mapped[_SIZE_BYTES:body].tobytes())
        self._words_start: int = body + tensors[_WORD_TABLE]["data_offsets"][0]
        self._weights: dict[str, Vectors] = {
            name: mapped[body:][slice(*tensor["data_offsets"])].view(np.float32).reshape(tensor["shape"])
            for name, tensor in tensors.items()
            if name.endswith(("weight", "bias"))
        }

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        tokenized = [self._pieces.ids(encodable(text)) for text in texts]
        vectors = [vector for group in _groups(tokenized) for vector in self._forward(group)]
        stacked = np.array(vectors, np.float32).reshape(len(texts), self.width)
        stacked /= np.linalg.norm(stacked, axis=1, keepdims=True)
        return stacked

    def _forward(self, texts: list[list[int]]) -> Vectors:
        """The texts go end to end, with no padding; the mask keeps each from attending to the others."""
        owners = np.repeat(np.arange(len(texts)), [len(ids) for ids in texts])
        mask = np.where(owners[:, None] == owners, np.float32(0), np.float32(-np.inf))
        positions = [position for ids in texts for position in range(len(ids))]
        states = self._word_vectors([token for ids in texts for token in ids])
        states += self._weights["embeddings.position_embeddings.weight"][positions]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalize(states, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._linear(self._attend(states, mask, layer), f"{layer}.attention.output.dense")
            states = self._normalize(states + attended, f"{layer}.attention.output")
            expanded = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._normalize(
                states + self._linear(expanded, f"{layer}.output.dense"), f"{layer}.output"
            )
        return np.add.reduceat(states, np.flatnonzero(np.array(positions) == 0))

    def _word_vectors(self, tokens: list[int]) -> Vectors:
        """The table is four fifths of the file. Read through the map, far more than these rows would stay."""
        size = self.width * np.dtype(np.float32).itemsize
        with self._file.open("rb") as file:
            rows = [os.pread(file.fileno(), size, self._words_start + token * size) for token in tokens]
        return np.frombuffer(bytearray().join(rows), np.float32).reshape(-1, self.width)

    def _attend(self, states: Vectors, mask: Vectors, layer: str) -> Vectors:
        query, key, value = (
            self._linear(states, f"{layer}.attention.self.{part}")
            .reshape(len(states), self._heads, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) * query.shape[-1] ** -0.5 + mask
        scores = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Vectors = scores @ value / scores.sum(axis=-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _linear(self, states: Vectors, name: str) -> Vectors:
        projected: Vectors = states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return projected

    def _normalize(self, states: Vectors, name: str) -> Vectors:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: Vectors = centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(states: Vectors) -> Vectors:
    """The tanh form, since numpy has no erf."""
    gate: Vectors = np.tanh(states * (0.7978845608 + 0.0356774081 * states * states))
    return 0.5 * states * (1 + gate)


def _groups(texts: list[list[int]]) -> Iterator[list[list[int]]]:
    group: list[list[int]] = []
    for ids in texts:
        if sum(map(len, group)) + len(ids) > _TOKENS_PER_PASS:
            yield group
            group = []
        group.append(ids)
    if group:
        yield group
