"""A report's examples: the worst rows with their text, and errors on images that are easy to see."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.options import Role
from workbench.core.source_table import is_id_name
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.listing import Listing, TableLayout
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Changed
from workbench.evaluation.study import Study
from workbench.evaluation.truth_words import truth_name
from workbench.export.figures import describe_figure
from workbench.export.report.blocks import Block, Paragraph, Picture, Pictures
from workbench.export.report.layout import NARROW, arranged, wide
from workbench.export.report.numbers import short_table
from workbench.export.style import Element
from workbench.figures.builders.gallery import has_pictures
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.framing import framed
from workbench.figures.descriptions.gallery import Gallery, Tile
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.figures.descriptions.thumbnails import cut_thumbnails
from workbench.figures.view import View
from workbench.tasks.findings import examples_of
from workbench.tasks.registry import task_of
from workbench.utils.text import counted, joined

_ROWS, _IMAGES, _CROP_ROWS = 10, 4, 2
_FIRST_PAGE_CROPS = 6
_IDENTIFYING = 3  # columns
_CANDIDATES = 60
_CROWDED = 16  # boxes on an image


def example_blocks(study: Study, view: View) -> Iterator[Block]:
    """Yields nothing of the images if they cannot be read."""
    result = study.result
    gallery = describe_figure(study, "gallery", view) if result.images or has_pictures(result) else None
    if isinstance(gallery, Gallery) and len(gallery.items) and is_readable(gallery):
        if result.images:
            yield from _side_by_side(study, view)
            yield from _clear_errors(study, view, gallery)
        yield from arranged([replace(gallery, title="The worst, one by one", rows_on_a_sheet=_CROP_ROWS)])
        if result.images:
            return
    rows = describe_figure(study, "rows", view.with_layout("rows", TableLayout()))
    assert isinstance(rows, Records)
    # The user's order applies among the worst, since the first by another column may all be right.
    worst = replace(rows.listing, items=rows.listing.items[:_ROWS]).arranged(view.layout_of("rows"))
    among = counted(len(rows.listing), result.items.noun)
    yield Paragraph(joined(f"The worst {len(worst)} of {among}", worst.layout.words) + ".", is_muted=True)
    yield short_table(worst if worst.layout.hidden else _identifying_first(result, worst), _ROWS)


def _identifying_first(result: Result, listing: Listing) -> Listing:
    """Returns the listing with the columns that identify a row in front, and with the truth under its own name."""
    titles = [name for role, name in result.run.roles if role in (Role.ID, Role.GROUP)]
    titles += [result.columns.dates.name] if result.columns.dates else []
    titles += [name for name in result.columns.names if is_id_name(name)]
    truth = truth_name(result.run)
    place, *others = (
        replace(field, title=truth) if truth and field.title in ("Truth", "Actual") else field
        for field in listing.fields
    )
    leading = [field for field in others if field.title in titles][:_IDENTIFYING]
    # An id says which row it is better than its line in the file does.
    has_id = any(role is Role.ID and name == field.title for role, name in result.run.roles for field in leading)
    return replace(
        listing, fields=(*([] if has_id else [place]), *leading, *(field for field in others if field not in leading))
    )


def examples_of_findings(study: Study, view: View, findings: Sequence[Finding]) -> Iterator[Block]:
    """Yields one row of pictures, with the first examples of each finding under its number."""
    with_examples = [(number, finding) for number, finding in enumerate(findings, 1) if finding.selection]
    tiles: list[Tile] = []
    for number, finding in with_examples:
        gallery = examples_of(study, view, finding)
        for item in gallery.items[: _FIRST_PAGE_CROPS // len(with_examples)].tolist() if gallery else ():
            assert gallery
            tile = gallery.tile(item)
            tiles.append(replace(tile, subtitle=f"Finding {number}"))
    row = Gallery("Examples", "", np.arange(len(tiles)), tiles.__getitem__, dict, rows_on_a_sheet=1, is_chosen=True)
    if tiles and is_readable(row):
        yield Pictures((Picture(row, replace(wide(row), hidden=frozenset({Element.TITLE}))),))


def is_readable(gallery: Gallery) -> bool:
    return any(not cut_thumbnails([gallery.tile(item).crop], 8)[0].problem for item in gallery.items[:3].tolist())


def _clear_errors(study: Study, view: View, gallery: Gallery) -> Iterator[Pictures]:
    """Errors of different kinds, on different images that are not crowded, as far as there are such."""
    items = gallery.items[: _CANDIDATES if study.result.objects else _IMAGES].tolist()
    photos = {item: _photo(study, view, item) for item in items}
    kinds = {item: gallery.tile(item).subtitle for item in items}
    chosen: list[int] = []

    def rank(item: int) -> tuple[bool, ...]:
        is_known_image = any(photos[item].source == photos[each].source for each in chosen)
        return is_known_image, _is_hard_to_read(photos[item]), any(kinds[item] == kinds[each] for each in chosen)

    while items and len(chosen) < _IMAGES:
        chosen.append(min(items, key=rank))
        items.remove(chosen[-1])
    for start in range(0, len(chosen), 2):
        pair = [photos[item] for item in chosen[start : start + 2]]
        styles = [replace(NARROW if len(pair) > 1 else wide(each), zoom=_framed(each)) for each in pair]
        yield Pictures(tuple(map(Picture, pair, styles)))


def _side_by_side(study: Study, view: View) -> Iterator[Block]:
    """One example of what the model in view gets right and its baseline wrong, and one of the reverse."""
    result = study.result
    if result.baseline is None or not result.pairing(result.baseline):
        return
    for is_better, (ahead, behind) in ((True, (result, result.baseline)), (False, (result.baseline, result))):
        own = view.with_values(selection=Changed(is_better), side_by_side=True)
        photos = [_photo(study, own, item) for item in task_of(study).item_order(result, own)[:20].tolist()]
        if photos:
            photo = min(photos, key=_is_hard_to_read)
            title = f"{ahead.run.name} does better than {behind.run.name} on {photo.title}"
            if result.objects:
                title = f"{ahead.run.name} finds an object that {behind.run.name} misses on {photo.title}"
            yield Pictures((Picture(photo, replace(wide(photo), title=title, zoom=_framed(photo))),))


def _photo(study: Study, view: View, item: int) -> Photo:
    result = study.result
    assert result.images
    image = result.images.all.ids[result.images.of_items(np.array([item]))[0]]
    photo = describe_figure(study, "image", replace(view, image=image, item=int(result.items.ids[item])))
    assert isinstance(photo, Photo)
    return photo


def _is_hard_to_read(photo: Photo) -> bool:
    """It is crowded, or its error is so tall that a wide frame would stay mostly empty."""
    return len(photo.boxes) > _CROWDED or bool(photo.focus and photo.focus[3] > photo.source.size[0] / 1.7 > 0)


def _framed(photo: Photo) -> Rectangle | None:
    frame = photo.source.size if min(photo.source.size) > 0 else None
    return framed(photo.focus, 1.7, frame) if photo.focus and frame else None
