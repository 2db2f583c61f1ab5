"""How good the model is, and what to fix first."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.result import Result, needs_threshold
from workbench.evaluation.statistics.comparison import Difference
from workbench.evaluation.study_notes import study_notes
from workbench.figures.builders.headline import baseline_condition, headline_changes, headline_metrics, yardstick
from workbench.figures.spec import FigureSpec
from workbench.model.findings import Assessment, assessment_of
from workbench.model.other_shape import other_shape_metric
from workbench.model.workspace import Workspace
from workbench.tasks.findings import heading_of
from workbench.ui.widgets.basic import column, row, rule, tool_button
from workbench.ui.widgets.finding_cards import FindingCards
from workbench.ui.widgets.headline import HeadlineTiles, MetricTile
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.notes_view import NotesView
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme
from workbench.ui.widgets.unanswered_button import UnansweredButton
from workbench.utils.text import counted, joined

_WIDTH_FOR_A_STRIP = 760
_HEADLINE_WIDTH = 330  # in a strip


class SummaryPanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.numbers, self.unanswered = HeadlineTiles(), UnansweredButton(workspace)
        self.cards, self.notes = FindingCards(workspace), NotesView(workspace)
        self.heading = Caption("section")
        self.more = tool_button("", "List all the findings and the notes", self._switch_list, "link")
        self._assessment, self._palette = Assessment(), theme.palette
        self._changes: dict[str, Difference] = {}
        self._changes_of: object = None
        self._note_count = 0
        self.notes.hide()

        self._above, self._rule = QWidget(), rule()
        self._above.setLayout(column(self.numbers, row(self.unanswered, None), margins=(6, 0, 6, 0)))
        findings = column(
            row(self.heading, margins=(6, 0, 0, 0)),
            (self.cards, 1),
            (self.notes, 1),
            row(self.more, None, margins=(3, 0, 0, 0)),
            spacing=2,
        )
        self._halves = column(self._above, self._rule, findings, margins=(6, 0, 6, 4), spacing=7)
        self._halves.setStretch(2, 1)
        self.setLayout(self._halves)
        self.cards.fitted.connect(self._name_the_rest)
        workspace.notes_wanted.connect(self._show_list)
        workspace.settled.connect(self.invalidate)
        workspace.corrections_changed.connect(self.invalidate)
        workspace.analysis.arrived.connect(self.invalidate)

    @property
    def tiles(self) -> list[MetricTile]:
        return self.numbers.tiles

    def refresh(self, result: Result) -> None:
        provisional = self.workspace.provisional
        point = provisional.operating_point if provisional else None
        metrics = headline_metrics(result, self.workspace.known_intervals(), point)
        if other := other_shape_metric(self.workspace):
            metrics[1] = other
        self.numbers.show_metrics(metrics, yardstick(result))
        for tile, metric in zip(self.tiles, metrics, strict=False):
            tile.setEnabled(provisional is None or metric.key in (point or ()))
        if result.baseline:
            self.numbers.show_changes(self._known_changes(result), result.baseline.run.model, self.theme.palette)
        else:
            self.numbers.show_intervals(metrics)
        self.numbers.condition.set_text(baseline_condition(result))
        self.unanswered.show_result(result)
        self._show_findings(result)

    def forget(self) -> None:
        self._assessment, self._changes = Assessment(), {}
        self.cards.show_cards((), self.theme.palette)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A wide and low panel has the numbers beside the findings."""
        is_strip = self.width() >= _WIDTH_FOR_A_STRIP and self.width() > 3 * self.height()
        self._halves.setDirection(QBoxLayout.Direction.LeftToRight if is_strip else QBoxLayout.Direction.TopToBottom)
        self._above.setMaximumWidth(_HEADLINE_WIDTH if is_strip else self.maximumWidth())
        self._above.setMinimumWidth(_HEADLINE_WIDTH if is_strip else 0)
        self._rule.setVisible(not is_strip)

    def _known_changes(self, result: Result) -> dict[str, Difference]:
        """During a drag of the threshold, the changes that it does not move stay."""
        workspace, study = self.workspace, self.study
        work = partial(headline_changes, study) if workspace.is_still else None
        key = study.runs, study.settings
        found = workspace.analysis.get("changes", key, work and partial(work, tested=False))
        if isinstance(found, dict):
            found = workspace.analysis.get("tested changes", key, work and partial(work, tested=True)) or found
        subject = study.runs, study.where, replace(result.settings, threshold=None), study.settings.baseline
        if found is not None:
            self._changes, self._changes_of = found if isinstance(found, dict) else {}, subject
            return self._changes
        if not self._changes or subject != self._changes_of:
            return {}
        return {key: change for key, change in self._changes.items() if not needs_threshold(result, key)}

    def _show_findings(self, result: Result) -> None:
        """The last findings stay until the next are known, but cannot be clicked."""
        study, found, palette = self.study, assessment_of(self.workspace), self.theme.palette
        if (found is not None and found is not self._assessment) or palette is not self._palette:
            self._assessment, self._palette = found or self._assessment, palette
            self.cards.show_cards(self._assessment.cards, palette)
        self.cards.setEnabled(found is not None)
        if result.run.is_labels_alone:
            self.heading.set_text("")
        elif self._assessment.cards:
            has_focus = result.classes is not None and result.classes.focus is not None
            heading = heading_of([card.finding for card in self._assessment.cards])
            self.heading.set_text(f"{heading}, over all classes" if has_focus else heading)
        else:
            self.heading.set_text("Checking…" if found is None else "The checks found nothing to fix.")
        if self.workspace.is_still:
            of_study = (
                note for note in study_notes(study) if not isinstance(note, Finding) and study.concerns_view(note)
            )
            notes = [*self._assessment.notes, *of_study, *result.notes]
            self._note_count = len(notes)
            self.notes.show_notes([*self._assessment.findings, *notes], palette)
            self.more.setVisible(not result.run.is_labels_alone)
            if result.run.is_labels_alone:
                self._show_list()
            self._name_the_rest()

    def _name_the_rest(self) -> None:
        counts = {"more finding": len(self._assessment.findings) - self.cards.shown, "note": self._note_count}
        rest = joined(*(counted(count, noun) for noun, count in counts.items() if count > 0))
        self.more.setText(rest if self.notes.isHidden() else "Show less")
        self.more.setEnabled(bool(self.more.text()))

    def _show_list(self, is_shown: bool = True) -> None:
        self.cards.setVisible(not is_shown)
        self.notes.setVisible(is_shown)
        self._name_the_rest()

    def _switch_list(self) -> None:
        self._show_list(self.notes.isHidden())
