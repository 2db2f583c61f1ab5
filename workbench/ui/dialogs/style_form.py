"""The controls of an exported figure's style."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QLineEdit, QTabWidget, QWidget

from workbench.export.size import Size
from workbench.export.style import DPI_RANGE, FONT_RANGE, Background, Element, LegendPlace, Style
from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.chart import Chart, Line
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.spec import Description
from workbench.ui.widgets.basic import amount_box, check_box, plain_label, tooltip, value_box
from workbench.ui.widgets.size_field import SizeField
from workbench.utils.text import shortened

_MOST_MODELS = 8
_ELEMENTS = {each: each.capitalize() for each in Element} | {Element.THRESHOLD: "Threshold marker"}


class StyleForm(QTabWidget):
    changed = Signal()

    def __init__(self, style: Style, models: Sequence[str]) -> None:
        super().__init__()
        self.setAccessibleName("Style")
        self.sizes = SizeField(style.size)
        self.dpi = amount_box("Dots per inch", style.dpi, *DPI_RANGE, decimals=0)
        self.dpi.setSingleStep(50)
        self.points = amount_box("Font size, in points", style.font_points or style.frame.font_points, *FONT_RANGE, 1)
        self.backgrounds = value_box({each: each.capitalize() for each in Background}, style.background)
        self.legend = value_box({each: each.replace("-", " ").capitalize() for each in LegendPlace}, style.legend)
        self.greyscale = check_box("For greyscale printing", style.is_greyscale)
        self.plain = check_box("Plain: only axes, data and legend", style.is_plain)
        self.plain.setToolTip(tooltip("A filter, and any change to the truth, is still stated."))
        self.elements = {each: check_box(words, style.shows(each)) for each, words in _ELEMENTS.items()}
        self.elements[Element.TITLE].setChecked(style.shows(Element.TITLE) and style.title != "")
        self.caption = check_box("State the files and the settings", style.has_provenance)
        self.intervals = check_box("Give intervals in the legend", style.has_intervals)
        self.title, self.subtitle, self.x_label, self.y_label = (QLineEdit() for _ in range(4))
        given = dict(style.model_names)
        self.names = {model: QLineEdit(given.get(model, ""), placeholderText=model) for model in models[:_MOST_MODELS]}
        self._lay_out()

        self.sizes.changed.connect(self._suit_the_size)
        self.plain.clicked.connect(self._set_all_elements)
        for box in self.elements.values():
            box.toggled.connect(self._follow_elements)
        for signal in (
            self.sizes.changed,
            *(box.currentIndexChanged for box in (self.backgrounds, self.legend)),
            *(box.valueChanged for box in (self.dpi, self.points)),
            *(box.toggled for box in (self.greyscale, self.caption, self.intervals, *self.elements.values())),
            *(field.textChanged for field in (*self._texts, *self.names.values())),
        ):
            signal.connect(self.changed)
        self._follow_elements()

    @property
    def chosen(self) -> Style:
        hidden = frozenset(each for each, box in self.elements.items() if not box.isChecked())
        title, subtitle, x_label, y_label = (field.text() if field.isEnabled() else "" for field in self._texts)
        return Style(
            size=self.sizes.text,
            dpi=round(self.dpi.value()),
            font_points=self.points.value(),
            background=Background(self.backgrounds.currentData()),
            is_greyscale=self.greyscale.isChecked(),
            is_plain=len(hidden) == len(Element),
            hidden=hidden,
            has_provenance=self.caption.isChecked() and Element.FOOTER not in hidden,
            has_intervals=self.intervals.isChecked(),
            title=title or None,
            subtitle=subtitle or None,
            x_label=x_label or None,
            y_label=y_label or None,
            legend=LegendPlace(self.legend.currentData()),
            model_names=tuple((model, field.text()) for model, field in self.names.items() if field.text().strip()),
        )

    def clear_texts(self) -> None:
        for field in self._texts:
            field.clear()

    def follow(self, figure: Description) -> None:
        """Shows the figure's own texts where none has been typed, and enables what applies to it."""
        across, up = _axis_labels(figure)
        texts = (figure.title, getattr(figure, "caption", ""), across, up)
        for field, text in zip(self._texts, texts, strict=True):
            field.setPlaceholderText(text or "")
        self.x_label.setEnabled(across is not None)
        self.y_label.setEnabled(up is not None)
        self.elements[Element.THRESHOLD].setEnabled(isinstance(figure, Chart) and figure.threshold is not None)
        self.elements[Element.SHADING].setEnabled(isinstance(figure, Chart))
        marks = figure.marks if isinstance(figure, Chart) else ()
        self.intervals.setVisible(any(isinstance(mark, Line) and mark.interval for mark in marks))
        self.legend.setEnabled(not isinstance(figure, Heatmap))

    @property
    def _texts(self) -> tuple[QLineEdit, ...]:
        return self.title, self.subtitle, self.x_label, self.y_label

    def _lay_out(self) -> None:
        elements = QGridLayout()
        elements.setContentsMargins(18, 0, 0, 0)
        for index, box in enumerate(self.elements.values()):
            elements.addWidget(box, index % 3, index // 3)
        look = self._page(
            "&Look",
            {
                "Si&ze": self.sizes,
                "&DPI": self.dpi,
                "Fo&nt size": self.points,
                "&Background": self.backgrounds,
                "Le&gend": self.legend,
            },
        )
        for part in (self.greyscale, self.plain, elements, self.caption, self.intervals):
            look.addRow(part)
        labels = ("Title", "Subtitle", "X label", "Y label")
        text = self._page("&Text", dict(zip(labels, self._texts, strict=True)))
        text.addRow(plain_label("The models' names in the figure", "muted"))
        for model, field in self.names.items():
            field.setAccessibleName(f"Name of {model}")
            text.addRow(plain_label(shortened(model, 14)), field)

    def _page(self, title: str, fields: Mapping[str, QWidget]) -> QFormLayout:
        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(0, 10, 0, 0)
        for label, field in fields.items():
            field.setAccessibleName(label.replace("&", ""))
            form.addRow(label, field)
        self.addTab(page, title)
        return form

    def _suit_the_size(self) -> None:
        self.points.setValue(Size.parse(self.sizes.text).font_points)

    def _set_all_elements(self, is_plain: bool) -> None:
        for box in self.elements.values():
            box.setChecked(not is_plain)

    def _follow_elements(self) -> None:
        self.plain.setChecked(not any(map(QCheckBox.isChecked, self.elements.values())))
        self.title.setEnabled(self.elements[Element.TITLE].isChecked())
        self.subtitle.setEnabled(self.elements[Element.SUBTITLE].isChecked())
        self.caption.setEnabled(self.elements[Element.FOOTER].isChecked())


def _axis_labels(figure: Description) -> tuple[str | None, str | None]:
    """None stands for an axis that the figure lacks."""
    match figure:
        case Chart():
            return figure.x.label, figure.y.label
        case Heatmap():
            return figure.column_axis, figure.row_axis
        case BarChart():
            return figure.groups[0].title, ""
        case Estimates():
            return figure.axis, None
    return None, None
