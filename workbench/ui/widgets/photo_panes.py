"""The panes of an image: one, two models' answers, or a segmentation's photo, truth, prediction and errors."""

from itertools import zip_longest

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from workbench.figures.descriptions.photo import Photo, best_columns
from workbench.model.photos import Detail, PhotoStore
from workbench.ui.canvas.photo import PhotoCanvas

_GAP = 4


class Sharpener(QObject):
    """Fetches the part of a large image that a canvas shows, at full resolution."""

    def __init__(self, canvas: PhotoCanvas, photos: PhotoStore) -> None:
        super().__init__(canvas)
        self._canvas, self._photos = canvas, photos
        # One step moves the view several times.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._fetch)
        canvas.moved.connect(self._soon.start)

    def _fetch(self) -> None:
        self._photos.want_detail(self, self._canvas.wanted_detail, self._take)

    def _take(self, detail: Detail) -> None:
        if isValid(self._canvas):
            self._canvas.show_detail(detail)


class PhotoPanes(QWidget):
    """They stand in whichever grid shows them largest, and zoom together. The run in view has the `main` one."""

    added = Signal(object)  # a further canvas

    def __init__(self, main: PhotoCanvas, photos: PhotoStore) -> None:
        super().__init__()
        self.main, self._photos = main, photos
        self.others: list[PhotoCanvas] = []
        self._shown: list[PhotoCanvas] = [main]
        self._aspect, self._ground = 1.0, ""
        self._is_tight = False  # the panes show whole images, and so have their shape
        self.setMinimumSize(main.minimumSize())
        self._adopt(main)

    def show_photo(self, photo: Photo | None, tone: tuple[float, float], ground: str) -> None:
        panes = photo.panes if photo else []
        while len(self.others) < len(panes) - 1:
            self.others.append(canvas := PhotoCanvas())
            self._adopt(canvas)
            self.added.emit(canvas)
            self._ground = ""
        if ground != self._ground:
            self._ground = ground
            for canvas in (self.main, *self.others):
                canvas.setBackground(ground)
                canvas.link([self.main, *self.others])

        others = [pane for pane in panes if pane is not photo]
        shown = self.others[: len(others)]
        shown.insert(len(photo.before) if photo else 0, self.main)
        aspect = photo.source.size[0] / photo.source.size[1] if photo and min(photo.source.size) > 0 else 4 / 3
        if shown != self._shown or (len(shown) > 1 and aspect != self._aspect):
            self._shown, self._aspect = shown, aspect
            self._is_tight = len(shown) > 2
            self._arrange()
        # The main one comes last, since the others follow its zoom.
        for canvas, pane in (*zip_longest(self.others, others), (self.main, photo)):
            canvas.show_photo(pane, self._photos.get(pane.source) if pane else None, tone)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _adopt(self, canvas: PhotoCanvas) -> None:
        canvas.setParent(self)
        canvas.setMinimumSize(0, 0)
        Sharpener(canvas, self._photos)

    def _arrange(self) -> None:
        columns = best_columns(len(self._shown), (self.width(), self.height()), self._aspect)
        across, down = (self.width() + _GAP) // columns, (self.height() + _GAP) * columns // len(self._shown)
        if self._is_tight:
            across, down = min(across, round(down * self._aspect)), min(down, round(across / self._aspect))
        left, top = (
            (self.width() + _GAP - across * columns) // 2,
            (self.height() + _GAP - down * len(self._shown) // columns) // 2,
        )
        for canvas in (*self.others, self.main):
            canvas.setVisible(canvas in self._shown)
            if canvas in self._shown:
                row, column = divmod(self._shown.index(canvas), columns)
                canvas.setGeometry(left + column * across, top + row * down, across - _GAP, down - _GAP)
