"""The image model's file: finding it in a folder, reading it, and downloading it. Nothing else uses a network."""

import hashlib
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from workbench.core.errors import InputError
from workbench.readers.appearance.network import SIDE, Network
from workbench.utils.atomic_write import atomic_write
from workbench.utils.progress import CancelledError, Progress
from workbench.utils.text import quoted

REPOSITORY, LICENCE, MODEL_BYTES = "facebook/dinov2-small", "Apache-2.0", 88_249_960
MODEL_FILE = "model.safetensors"
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_LARGEST_BYTES = 2**29  # dinov2-base is within it
_TIMEOUT_SECONDS = 15


def check_extra() -> None:
    """Raises `InputError` unless the optional libraries are installed."""
    if not all(map(find_spec, ("safetensors", "huggingface_hub", "threadpoolctl"))):
        raise InputError(
            'Similar images need an optional extra. Install the workbench with it: pip install ".[similar]".'
        )


def model_in(folder: Path) -> Path:
    """Returns the model's file in the folder, which may be one of Hugging Face's cache. Raises `InputError`."""
    for path in (folder / MODEL_FILE, *sorted(folder.glob(f"snapshots/*/{MODEL_FILE}"))):
        if path.is_file():
            return path
    raise InputError(f"{quoted(folder.name)} holds no {MODEL_FILE}. Choose a folder with the files of {REPOSITORY}.")


def load_network(path: Path) -> Network:
    """Raises `InputError` if the file is damaged, or holds another kind of model."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    advice = f"Choose a folder with the files of {REPOSITORY}, or download them."
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise InputError(f"{path} is past the limit of {_LARGEST_BYTES // 2**20} MiB for an image model. {advice}")
        weights = load_file(path)
        if "embeddings.register_tokens" in weights:
            raise InputError(f"{path} is a DINOv2 with registers, which cannot be used. {advice}")
        network = Network(weights)
        network.patch_tokens(np.zeros((1, SIDE, SIDE, 3), dtype=np.uint8))
    except (OSError, SafetensorError, KeyError, ValueError, TypeError):
        raise InputError(f"{path} is damaged, or is no DINOv2 model. {advice}") from None
    return network


def model_url() -> str:
    from huggingface_hub import hf_hub_url

    return hf_hub_url(REPOSITORY, MODEL_FILE, revision=_REVISION)


def download_model(folder: Path, progress: Progress) -> Path:
    """Returns the model's file, which is put in the folder only if it is whole. Raises `InputError`.

    It streams the file itself, so that it can be cancelled, and so that no token of the user's is sent.
    """
    from huggingface_hub import get_session

    path, digest, received = folder / MODEL_FILE, hashlib.sha256(), 0
    progress("Downloading the image model", 0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        request = get_session().stream("GET", model_url(), timeout=_TIMEOUT_SECONDS, follow_redirects=True)
        with atomic_write(path) as draft, draft.open("wb") as file, request as response:
            if not response.is_success:
                raise ValueError(f"the server answered with the status {response.status_code}")
            for piece in response.iter_bytes(2**16):
                if (received := received + len(piece)) > MODEL_BYTES:
                    break
                progress("Downloading the image model", received / MODEL_BYTES)
                digest.update(piece)
                file.write(piece)
            if digest.hexdigest() != _SHA256:
                raise ValueError("what arrived is not the model's file")
    except CancelledError:
        raise
    except Exception as error:  # the library's releases use different HTTP clients, whose errors share no base
        reason = str(error).rstrip(".") or type(error).__name__
        raise InputError(
            f"The image model could not be downloaded: {reason}. Try again, or choose a folder that holds it."
        ) from None
    return path
