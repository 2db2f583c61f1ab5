"""Find similar, and group by appearance."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from workbench.core.errors import InputError
from workbench.evaluation.selection import Similar
from workbench.figures.builders.gallery import has_pictures
from workbench.figures.choices import Order
from workbench.figures.view import FrozenOrder, View, ViewName
from workbench.model.analysis import as_input_error
from workbench.model.browser import Browser
from workbench.model.image_model import ImageModel
from workbench.model.look_alikes import MOST_GROUPED, Compared, by_image, comparisons, search_order
from workbench.model.store import StateStore
from workbench.utils.progress import Progress

_SEARCHING, _GROUPING = "searching pictures", "grouping pictures"
_LOOK_ALIKES = 150


class Similarity(QObject):
    """The order improves while the work goes on, but never while items are marked."""

    compared_more = Signal()
    gallery_wanted = Signal()
    _answered = Signal(object, object)  # from a worker: what was asked, and the answer so far

    def __init__(self, store: StateStore, browser: Browser) -> None:
        super().__init__(store)
        self._store, self._browser = store, browser
        self.model = ImageModel(store)
        self._compared: Compared | None = None  # by the last search
        self._searchable = 0  # how many pictures it could have compared
        self._search: object = None  # stands for the search under way, so that an earlier one's answers are dropped
        self._grouped: FrozenOrder | None = None  # the best order so far of the grouping that was last asked for
        self._grouping: object = None
        self._before: View | None = None
        self._answered.connect(self._take, Qt.ConnectionType.QueuedConnection)
        store.opened.connect(self._forget)
        store.settled.connect(self._stop_needless_grouping)
        # Queued, since the marks are dropped halfway through choosing another item.
        browser.marks_changed.connect(self._show_latest, Qt.ConnectionType.QueuedConnection)

    @property
    def is_offered(self) -> bool:
        """Whether the run has pictures to compare."""
        result = self._store.result
        if result is not None and result.images is not None:
            return bool(result.images.all.folder or result.images.all.embedded_in)
        return result is not None and has_pictures(result)

    @property
    def has_searched(self) -> bool:
        return self._compared is not None

    @property
    def coverage_words(self) -> str:
        """Says how few of the pictures the selected look-alikes were chosen from, or is empty if from all."""
        count = len(self._compared.ids) if self._compared else 0
        is_partial = isinstance(self._store.view.selection, Similar) and 0 < count < self._searchable
        return f"{count:,} of {self._searchable:,} compared" if is_partial else ""

    @property
    def is_grouped(self) -> bool:
        result, frozen = self._store.result, self._store.view.frozen
        return bool(result and frozen and frozen.groups is not None and frozen.settings == result.settings)

    def known_look_alikes(self, count: int) -> Similar | None:
        """Returns the current item with its nearest, if an earlier search has compared it."""
        result, item = self._store.result, self._browser.item_index
        if result is None or item is None or self._compared is None:
            return None
        ids = self._compared.nearest_to(int(result.items.ids[item]), count + 1)
        return Similar(ids) if ids[1:] else None

    def find_similar(self) -> None:
        """Selects the current item and its look-alikes, right and wrong, and shows them in the gallery."""
        result, item = self._store.result, self._browser.item_index
        if result is not None and item is not None and self.is_offered:
            self.model.when_ready(partial(self._start_search, int(result.items.ids[item])))

    def leave(self) -> bool:
        """Returns from look-alikes to where the user was before, and says whether there was such a place."""
        result, view, before = self._store.result, self._store.view, self._before
        if result is None or before is None or not isinstance(view.selection, Similar):
            return False
        self._before = None
        place = {name: getattr(before, name) for name in ("selection", "image", "item", "frozen")}
        self._store.set_view(view.with_values(**place, order=before.gallery.order).named(before.name).fitted(result))
        return True

    def group(self) -> None:
        """Puts the selected items into groups of look-alikes."""
        if self.is_offered:
            self.model.when_ready(self._start_grouping)

    def ungroup(self) -> None:
        self._browser.mark(())
        self._store.set_view(replace(self._store.view, frozen=None))

    def _start_search(self, item_id: int) -> None:
        result, view, embedder = self._store.result, self._store.view, self.model.embedder
        if result is None or embedder is None or (item := result.items.index_of(item_id)) is None:
            return
        self._search = asked = object()
        self._searchable = int(np.count_nonzero(result.causes.judged != item)) + 1

        def work(progress: Progress) -> None:
            if not any(embedder.vectors(result.causes.looks(np.array([item])))):
                raise InputError(
                    "This picture cannot be read, so nothing is like it. Locate the images, and try again."
                )
            for compared in comparisons(result, search_order(result, item), embedder, progress):
                self._answered.emit(asked, compared)

        if not isinstance(view.selection, Similar):
            self._before = view
        self._browser.choose_item(item)
        shown = self._store.view.with_values(selection=Similar((item_id,)), frozen=None, order=Order.ERRORS_FIRST)
        self._store.set_view(shown.named(ViewName.GALLERY))
        self._store.jobs.start(_SEARCHING, work, self._finish, self._fail_search)
        self.gallery_wanted.emit()

    def _start_grouping(self) -> None:
        self._browser.mark(())
        self._store.set_view(self._store.view.with_values(frozen=None, order=Order.ERRORS_FIRST))
        result, items, embedder = self._store.result, self._browser.item_order, self.model.embedder
        if result is None or embedder is None or not len(items):
            return
        self._grouping = asked = object()
        self._grouped = order = FrozenOrder(result.items.ids[items], result.settings, np.full(len(items), -1))

        def work(progress: Progress) -> None:
            for compared in comparisons(result, by_image(result, items[:MOST_GROUPED]), embedder, progress):
                self._answered.emit(asked, compared.in_groups(order))

        self._store.set_view(replace(self._store.view, frozen=order))
        self._store.jobs.start(_GROUPING, work, self._finish, self._fail)

    def _take(self, asked: object, answer: Compared | FrozenOrder) -> None:
        if isinstance(answer, Compared) and asked is self._search:
            self._compared = answer
            self.compared_more.emit()
        elif isinstance(answer, FrozenOrder) and asked is self._grouping:
            self._grouped = answer
        self._show_latest()

    def _show_latest(self) -> None:
        view, grouped = self._store.view, self._grouped
        if self._browser.marked_count:
            return
        if view.frozen and grouped and self.is_grouped and view.frozen.ids is not grouped.ids:
            self._store.set_view(replace(view, frozen=replace(grouped, settings=view.frozen.settings)))
        elif isinstance(view.selection, Similar) and self._compared and view.frozen is None:
            ids = self._compared.nearest_to(view.selection.ids[0], _LOOK_ALIKES)
            if ids and ids != view.selection.ids:
                self._store.set_view(replace(view, selection=Similar(ids)))

    def _stop_needless_grouping(self) -> None:
        if self._grouping and not self.is_grouped:
            self._grouping = self._grouped = None
            self._store.jobs.cancel(_GROUPING)

    def _finish(self, nothing: None) -> None:
        """Every answer has come already."""

    def _fail_search(self, error: Exception) -> None:
        self.leave()
        self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._store.failed.emit(as_input_error(error), None)

    def _forget(self) -> None:
        self._compared = self._search = self._grouped = self._grouping = self._before = None
        for lane in (_SEARCHING, _GROUPING):
            self._store.jobs.cancel(lane)
