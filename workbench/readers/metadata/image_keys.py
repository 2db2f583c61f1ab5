"""Which column of the metadata names the images: by their file names, or by the truth's ids."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role
from workbench.core.runs import ImageRun
from workbench.readers.detection.box_file import Id, match_ids, whole_number
from workbench.readers.detection.formats.box_columns import header_key
from workbench.readers.detection.image_names import match_names
from workbench.readers.metadata.matches import Match
from workbench.readers.photos import PHOTO_SUFFIXES
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.ids import is_index, may_be_id
from workbench.readers.tables.cells.table import Table
from workbench.utils.text import listed, quoted

# The likeliest first, as `header_key` spells them.
IMAGE_HEADERS = (
    *("filename", "imagename", "imagefilename", "imagefile", "imagepath", "imgname", "imgpath", "filepath", "file"),
    *("image", "img", "photo", "path", "stem", "imageid", "imgid", "id", "name", "frame"),
)
_COLUMNS_TRIED = 20


def match_images(run: ImageRun, metadata: Table, options: ImportOptions) -> Match:
    """Returns the match by the column that joins the most of the run's images. Row numbers are never a key."""
    matches = []
    for column in _candidates(run, metadata, options):
        matches.append(_by_column(run, column))
        if matches[-1].count == len(run.dataset.images):
            break
    failure = (
        f'no column names the images. Add one called "file_name" or "image_id"; it has {listed(metadata.headers, 12)}.'
    )
    nothing = Match.without_key(len(run.dataset.images), metadata, failure)
    return max(matches, key=lambda match: match.count, default=nothing)


def _candidates(run: ImageRun, metadata: Table, options: ImportOptions) -> list[Column]:
    said = {name.casefold() for role in (Role.IMAGE, Role.ID) for name in options.names_of(role)}
    if stated := [column for column in metadata.columns if column.name.casefold() in said]:
        return stated
    named = [column for header in IMAGE_HEADERS for column in metadata.columns if header_key(column.name) == header]
    texts = [each for each in metadata.columns[:_COLUMNS_TRIED] if each.sample and not each.is_numeric]
    columns = list(dict.fromkeys((*named, *(each for each in texts if may_be_id(each) or is_index(each)))))
    # Ids start afresh in each export, so beside file names that do not join they would join the wrong images.
    files = [each for each in columns if each.sample and each.sample[0].lower().endswith(PHOTO_SUFFIXES)]
    has_names = any(name != str(key) for name, key in zip(run.dataset.images.names, run.image_ids, strict=True))
    return files if files and has_names else columns


def _by_column(run: ImageRun, column: Column) -> Match:
    distinct, codes = distinct_texts(column)
    texts, images = distinct.to_pylist(), run.dataset.images
    failure = (
        f"its {quoted(column.name or 'index')} has {listed(filter(None, texts), 3)}, and the images are "
        f"{listed(images.names, 3)}. Check that the files belong together."
    )

    def matched(positions: list[int]) -> Match:
        # A text that joins no image still has a key of its own, so that its repeats are found.
        keys = np.where(np.array(positions) >= 0, positions, len(images) + np.arange(len(texts)))
        keys[[not text for text in texts]] = -1
        return Match.of_keys([column], np.arange(len(images)), keys[codes], failure)

    ids = list(_as_ids(texts))
    by_id = matched(match_ids(ids, run.image_ids))
    by_name = matched(match_names(list(map(str, ids)), images.names, f"{column.origin.path.name} and the truth"))
    ways = {"id": by_id, "name": by_name}
    order = ("id", "name") if header_key(column.name).endswith("id") else ("name", "id")
    way = max(order, key=lambda each: ways[each].count)
    if 2 * min(by_id.count, by_name.count) <= ways[way].count or np.array_equal(by_id.rows, by_name.rows):
        return ways[way]
    message = (
        f"{quoted(column.name)} of {column.origin.path.name} fits both the truth's ids and its file names, and is "
        f"joined by {way}. To be sure of the join, give it the file names with their suffixes."
    )
    return replace(ways[way], notes=(Note("metadata-key", message),))


def _as_ids(texts: list[str]) -> Iterator[Id]:
    """One gap in a column is enough for pandas to write 7 as 7.0."""
    for text in texts:
        number = None if text.isdigit() else whole_number(text)
        yield text if number is None else number
