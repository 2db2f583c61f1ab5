"""DINOv2's forward pass in NumPy, on images of `SIDE` pixels."""

import math
from collections.abc import Mapping

import numpy as np
from PIL import Image

from workbench.utils.arrays import Floats, Pixels

PATCH, GRID = 14, 6
SIDE = PATCH * GRID
_HEAD_WIDTH = 64
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)


class Network:
    """The `weights` go by the names that `transformers` gives those of a `Dinov2Model`."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = {name: values.astype(np.float32, copy=False) for name, values in weights.items()}
        self._layers = sum(name.endswith(".norm1.weight") for name in weights)
        positions = self._weights["embeddings.position_embeddings"][0]
        self._class_token = self._weights["embeddings.cls_token"][0] + positions[:1]
        self._positions = _resized_grid(positions[1:])

    def patch_tokens(self, images: Pixels) -> Floats:
        """Returns the last tokens as (images, GRID * GRID, width), from RGB bytes as (images, SIDE, SIDE, 3)."""
        count, scaled = len(images), (images.astype(np.float32) / 255 - _MEAN) / _DEVIATION
        patches = scaled.reshape(count, GRID, PATCH, GRID, PATCH, 3).transpose(0, 1, 3, 5, 2, 4)
        tokens = self._linear("embeddings.patch_embeddings.projection", patches.reshape(count, GRID * GRID, -1))
        tokens = np.concatenate([np.tile(self._class_token, (count, 1, 1)), tokens + self._positions], axis=1)
        for layer in range(self._layers):
            name = f"encoder.layer.{layer}"
            attended = self._attention(f"{name}.attention", self._norm(f"{name}.norm1", tokens))
            tokens += attended * self._weights[f"{name}.layer_scale1.lambda1"]
            hidden = _gelu(self._linear(f"{name}.mlp.fc1", self._norm(f"{name}.norm2", tokens)))
            tokens += self._linear(f"{name}.mlp.fc2", hidden) * self._weights[f"{name}.layer_scale2.lambda1"]
        return self._norm("layernorm", tokens[:, 1:])

    def _linear(self, name: str, values: Floats) -> Floats:
        weight = self._weights[f"{name}.weight"]
        # One large product is far quicker than one for each image.
        flat: Floats = values.reshape(-1, values.shape[-1]) @ weight.reshape(len(weight), -1).T
        flat += self._weights[f"{name}.bias"]
        return flat.reshape(*values.shape[:-1], -1)

    def _norm(self, name: str, values: Floats) -> Floats:
        normal: Floats = values - values.mean(axis=-1, keepdims=True)
        normal /= np.sqrt(np.square(normal).mean(axis=-1, keepdims=True) + 1e-6)
        normal *= self._weights[f"{name}.weight"]
        normal += self._weights[f"{name}.bias"]
        return normal

    def _attention(self, name: str, tokens: Floats) -> Floats:
        query, key, value = (
            self._linear(f"{name}.attention.{part}", tokens).reshape(*tokens.shape[:2], -1, _HEAD_WIDTH).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / math.sqrt(_HEAD_WIDTH)
        scores = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = scores @ value / scores.sum(axis=-1, keepdims=True)
        return self._linear(f"{name}.output.dense", mixed.swapaxes(1, 2).reshape(tokens.shape))


def _gelu(values: Floats) -> Floats:
    """The usual approximation by tanh, which NumPy works out several times faster than erf."""
    gate: Floats = np.square(values)
    gate *= 0.044715 * math.sqrt(2 / math.pi)
    gate += math.sqrt(2 / math.pi)
    gate *= values
    np.tanh(gate, out=gate)
    gate += 1
    gate *= values
    gate /= 2
    return gate


def _resized_grid(positions: Floats) -> Floats:
    """Returns the position embeddings of a square grid, resized to `GRID`.

    Pillow smooths as it shrinks. Without that, as in `transformers`, clearly fewer neighbours are of the same class.
    """
    side = math.isqrt(len(positions))
    mixing = np.asarray(Image.fromarray(np.eye(side, dtype=np.float32)).resize((side, GRID), Image.Resampling.BICUBIC))
    resized: Floats = np.kron(mixing, mixing) @ positions
    return resized
