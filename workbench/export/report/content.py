"""What a report says, and in which order: the answer, then the author's pins, then the evidence."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from workbench.core.notes import Note
from workbench.core.option_fields import check_options
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.comparison import Differences, differences
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.study import Study
from workbench.export.report.blocks import Block, Bullets, Findings, Heading, Paragraph, Quotation, Report, Section
from workbench.export.report.causes import cause_blocks
from workbench.export.report.examples import example_blocks, examples_of_findings
from workbench.export.report.layout import arranged, is_narrow
from workbench.export.report.method import circumstances, method_blocks
from workbench.export.report.numbers import class_blocks, metrics_block
from workbench.export.report.options import ReportOptions, SectionName
from workbench.export.report.pins import PinnedFigure, pin_blocks
from workbench.export.report.ranking import about, best_first
from workbench.export.report.summary import of_one_model, of_several_models
from workbench.figures.builders.differences import compared
from workbench.figures.choices import Order
from workbench.figures.descriptions.chart import Empty
from workbench.figures.spec import Description
from workbench.figures.view import View
from workbench.tasks.findings import LEADING, all_notes, checked, heading_of, what_to_fix
from workbench.tasks.registry import figures_of, task_of
from workbench.utils.progress import Progress
from workbench.utils.text import quoted

TITLES = {name: name.capitalize() for name in SectionName} | {
    SectionName.PINS: "Pinned by the author",
    SectionName.CAUSES: "Causes of errors",
    SectionName.SLICES: "Where it is weak",
    SectionName.EXAMPLES: "Where it fails worst",
    SectionName.NOTES: "Further findings and notes",
    SectionName.METHOD: "What was evaluated, and how",
}
# The figures that are not named here stand under "Figures".
_HOMES = {
    SectionName.COMPARISON: ("markers", "like-for-like", "trend"),
    SectionName.METRICS: ("splits", "corrected-metrics"),
    SectionName.CLASSES: ("confusion", "pairs", "keypoints"),
    SectionName.SLICES: ("series", "weak-slices", "slices", "shift"),
    None: ("summary", "compare", "runs", "image", "gallery", "classes"),
}
_OF_A_MODEL = (SectionName.CAUSES, SectionName.METRICS, SectionName.SLICES, SectionName.EXAMPLES)
_RUNS_ACROSS = 4
Pins = Callable[[Progress], Sequence[PinnedFigure]]


class ReportDraft:
    """The report on one study. It keeps its sections, so that another title or conclusion costs nothing."""

    def __init__(self, study: Study, view: View, pins: Pins) -> None:
        self.study, self._pins = study, pins
        # A report is of everything, whatever is selected.
        self.view = view.without_selection().with_values(
            hides_reviewed=False,
            order=Order.ERRORS_FIRST,
            side_by_side=False,
            shows_baseline=False,
            shows_all=False,
        )
        self._known: dict[object, tuple[Block, ...]] = {}
        self._evidence: dict[str, _Evidence] = {}
        self._one_at_a_time = threading.Lock()  # a preview that was cancelled may still be at work

    def report(self, options: ReportOptions, progress: Progress) -> Report:
        """Returns the summary and those of the chosen sections that have something to say. Raises `InputError`."""
        check_options(options)
        with self._one_at_a_time:
            return self._report(options, progress)

    def _report(self, options: ReportOptions, progress: Progress) -> Report:
        study = about(self.study, options.model)
        run = study.result.run.name
        evidence = self._evidence.setdefault(run, _Evidence(study, self.view))
        comment = [Quotation(options.comment.strip())] if options.comment.strip() else []
        sections = [Section("In short", (*comment, *self._kept((run, None), evidence.summary, progress)))]
        left_out = _OF_A_MODEL if study.result.run.is_labels_alone else ()
        for done, name in enumerate(name for name in options.sections if name not in left_out):
            progress(f"Working out the {name}", done / len(options.sections))
            if name is SectionName.PINS:
                blocks = self._kept(name, lambda progress: pin_blocks(self._pins(progress)), progress)
            else:
                blocks = self._kept((run, name), getattr(evidence, name), progress)
            if blocks:
                sections.append(Section(TITLES[name], blocks))
        subtitle = [run] if options.title or study.others else []
        return Report(
            options.title or default_title(study), " · ".join(subtitle + circumstances(study)), tuple(sections)
        )

    def _kept(self, key: object, make: Callable[[Progress], Iterable[Block]], progress: Progress) -> tuple[Block, ...]:
        if key not in self._known:
            self._known[key] = tuple(make(progress))
        return self._known[key]


def default_title(study: Study) -> str:
    results = study.peers(study.result)
    if len(results) > 2:
        return f"Comparison of {len(results)} models"
    names = [each.run.name for each in (study.result, study.result.baseline) if each]
    return " against ".join(names) if names[1:] else f"Evaluation of {names[0]}"


class _Evidence:
    """The sections on the model in view. It has a method for the summary, and one by the name of each section."""

    def __init__(self, study: Study, view: View) -> None:
        self._study, self._view = study, view.fitted(study.result).without_selection()
        self._of_class = study.of_class_in_view or study  # the metrics follow the class in view, as in the window
        self._leading: list[str] = []  # the figures on the first page
        self._found: list[Note] | None = None
        self._first: list[Finding] = []  # those on the first page
        self._differences: tuple[Result, Result, Differences] | None = None

    def summary(self, progress: Progress) -> Iterator[Block]:
        """It is made first, since the other sections leave out what it has shown."""
        study, result = self._study, self._study.result
        if result.run.is_labels_alone:
            yield Paragraph(f"These are labels without predictions, so nothing is scored: {result.items.extent}.")
            return
        yield from self._headline(progress)
        self._first = what_to_fix(study, self._findings(progress))[:LEADING]
        yield Heading(f"{heading_of(self._first)} in {result.run.name}{self._over_all_classes}")
        if self._first:
            yield Findings(tuple((finding.title, finding.message) for finding in self._first))
        else:
            yield Paragraph("It makes no errors, and the checks found nothing.")
        if result.images:
            yield from examples_of_findings(study, self._view, self._first)
        # A matrix is of one model, and the first page of a comparison is about both.
        names = [name for name in task_of(study).report_figures if not (result.baseline and name == "confusion")]
        leading, self._leading = list[Description](), []
        for name in names:
            if len(leading) < 2 and (figures := self._figures([name], progress)) and is_narrow(figures[0]):
                leading += figures
                self._leading.append(name)
        yield from arranged(leading)

    def _headline(self, progress: Progress) -> Iterator[Block]:
        study, result = self._of_class, self._of_class.result
        if study is not self._study:
            name = quoted(study.settings.focus)
            yield Paragraph(f'The numbers are those of the class {name}, except where it says "All classes".', True)
        if result.baseline:
            self._differences = result.baseline, result, differences(result.baseline, result, progress, tested=True)
            yield from of_several_models(self._study, *self._differences)
        else:
            yield from of_one_model(self._study, progress)

    @property
    def _over_all_classes(self) -> str:
        return "" if self._of_class is self._study else ", over all classes"

    def causes(self, progress: Progress) -> Iterator[Block]:
        return cause_blocks(self._study, self._view)

    def comparison(self, progress: Progress) -> Iterator[Block]:
        tables = {}
        if self._differences:
            first, second, found = self._differences
            others = {key: each for key, each in found.metrics.items() if key not in second.headline}
            tables["the other metrics"] = compared(first, second, replace(found, metrics=others), by_class=False)
            if len(found.classes) > 2 and self._of_class is self._study:
                tables["each class"] = compared(first, second, found, by_class=True, largest_first=True)
        shown = [
            replace(each, title=f"{each.title}: {what}") for what, each in tables.items() if not isinstance(each, Empty)
        ]
        yield from arranged([*shown, *self._figures(_HOMES[SectionName.COMPARISON], progress)])

    def metrics(self, progress: Progress) -> Iterator[Block]:
        study = self._of_class
        wanted = [study.result, *study.splits(study.result), *best_first(study)]
        names = list(dict.fromkeys(each.run.name for each in wanted))[:_RUNS_ACROSS]
        results = [each for each in study.results if each.run.name in names]
        remark = "In brackets are the 95% intervals."
        if len(results) < len(study.results):
            remark += f" These are {len(results)} of the {len(study.results)} runs."
        yield Paragraph(remark, is_muted=True)
        yield metrics_block(
            study, [{"name": each.run.name, "intervals": intervals(each, progress)} for each in results]
        )
        yield from arranged(self._figures(_HOMES[SectionName.METRICS], progress))

    def classes(self, progress: Progress) -> Iterator[Block]:
        yield from arranged(self._figures(_HOMES[SectionName.CLASSES], progress))
        yield from class_blocks(self._study.result, self._view.layout_of("classes"))

    def figures(self, progress: Progress) -> Iterator[Block]:
        placed = {name for names in _HOMES.values() for name in names}
        kinds = (each for each in figures_of(self._study) if each.is_exported and not each.is_on_request)
        yield from arranged(self._figures([each.name for each in kinds if each.name not in placed], progress))

    def slices(self, progress: Progress) -> Iterator[Block]:
        yield from arranged(self._figures(_HOMES[SectionName.SLICES], progress))

    def examples(self, progress: Progress) -> Iterator[Block]:
        return example_blocks(self._study, self._view)

    def notes(self, progress: Progress) -> Iterator[Block]:
        """It leaves out their advice on options, which the report's reader cannot follow."""
        study, shown = self._study, {finding.message for finding in self._first}
        searched = [note for note in self._findings(progress) if note.code in ("weak-slice", "worse-slice")]
        if len(study.results) > 1:
            searched = [note.naming(note.run) if note.code == "weak-slice" else note for note in searched]
        notes = (note for note in (*searched, *all_notes(study, progress)) if note.message not in shown)
        if texts := tuple(dict.fromkeys(replace(note, remedies=()).worded() for note in notes)):
            yield Bullets(texts)

    def method(self, progress: Progress) -> Iterator[Block]:
        return method_blocks(self._study, progress)

    def _findings(self, progress: Progress) -> list[Note]:
        if self._found is None:
            self._found = checked(self._study, progress, self._study.result, searches=True)
        return self._found

    def _figures(self, names: Sequence[str], progress: Progress) -> list[Description]:
        """Returns those of the figures that apply, that have something to show, and that are not on the first page."""
        kinds = {
            each.name: each for each in figures_of(self._study) if each.has_picture and each.is_reported(self._study)
        }
        wanted = (kinds[name] for name in names if name in kinds and name not in self._leading)
        described = (each.arranged(self._study, self._view, progress) for each in wanted)
        return [each for each in described if not isinstance(each, Empty)]
