"""The small pictures of the pins, drawn one by one in the background."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.evaluation.study import Study
from workbench.export.files import picture_of
from workbench.export.style import Background, Element, LegendPlace, Style
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.records import Records
from workbench.model.analysis import QuietLane, error_words
from workbench.model.store import StateStore
from workbench.utils.progress import Progress
from workbench.workspace.pin import Pin
from workbench.workspace.pins import pinned_figure
from workbench.workspace.state import WorkspaceState

_LANE = QuietLane("pins")
_STYLE = Style(
    "3.2x1.9",
    dpi=140,
    hidden=frozenset([Element.TITLE, Element.SUBTITLE]),
    legend=LegendPlace.NONE,
)
Look = bytes | str  # a PNG, or the words that stand in for one


class PinPictures(QObject):
    arrived = Signal()

    def __init__(self, store: StateStore) -> None:
        super().__init__(store)
        self._store, self._known = store, dict[object, Look]()
        store.loaded.connect(self._forget)

    def get(self, pin: Pin, *, is_dark: bool) -> Look | None:
        """Returns the pin's picture. If it is not there yet, it is drawn, and `arrived` follows."""
        store, key = self._store, (replace(pin, caption=""), is_dark)
        if key not in self._known and store.study and _LANE not in store.jobs.lanes:
            work = partial(_look, pin, store.state, store.study, is_dark)
            store.jobs.start(_LANE, work, partial(self._keep, key), partial(self._keep_error, key))
        return self._known.get(key)

    def _keep(self, key: object, look: Look) -> None:
        self._known[key] = look
        self.arrived.emit()

    def _keep_error(self, key: object, error: Exception) -> None:
        self._keep(key, error_words(error))

    def _forget(self) -> None:
        self._store.jobs.cancel(_LANE)
        self._known.clear()
        self.arrived.emit()


def _look(pin: Pin, state: WorkspaceState, study: Study, is_dark: bool, progress: Progress) -> Look:
    figure = pinned_figure(pin, state, study, progress).figure
    if isinstance(figure, Empty):
        return figure.reason
    if isinstance(figure, Records):
        return " · ".join(filter(None, (figure.title, figure.caption)))
    if isinstance(figure, Details):
        if figure.photo is None:
            return "\n".join(filter(None, (figure.summary, figure.text[:300] or figure.reason)))
        figure = figure.photo
    style = replace(_STYLE, zoom=pin.zoom, background=Background.DARK if is_dark else Background.LIGHT)
    return picture_of(figure, "png", style, "")[0]
