"""Turning the pictures of items into vectors, a few at a time."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from workbench.core.errors import InputError
from workbench.core.images import Look, PhotoSource
from workbench.readers.appearance.crops import SquareCrop, square_crops
from workbench.readers.appearance.model_files import load_network
from workbench.readers.appearance.vector_cache import VectorCache
from workbench.readers.photos import photo_path
from workbench.utils.arrays import Floats

_BATCH = 16
_RECIPE = 1  # part of every key in the cache; raise it when the crops or the pooling change


class Embedder:
    def __init__(self, model: Path, cache: VectorCache) -> None:
        """Raises `InputError` if the model cannot be used."""
        from threadpoolctl import ThreadpoolController

        self._threads = ThreadpoolController()
        self._network, self._cache, self._model = load_network(model), cache, _stamp(model)

    def vectors(self, looks: Sequence[Look]) -> Iterator[dict[int, Floats]]:
        """Yields vectors by their places among the looks: first all that are cached, and then the others in order.

        A look whose image cannot be read gets none. Neighbours in one image share its decoding.
        """
        stamps = {source: _stamp(_file_of(source)) for source in {look.source for look in looks}}
        keys = [self._key(look, stamps[look.source]) for look in looks]
        known = self._cache.get(keys)
        yield {place: known[key] for place, key in enumerate(keys) if key in known}
        crops = _crops(looks, [place for place, key in enumerate(keys) if key not in known])
        while batch := dict(islice(crops, _BATCH)):
            # A second thread gains little on so small a batch, and would take the window's core.
            with self._threads.limit(limits=1):
                tokens = self._network.patch_tokens(np.stack([crop.pixels for crop in batch.values()]))
            pooled = (crop.weights @ own for crop, own in zip(batch.values(), tokens, strict=True))
            # As they are cached, so that a second search gives the same order.
            vectors = {place: vector.astype(np.float16) for place, vector in zip(batch, pooled, strict=True)}
            self._cache.put({keys[place]: vector for place, vector in vectors.items()})
            yield vectors

    def _key(self, look: Look, stamp: object) -> bytes:
        source = look.source
        parts = _RECIPE, self._model, stamp, source.size, source.labels and source.labels[0].page, look.box
        return hashlib.blake2b(ascii(parts).encode(), digest_size=16).digest()


def _crops(looks: Sequence[Look], places: Sequence[int]) -> Iterator[tuple[int, SquareCrop]]:
    for source, group in groupby(places, key=lambda place: looks[place].source):
        own = list(group)
        with suppress(InputError):
            yield from zip(own, square_crops(source, [looks[place].box for place in own]), strict=True)


def _file_of(source: PhotoSource) -> Path | None:
    return photo_path(source.folder, source.name) or source.embedded_in


def _stamp(path: Path | None) -> object:
    """Returns what changes whenever the file does, or None if there is no such file."""
    with suppress(OSError):
        if path is not None:
            status = path.stat()
            return str(path.absolute()), status.st_size, status.st_mtime_ns
    return None
