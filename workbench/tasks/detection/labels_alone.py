"""A truth without predictions: its objects can be counted, browsed and corrected, and nothing is scored."""

from dataclasses import replace

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.evaluation.results.class_data import ClassTable
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.part import PartOf, Sibling, kept_property
from workbench.evaluation.selection import BoxSelection, Outcome, Selection
from workbench.evaluation.study import Study
from workbench.figures.builders.gallery import with_causes
from workbench.figures.choices import Colouring, Order
from workbench.figures.descriptions.bars import Bar, BarChart, BarGroup
from workbench.figures.descriptions.box_marks import Stroke
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.gallery import Gallery, Tile
from workbench.figures.descriptions.palette import Ink
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.figures.shared import CLASSES, SUMMARY, filmstrip_of
from workbench.figures.spec import FigureSpec, of_result
from workbench.figures.view import View, ViewName
from workbench.metrics.registry import Values
from workbench.tasks.detection.classes import DetectionClasses
from workbench.tasks.detection.error_figures import SIZES
from workbench.tasks.detection.gallery import box_gallery, box_order
from workbench.tasks.detection.image_figure import annotated_photo, image_records
from workbench.tasks.detection.items import DetectionItems
from workbench.tasks.detection.objects import DetectionObjects
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.detection.spec import DETECTION, IMAGE
from workbench.tasks.labels_alone import LabelsAloneResult
from workbench.tasks.layouts import Views, across, down, overview, viewer, with_verdicts
from workbench.tasks.spec import TaskSpec
from workbench.utils.text import counted

_OBJECTS = frozenset({Outcome.LABELLED})
_TOLD_OF_AN_OBJECT = ("Image", "Class")


class _Classes(DetectionClasses):
    objects = Sibling[DetectionObjects]()

    @property
    def key(self) -> str:
        return "support"

    @kept_property
    def table(self) -> ClassTable:
        return ClassTable(self.names, {"support": self.objects.candidates.support})


class _Items(DetectionItems):
    objects = Sibling[DetectionObjects]()

    @property
    def extent(self) -> str:
        classes = counted(int(np.count_nonzero(self.objects.candidates.support)), "class")
        return f"{self._images_in_words} · {counted(int(self.objects.candidates.support.sum()), 'object')} · {classes}"

    def listing(self, selection: Selection | None) -> Listing:
        return _without_outcomes(super().listing(selection))

    def error_measures(self) -> list[ErrorMeasure]:
        return []


class LabelsResult(LabelsAloneResult, DetectionResult):
    """Its only number is how many objects there are."""

    items = PartOf(_Items)
    classes = PartOf(_Classes)

    def _metrics(self) -> Values:
        return {"support": int(self.objects.candidates.support.sum())}


def _without_outcomes(listing: Listing) -> Listing:
    return replace(listing, fields=tuple(field for field in listing.fields if field.title in _TOLD_OF_AN_OBJECT))


def _size_chart(result: LabelsResult, view: View) -> BarChart | Empty:
    if not result.run.dataset.in_pixels:
        return Empty("The images' sizes are unknown, so objects have no size in pixels. Add the images.")
    rules = [BoxSelection(_OBJECTS, result.classes.focus_class, size) for size in SIZES]
    counts = [len(result.items.boxes.selected(rule)) for rule in rules]
    bars = tuple(Bar(count, f"{count:,}", rule) for count, rule in zip(counts, rules, strict=True))
    return BarChart(
        f"Objects of {result.classes.focus_name} by size",
        "",
        rows=tuple(size.capitalize() for size in SIZES),
        meanings=tuple(SIZES.values()),
        groups=(BarGroup("Objects", bars, Ink.NEUTRAL),),
        selected=view.selection,
    )


def _photo(result: LabelsResult, view: View) -> Photo | Empty:
    photo = annotated_photo(result, view.with_values(shows_all=True))
    if isinstance(photo, Empty):
        return photo
    objects = sum(box.stroke is Stroke.TRUTH for box in photo.boxes)
    is_by_class = view.viewer.colouring is Colouring.CLASS
    key = (
        photo.key
        if is_by_class
        else tuple(entry for entry in photo.key if entry.stroke in (Stroke.TRUTH, Stroke.CROWD))
    )
    return replace(photo, caption=counted(objects, "object"), key=key, iou=None)


def _gallery(result: LabelsResult, view: View) -> Gallery:
    gallery = replace(box_gallery(result, view), key=(), iou=None)

    def tile(place: int) -> Tile:
        own = gallery.tile(place)
        is_plain = view.gallery.order is Order.WHOLE_IMAGES or own.subtitle == Outcome.LABELLED.words
        return replace(own, subtitle="") if is_plain else own

    return replace(gallery, tile=tile)


def _objects_on_the_image(result: LabelsResult, view: View) -> Records | Empty:
    records = image_records(result, view)
    return records if isinstance(records, Empty) else replace(records, listing=_without_outcomes(records.listing))


def _views(study: Study) -> Views:
    counts = down(("classes", 68), ("size", 32))
    return {
        ViewName.OVERVIEW: overview(viewer(), counts),
        ViewName.INSPECT: with_verdicts(viewer(), "boxes corrections"),
        ViewName.GALLERY: across(("gallery rows", 69), (counts, 31)),
    }


_GALLERY = FigureSpec("gallery", "Gallery", Gallery, with_causes(_gallery), is_long=True)
_SHARED = {figure.name: figure for figure in DETECTION.figures}

LABELS_ALONE = TaskSpec(
    LabelsResult,
    DetectionRun,
    figures=(
        SUMMARY,
        replace(IMAGE, describe=of_result(_photo)),
        FigureSpec("size", "Object size", BarChart, of_result(_size_chart)),
        *(_GALLERY, filmstrip_of(_GALLERY), CLASSES),
        replace(_SHARED["boxes"], describe=of_result(_objects_on_the_image)),
        *(_SHARED[name] for name in ("rows", "inspector", "corrections", "verdicts")),
    ),
    views=_views,
    item_order=box_order,
    report_figures=("size",),
)
