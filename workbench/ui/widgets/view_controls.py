"""The small controls in a figure's title bar, and the table of which figure has which."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from workbench.core.errors import InputError
from workbench.core.option_fields import flat_values
from workbench.evaluation.filtering.filters import number_text
from workbench.evaluation.periods import Period
from workbench.evaluation.selection import Selection
from workbench.evaluation.slicing.slices import parse_edges
from workbench.evaluation.study import Study
from workbench.figures.builders.differences import changes
from workbench.figures.builders.slices import sliced, sliced_metrics
from workbench.figures.spec import FigureSpec, Offer, ViewChoice
from workbench.figures.view import View
from workbench.metrics.registry import METRICS
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import ChoiceBox, add_command, plain_label, row, toggle_button
from workbench.ui.widgets.decision_controls import AxisToggle, CostButtons, MatchButton, TargetField, ToleranceField
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.review_prompts import ask_text
from workbench.ui.widgets.view_control import ViewControl
from workbench.utils.text import shortened


class _Choice(ViewControl):
    """Hidden where there is nothing to choose."""

    def __init__(
        self, name: str, offer: Callable[[Study, View], Offer], take: Callable[[Any], None], label: str = ""
    ) -> None:
        super().__init__()
        self._offer, self._take = offer, take
        self._entries: Mapping[Any, str] = {}
        self.box = ChoiceBox(name)
        self.setLayout(row(*([plain_label(label, "muted")] if label else []), self.box, margins=(3, 0, 0, 0)))
        self.box.activated.connect(self._choose)

    def follow(self, study: Study, view: View) -> None:
        entries, current = self._offer(study, view)
        if list(entries.items()) != list(self._entries.items()):  # dicts are equal in any order
            self._entries = entries
            self.box.clear()
            self.box.addItems([shortened(text, 32) for text in entries.values()])
        self.box.setCurrentIndex(list(entries).index(current) if current in entries else -1)
        self.setVisible(len(entries) > 1)

    def _choose(self, index: int) -> None:
        self._take(list(self._entries)[index])


class _Toggle(ViewControl):
    def __init__(self, workspace: Workspace, field: str, text: str, hint: str, needs_classes: bool = False) -> None:
        super().__init__()
        self._workspace, self._field, self._needs_classes = workspace, field, needs_classes
        self.button = toggle_button(text, hint, self._flip)
        self.setLayout(row(self.button))

    def follow(self, study: Study, view: View) -> None:
        self.button.setChecked(flat_values(view)[self._field])
        self.setVisible(not self._needs_classes or study.result.classes is not None)

    def _flip(self) -> None:
        self._workspace.adjust(**{self._field: self.button.isChecked()})


class _Changes(ViewControl):
    """What the run in view has broken and fixed. Counting is skipped during a drag."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._selections: list[Selection] = []
        hints = [f"Select what this run does {how} on than its baseline" for how in ("worse", "better")]
        self.buttons = [toggle_button("", hint, self._select) for hint in hints]
        self.setLayout(row(*self.buttons, spacing=2))

    def follow(self, study: Study, view: View) -> None:
        self.setEnabled(self._workspace.is_still)
        if self._workspace.is_still:
            found = changes(study)
            self._selections = list(found)
            self.setVisible(bool(found))
            for button, (selection, text) in zip(self.buttons, found.items(), strict=False):
                button.setText(text)
                button.setChecked(selection == view.selection)

    def _select(self) -> None:
        selection = next(
            each for each, button in zip(self._selections, self.buttons, strict=True) if button is self.sender()
        )
        self._workspace.select(None if selection == self._workspace.view.selection else selection)


class _SliceOptions(ViewControl):
    """The user's own bins, and the further metrics."""

    def __init__(self, workspace: Workspace, *, offers_metrics: bool) -> None:
        super().__init__()
        self._workspace, self._offers_metrics, self.menu = workspace, offers_metrics, QMenu(self)
        self.setLayout(row(IconButton("tune-variant", "Bin edges, the period of dates, and more metrics", self.menu)))
        self.menu.aboutToShow.connect(self._fill)

    def follow(self, study: Study, view: View) -> None:
        """The menu is filled when it opens."""

    def _fill(self) -> None:
        workspace, view, menu = self._workspace, self._workspace.view, self.menu
        menu.clear()
        if workspace.study is None:
            return
        result = (workspace.study.of_class_in_view or workspace.study).result
        edges = ", ".join(map(number_text, view.slicing.edges))
        question = "The edges, such as 18, 40, 65. Leave it empty for bins of equal count."
        add_command(
            menu, "Bin edges for numbers…", partial(ask_text, "Bin edges", question, edges, self._set_edges, self)
        )
        menu.addSeparator()
        choices = [
            (
                f"Dates by {each or 'a period that suits them'}",
                each is view.slicing.period,
                partial(workspace.adjust, period=each),
            )
            for each in (None, *Period)
        ]
        column, lead = sliced(result, view)
        for key in sliced_metrics(result, column) if self._offers_metrics else ():
            if key != lead:
                shown = tuple(
                    each
                    for each in (*view.slicing.more_metrics, key)
                    if each != key or key not in view.slicing.more_metrics
                )
                choices.append(
                    (
                        f"Also show {METRICS[key].name}",
                        key in view.slicing.more_metrics,
                        partial(workspace.adjust, more_metrics=shown),
                    )
                )
        for at, (text, is_checked, run) in enumerate(choices):
            if at == len(Period) + 1:
                menu.addSeparator()
            action = add_command(menu, text, run)
            action.setCheckable(True)
            action.setChecked(is_checked)

    def _set_edges(self, text: str) -> None:
        try:
            self._workspace.adjust(edges=parse_edges(text))
        except ValueError as error:
            self._workspace.failed.emit(InputError(f"The bin edges cannot be used: {error}."), None)


def _bins(study: Study, view: View) -> Offer:
    bins = study.result.settings.bins
    return {count: f"{count} bins" for count in sorted({5, 10, 15, 20, 30, bins})}, bins


def controls_for(figure: FigureSpec, workspace: Workspace) -> dict[str, ViewControl]:
    """Returns the controls of the figure's title bar, by name: its choices, and any that only it has."""

    def choice(each: ViewChoice) -> _Choice:
        return _Choice(each.name, each.offer, lambda value: workspace.adjust(**{each.field: value}), each.label)

    controls: dict[str, ViewControl] = {each.field: choice(each) for each in figure.choices}
    match figure.name:
        case "calibration":
            controls["bins"] = _Choice("How many bins", _bins, workspace.scoring.set_bins)
            controls["quantiles"] = _Toggle(workspace, "quantile_bins", "Quantiles", "Give each bin as many rows")
        case "slices" | "slice-grid":
            controls["options"] = _SliceOptions(workspace, offers_metrics=figure.name == "slices")
        case "cost":
            controls["costs"] = CostButtons(workspace)
        case "like-for-like":
            controls["use"] = MatchButton(workspace)
        case "risk-coverage":
            controls["target"] = TargetField(workspace)
        case "histogram":
            controls["tolerance"] = ToleranceField(workspace)
        case "compare":
            controls["changes"] = _Changes(workspace)
            controls["by class"] = _Toggle(workspace, "by_class", "By class", "Compare each class", needs_classes=True)
    if figure.name in ("residuals", "histogram", "qq"):
        controls["percent"] = AxisToggle(workspace, "residuals")
    if figure.name in ("roc", "threshold", "residuals", "predicted-actual"):
        controls["log"] = AxisToggle(workspace, "scale")
    return controls
