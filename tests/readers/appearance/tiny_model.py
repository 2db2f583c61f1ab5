"""A model of DINOv2's form with random weights, which is enough to tell colours apart."""

import numpy as np
from safetensors.numpy import save_file

WIDTH = 64


def write_tiny_model(folder):
    random = np.random.default_rng(0)
    shapes = {"embeddings.cls_token": (1, 1, WIDTH), "embeddings.position_embeddings": (1, 1 + 12 * 12, WIDTH)}
    layers = {"embeddings.patch_embeddings.projection": (WIDTH, 3, 14, 14), "layernorm": (WIDTH,)}
    block = {f"attention.attention.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
    block |= {"attention.output.dense": (WIDTH, WIDTH), "mlp.fc1": (96, WIDTH), "mlp.fc2": (WIDTH, 96)}
    block |= {"norm1": (WIDTH,), "norm2": (WIDTH,)}
    for name, shape in (layers | {f"encoder.layer.0.{name}": shape for name, shape in block.items()}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    shapes |= {f"encoder.layer.0.layer_scale{number}.lambda1": (WIDTH,) for number in (1, 2)}
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    return folder / "model.safetensors"
