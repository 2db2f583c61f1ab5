"""One image goes by many names: with or without its folders and its suffix, in any letter case."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from workbench.core.errors import InputError
from workbench.readers.detection.box_file import Id, plain_id
from workbench.readers.photos import image_stem, without_upload_prefix
from workbench.utils.text import listed

_MOST_FOLDERS = 40
_ROBOFLOW_ENDING = re.compile(r"_(jpe?g|png|bmp|webp|tiff?)\.rf\.[0-9a-z]+$")


def base_name(name: str) -> str:
    return name.strip().replace("\\", "/").rpartition("/")[2]


def name_within(folder: Path, file: Path) -> str:
    """Returns the name of the image that a file of labels stands for: its stem, after its subfolders."""
    inside = file.parts[len(folder.parts) : -1] if file.parts[: len(folder.parts)] == folder.parts else ()
    return "/".join((*inside, file.stem))


@lru_cache(maxsize=1 << 15)
def _folded(name: str) -> str:
    return image_stem(_composed(name.strip()).replace("\\", "/").casefold())


def _tail(parts: int) -> Callable[[str], Id]:
    return lambda name: "/".join(_folded(name).split("/")[-parts:])


def _original(name: str) -> Id:
    """The name before Label Studio or Roboflow added to it."""
    return _ROBOFLOW_ENDING.sub("", str(_as_uploaded(name)))


def _as_uploaded(name: str) -> Id:
    return without_upload_prefix(base_name(_folded(name))).replace(" ", "_")


def have_hashes(names: Sequence[str]) -> bool:
    """Returns whether Roboflow has named any of the images. Its copies of one image differ only in their hash."""
    return any(".rf." in name and _ROBOFLOW_ENDING.search(_folded(name)) for name in names)


def _keys(names: Sequence[str], among: Sequence[str], drops_hashes: bool) -> Iterator[Callable[[str], Id]]:
    """From strict to loose, so the longest tail of a path comes first. A looser key joins only what is left."""
    yield from (str, _composed, _folded)
    folders = min(max((_folded(name).count("/") for name in side), default=0) for side in (names, among))
    yield from map(_tail, range(min(folders, _MOST_FOLDERS) + 1, 1, -1))
    # Ultralytics names a file of labels by its image's subfolders and stem.
    yield lambda name: _folded(name).replace("/", "_")
    yield from (base_name, _tail(1), lambda name: plain_id(base_name(_folded(name))), _as_uploaded)
    if drops_hashes or not (have_hashes(names) and have_hashes(among)):
        yield _original


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def match_names(names: Sequence[str], among: Sequence[str], place: str, *, drops_hashes: bool = False) -> list[int]:
    """Each name's position among the others, or -1. Names that could mean two images are refused."""
    positions = [-1] * len(names)
    owners: dict[int, str] = {}  # the name that each of the others has joined
    unclear: dict[int, list[str]] = {}
    for key in _keys(names, among, drops_hashes):
        if not (waiting := [index for index, position in enumerate(positions) if position < 0]):
            break
        theirs, ours = list(map(key, among)), [key(names[index]) for index in waiting]
        if set(theirs).isdisjoint(ours):
            continue
        holders, claims = defaultdict(list), defaultdict(list)
        for position, shared in enumerate(theirs):
            holders[shared].append(position)
        for index, shared in zip(waiting, ours, strict=True):
            claims[shared].append(index)
        for shared in claims.keys() & holders.keys():
            competitors = {_folded(names[index]) for index in claims[shared]}
            free = [each for each in holders[shared] if each not in owners or {_folded(owners[each])} == competitors]
            # Beside "a/1.jpg", which has joined, "1.jpg" is clear if that is its whole name.
            is_clear = len(holders[shared]) == 1 or (len(free) == 1 and _folded(among[free[0]]) == shared)
            for index in claims[shared] if free else ():
                if is_clear and len(competitors) == 1:
                    positions[index] = free[0]
                    owners[free[0]] = names[index]
                else:
                    alike = [*(names[each] for each in claims[shared][:2]), *(among[each] for each in free[:2])]
                    unclear.setdefault(index, alike)
    if alike := next((unclear[index] for index in sorted(unclear) if positions[index] < 0), []):
        raise InputError(
            f"{place}: it is unclear which of the images {listed(alike)} are the same. "
            "Give each image one name of its own, in both files."
        )
    return positions
