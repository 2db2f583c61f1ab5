"""What a task says of each of its figures."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import MOST_OVERLAID, model_ink
from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.chart import Chart, Empty
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.palette import Ink
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.figures.scope import Context, Ignored, ignoring, unfollowed_words
from workbench.figures.view import View
from workbench.utils.progress import Progress
from workbench.utils.text import joined, quoted

Description = Chart | BarChart | Estimates | Heatmap | Photo | Gallery | Records | Details
Describe = Callable[[Study, View, Progress], Description | Empty]
Offer = tuple[Mapping[Any, str], object]  # the text of each value, and the value in use


@dataclass(frozen=True)
class ViewChoice:
    """A field of the view that the figure's panel lets the user choose."""

    field: str
    name: str
    offer: Callable[[Study, View], Offer]
    label: str = ""


@dataclass(frozen=True)
class FigureSpec:
    name: str  # on the command line, and of its panel
    title: str
    kind: type[Description]  # which decides the panel that shows it
    describe: Describe
    applies: Callable[[Study], object] = lambda study: True  # if not, it has no panel and no place in a report
    # A slow figure is described in the background. This gives the part of the view that it depends on.
    slow_key: Callable[[View], Hashable] | None = None
    # For a slow figure, a quicker form without intervals, which the window shows until the whole has arrived.
    preview: Describe | None = None
    choices: tuple[ViewChoice, ...] = ()
    is_exported: bool = True
    is_reported: Callable[[Study], object] = lambda study: True  # if not, a report leaves it out
    is_on_request: bool = False  # it is neither prepared on opening, nor written among all the figures
    is_asked_for: Callable[[Study], object] = lambda study: False  # the user's own work has called for it
    is_long: bool = False  # it would slow a drag, so the window waits for the drag to end
    follows_current: bool = False  # it depends on the image or the item in view
    ignores: Ignored = field(default=ignoring())  # the parts of the context that it does not follow

    def shown(self, study: Study, view: View, progress: Progress, *, is_preview: bool = False) -> Description | Empty:
        """Returns the description, with a caption that says which parts of the context it does not follow."""
        figure = (self.preview if is_preview and self.preview else self.describe)(study, view, progress)
        ignored = self.ignores(study, view)
        # A narrow panel cuts the end of a caption, so the words on which items it holds come first.
        of_items = [context for context in ignored if context in (Context.CLASS, Context.FILTER)]
        rest = [context for context in ignored if context not in of_items]
        return _remarked(figure, unfollowed_words(study, *of_items), unfollowed_words(study, *rest))

    def arranged(self, study: Study, view: View, progress: Progress) -> Description | Empty:
        """Returns it for a file, which names the class in view, and keeps the order and the columns of a table."""
        figure, layout = self.shown(study, view, progress), view.layout_of(self.name)
        name = study.result.classes.focus_class if study.result.classes else None
        if name is not None and Context.CLASS not in self.ignores(study, view):
            figure = _with_class_named(figure, quoted(name))
        return figure.arranged(layout) if isinstance(figure, Estimates | Records) else figure

    @property
    def can_be_pinned(self) -> bool:
        return self.name not in ("verdicts", "tagging", "filmstrip")

    @property
    def has_picture(self) -> bool:
        return self.kind not in (Records, Details)


def of_result(describe: Callable[[Any, View], Description | Empty]) -> Describe:
    """Adapts a figure of the run in view. A chart's marks in `Ink.RUN` get that run's colour."""

    def in_run_colour(study: Study, view: View, progress: Progress) -> Description | Empty:
        if not isinstance(figure := describe(study.result, view), Chart):
            return figure
        ink = model_ink(study, study.result)
        return replace(figure, marks=tuple(replace(m, ink=ink) if m.ink is Ink.RUN else m for m in figure.marks))

    return in_run_colour


def overlaid(describe: Callable[[Any, View, Study], Description | Empty]) -> Describe:
    """Adapts a figure of the run in view that draws the other models too. A chart says if it leaves some out."""

    def with_others(study: Study, view: View, progress: Progress) -> Description | Empty:
        figure = describe(study.result, view, study)
        if not isinstance(figure, Chart) or len(study.others) <= MOST_OVERLAID:
            return figure
        shown = f"{MOST_OVERLAID + 1} of {len(study.others) + 1} models"
        return replace(figure, caption=" · ".join(filter(None, (shown, figure.caption))))

    return with_others


def of_class(describe: Describe) -> Describe:
    """Adapts a figure of the runs' metrics, so that with a class in view it is of that class alone."""

    def of_the_class(study: Study, view: View, progress: Progress) -> Description | Empty:
        narrowed, name = study.of_class_in_view, quoted(study.settings.focus)
        if narrowed is study:
            return describe(study, view, progress)
        if narrowed is None:
            return Empty(f"There is nothing of the class {name} here. Choose another, or all classes.")
        figure = describe(narrowed, view, progress)
        if isinstance(figure, Empty):
            return replace(figure, reason=f"Class {name}: {figure.reason}")
        if isinstance(figure, Chart | Estimates):
            return replace(figure, caption=joined(f"Class {name}", figure.caption))
        return figure

    return of_the_class


def _remarked(figure: Description | Empty, before: str, after: str) -> Description | Empty:
    if not (before or after) or isinstance(figure, Empty | Details):
        return figure
    if isinstance(figure, Heatmap):
        return replace(figure, conditions=joined(before, figure.conditions, after))
    if isinstance(figure, Chart) and not figure.caption and figure.hint:
        return replace(figure, caption=joined(before, after), hint=joined(before, figure.hint, after))
    return replace(figure, caption=joined(before, figure.caption, after))


def _with_class_named(figure: Description | Empty, name: str) -> Description | Empty:
    if isinstance(figure, Empty | Details) or name in f"{figure.title} {figure.caption}":
        return figure
    return _remarked(figure, f"Class {name}", "")
