"""Finding and decoding the images behind the boxes."""

import base64
import io
import math
import os
import re
import threading
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path, PureWindowsPath

import msgspec
import numpy as np
from PIL import ExifTags, Image, ImageOps

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.geometry import Box
from workbench.core.images import PhotoSource
from workbench.core.options import Role
from workbench.core.runs import ImageRun, Run, TableRun
from workbench.readers.files import reading
from workbench.utils.arrays import Pixels

# The last three cannot be decoded, but a data set that has them still needs their names.
PHOTO_SUFFIXES = (
    *(".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".avif", ".jp2", ".mpo", ".jfif"),
    *(".ppm", ".pgm", ".heic", ".heif", ".dng"),
)
# Pillow would hand other formats, such as EPS, to an outside program.
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "PPM", "JPEG2000", "AVIF")
# For each sideways orientation, what turns the upright image back into the stored one.
_TURNS_BACK = {
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
_LARGE = 16_000_000  # pixels
# Eight workers that each decode a large image at once would take gigabytes.
_LARGE_DECODES = threading.BoundedSemaphore(2)
_NAMES_TRIED = 8
_FOLDERS_TRIED = 50
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")

# Our own limit stands in for Pillow's lower one.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def without_upload_prefix(name: str) -> str:
    """Label Studio puts eight hexadecimal digits before the name of an upload."""
    return _UPLOAD_PREFIX.sub("", name)


def photos_of(run: Run) -> tuple[Path | None, Sequence[str]]:
    """Returns the folder of the run's images, or None if it is unknown, and their names. A run may have none."""
    if isinstance(run, ImageRun):
        return run.dataset.images.folder, run.dataset.images.names
    if isinstance(run, TableRun) and (column := run.column_of(Role.IMAGE)) is not None:
        return run.dataset.image_folder, run.dataset.source.feature(column).labels or ()
    return None, ()


def photo_path(folder: Path | None, name: str) -> Path | None:
    """Returns the image in the folder, by the longest tail of its path that is found there, or None.

    Annotations often hold paths of another machine, or no suffix.
    """
    if folder is None:
        return None
    try:
        return next((path for path in _possible_paths(folder, PureWindowsPath(name)) if path.is_file()), None)
    except (OSError, ValueError):
        return None


def _possible_paths(folder: Path, written: PureWindowsPath) -> Iterator[Path]:
    folders = [part for part in written.parts[:-1] if part not in ("..", written.anchor)]
    names = dict.fromkeys((written.name, without_upload_prefix(written.name)))
    # macOS stores accents and Korean syllables in parts.
    names |= dict.fromkeys(unicodedata.normalize(form, name) for name in list(names) for form in ("NFC", "NFD"))
    for start in range(len(folders) + 1):
        home = folder.joinpath(*folders[start:])
        if start == len(folders) or home.is_dir():
            yield from (home / name for name in names)
            for stem in dict.fromkeys((*names, written.stem)):
                yield from (home / (stem + cased) for suffix in PHOTO_SUFFIXES for cased in (suffix, suffix.upper()))


def swap_folder(path: Path, old: str, new: str) -> Path | None:
    """The path with its last folder of the old name renamed: YOLO pairs images/val with labels/val."""
    for folder in (path, *path.parents):
        if folder.name.lower() == old:
            twins = [folder.with_name(cased) for cased in (new, new.title(), new.upper())]
            return next((twin for twin in twins if twin.is_dir()), twins[0]) / path.relative_to(folder)
    return None


def photos_within(folder: Path, names: Sequence[str]) -> Path | None:
    """Returns the folder, or else one just inside it, that holds any of a sample of the named images, or None."""
    choices = [folder, *subfolders_of(folder), *subfolders_of(folder / "images")]
    return next((choice for choice in choices if holds_any(choice, names)), None)


def holds_any(folder: Path, names: Sequence[str]) -> bool:
    return any(photo_path(folder, name) for name in names[:: max(len(names) // _NAMES_TRIED, 1)])


def subfolders_of(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if "." not in entry.name[1:] and entry.is_dir())
        return [folder / name for name in names[:_FOLDERS_TRIED]]
    except OSError:
        return []


def load_photo(source: PhotoSource, longest_side: int) -> tuple[Pixels, tuple[int, int]]:
    """Returns RGB bytes of shape (height, width, 3), at most `longest_side` across, and the full width and height."""
    photo, size = decode_photo(source, longest_side)
    photo.thumbnail((longest_side, longest_side))
    return np.asarray(photo.convert("RGB")), size


def decode_photo(source: PhotoSource, longest_side: float = math.inf) -> tuple[Image.Image, tuple[int, int]]:
    """Returns the image in RGB or grey, no smaller than `longest_side` asks for, and its full width and height.

    The image is turned upright unless only its stored orientation fits the annotated size. An image that is
    missing, damaged or too large raises `InputError`.
    """
    with opened_image(*_find(source)) as photo:
        photo.seek(source.labels[0].page if source.labels else 0)
        if photo.width * photo.height > limits.PHOTO_PIXELS:
            raise Image.DecompressionBombError
        turn_back = _TURNS_BACK.get(_orientation(photo))
        upright = _upright_size(photo)
        as_stored = turn_back is not None and upright[::-1] == source.size != upright
        scale = min(longest_side / max(photo.size), 1)
        photo.draft("RGB", (max(int(photo.width * scale), 1), max(int(photo.height * scale), 1)))
        with _LARGE_DECODES if photo.width * photo.height > _LARGE else nullcontext():
            ImageOps.exif_transpose(photo, in_place=True)
            shown = _eight_bits(photo.transpose(turn_back) if as_stored and turn_back is not None else photo)
        return shown, upright[::-1] if as_stored else upright


def cut_out(photo: Image.Image, part: Box, size: tuple[int, int]) -> Image.Image:
    """Returns that part, which is given in shares of the photo's width and height, as RGB of that size."""
    x, y, width, height = part
    left, top, right, bottom = (np.clip([x, y, x + width, y + height], 0, 1) * np.tile(photo.size, 2)).tolist()
    return photo.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom), reducing_gap=3).convert("RGB")


def upright_size(source: PhotoSource) -> tuple[int, int] | None:
    """The width and height from the image's header; None if it is missing or damaged."""
    try:
        with opened_image(*_find(source)) as photo:
            # To look for EXIF behind a PNG's pixels, Pillow would decode them all.
            return photo.size if photo.format == "PNG" and "exif" not in photo.info else _upright_size(photo)
    except InputError:
        return None


def _find(source: PhotoSource) -> tuple[Path | io.BytesIO, str]:
    """The image's bytes, and what to call it in a message."""
    folder, holder = source.folder, source.embedded_in
    if path := photo_path(folder, source.name):
        return path, path.name
    if holder is None:
        raise InputError(f'"{source.name}" is not in "{folder.name}".' if folder else "The images were not found.")
    with reading(holder):
        content = holder.read_bytes()
    # Only ASCII is wanted, so the file's encoding need not be known; without its zeros, UTF-16 is ASCII too.
    if not (found := re.search(rb'"imageData"\s*:\s*"([^"]*)"', content.replace(b"\0", b""))):
        raise InputError(f"{holder.name} no longer holds an image.")
    try:
        return io.BytesIO(base64.b64decode(msgspec.json.decode(b'"%s"' % found[1]))), f"The image in {holder.name}"
    except (ValueError, msgspec.DecodeError):
        raise InputError(f"The image in {holder.name} is damaged.") from None


@contextmanager
def opened_image(file: Path | io.BytesIO, title: str) -> Iterator[Image.Image]:
    """Yields the image, not yet decoded. Inside the block, damage raises an `InputError` that begins with the title."""
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory, and then garbles a sideways one.
        with (
            file.open("rb") if isinstance(file, Path) else file as stream,
            Image.open(stream, formats=_FORMATS) as photo,
        ):
            yield photo
    except Image.DecompressionBombError:
        raise InputError(f"{title} is past the limit of {limits.PHOTO_PIXELS // 10**6} megapixels.") from None
    except (OSError, ValueError, SyntaxError, KeyError, RuntimeError, EOFError):
        raise InputError(f"{title} is damaged, or is not an image.") from None


def _orientation(photo: Image.Image) -> int:
    orientation = photo.getexif().get(ExifTags.Base.Orientation)
    return orientation if isinstance(orientation, int) else 1


def _upright_size(photo: Image.Image) -> tuple[int, int]:
    """Of an image that is not yet decoded. Pillow gives a TIFF's size upright, and that of any other as stored."""
    is_sideways = photo.format != "TIFF" and _orientation(photo) in _TURNS_BACK
    return (photo.height, photo.width) if is_sideways else photo.size


def _eight_bits(photo: Image.Image) -> Image.Image:
    """Deep greyscale is stretched over its own range; Pillow's conversion would clip it to white."""
    if not photo.mode.startswith(("I", "F")):
        return photo if photo.mode in ("RGB", "L") else photo.convert("RGB")
    values = np.nan_to_num(np.asarray(photo, dtype=np.float32))
    values -= values.min()
    values *= 255 / (values.max() or 1)
    return Image.fromarray(values.astype(np.uint8))


def image_stem(name: str) -> str:
    """Only an image's suffix is dropped, as stems may have dots of their own."""
    return name.rpartition(".")[0] if name.lower().endswith(PHOTO_SUFFIXES) else name
