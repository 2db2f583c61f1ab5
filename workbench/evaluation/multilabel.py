"""Any number of labels a row. With no label in view, the curves and the matrix pool all labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.caching import cached_property
from workbench.data.errors import InputError
from workbench.data.notes import Note, counted, listed
from workbench.data.options import Options, ScoreKind, Task
from workbench.data.runs import MultilabelRun
from workbench.evaluation.binary import OUTCOMES
from workbench.evaluation.listing import Field, number_field
from workbench.evaluation.parts import ClassTable, Confusion, Contrast, Settings, focus_on, score_span
from workbench.evaluation.result import ClassResult, shared_property, undefined
from workbench.evaluation.selection import Bin, Cell, OfClass, Selection
from workbench.evaluation.table_result import TableResult
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.calibration import Forecast
from workbench.metrics.class_scores import OneVsRest, mean_of_defined, one_vs_rest, pooled_scores
from workbench.metrics.confusion import ClassCounts, multilabel_metrics
from workbench.metrics.intervals import mean_auc_influence
from workbench.metrics.probability import binary_losses, weighted_means
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores, cut_that_reproduces
from workbench.metrics.support import EffectiveCounts, Support, macro_support, weighted_rate

_SCORE_KEYS = ("roc_auc_macro", "average_precision_macro", "log_loss")


def evaluate_multilabel(run: MultilabelRun, settings: Settings, options: Options) -> "MultilabelResult":
    if run.scores is None and options.threshold is not None:
        raise InputError(f"{run.name} has no scores to apply --threshold to. Add a score for each label.")
    return MultilabelResult(run, replace(settings, focus=focus_on(options.positive, run.classes, run.name)))


class MultilabelResult(TableResult, ClassResult):
    task = Task.MULTILABEL
    allows_class_thresholds = True
    _INHERITED = ("_start",)
    run: MultilabelRun

    @property
    def focus_choices(self) -> Sequence[str]:
        return self.run.classes

    @property
    def extent(self) -> str:
        return f"{super().extent} · {counted(len(self.run.classes), 'label')}"

    @property
    def headline(self) -> tuple[str, ...]:
        fifth = "hamming_loss" if self.run.scores is None else "roc_auc_macro"
        return ("f1_micro", "precision_micro", "recall_micro", "f1_macro", fifth, "subset_accuracy")

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.scores is not None and self.run.score_kind is ScoreKind.PROBABILITY

    @shared_property
    def _by_label(self) -> list[SortedScores]:
        run = self.run
        pairs = () if run.scores is None else zip(run.truth, run.scores, strict=True)
        return [SortedScores.of(truth, score, run.weight) for truth, score in pairs]

    def class_scores(self, index: int) -> SortedScores:
        return self._by_label[index]

    @shared_property
    def areas(self) -> OneVsRest | None:
        return None if self.run.scores is None else one_vs_rest(self.run.truth, self.run.scores, self.run.weight)

    @shared_property
    def _pooled(self) -> SortedScores:
        assert self.run.scores is not None
        return pooled_scores(self.run.truth, self.run.scores, self.run.weight)

    @property
    def contrast(self) -> Contrast | None:
        if self.run.scores is None:
            return None
        focus, kind = self.settings.focus, "Probability" if self.scores_are_probabilities else "Score"
        if focus is None:
            return Contrast(self._pooled, "true labels", "other labels", f"{kind} of a label", score_span(self._pooled))
        name, ranked = self.run.classes[focus], self._by_label[focus]
        return Contrast(ranked, name, f"not {name}", f'{kind} of "{name}"', score_span(ranked))

    @shared_property
    def _start(self) -> tuple[float, bool]:
        """The first line, and whether it gives the file's own labels."""
        run = self.run
        if run.scores is None:
            return 0.5, False
        usual = 0.5 if self.scores_are_probabilities else self._pooled.best_f1_threshold
        cut = usual if run.predicted is None else cut_that_reproduces(run.predicted, run.scores, usual)
        return (usual, False) if cut is None else (cut, True)

    @cached_property
    def _thresholds(self) -> Floats | None:
        """One a label; None while the file's own labels stand."""
        settings, (first, gives_labels) = self.settings, self._start
        if self.run.scores is None or not (gives_labels or settings.class_thresholds or settings.threshold is not None):
            return None
        shared = first if settings.threshold is None else settings.threshold
        return np.array(settings.class_thresholds or [shared] * len(self.run.classes))

    @property
    def line(self) -> float:
        return self._start[0] if self._thresholds is None else float(self._thresholds[self.settings.focus or 0])

    @property
    def line_applies(self) -> bool:
        return self._thresholds is not None and not (self.settings.class_thresholds and self.settings.focus is None)

    def _predicted(self, rows: Ints | slice = slice(None)) -> Bools:
        if self.run.scores is not None and self._thresholds is not None:
            return self.run.scores[:, rows] >= self._thresholds[:, None]
        assert self.run.predicted is not None
        return self.run.predicted[:, rows]

    @cached_property
    def merit(self) -> Bools:
        """Whether every label of the row is right."""
        if self._thresholds is None or self.settings.class_thresholds:
            right: Bools = (self._predicted() == self.run.truth).all(axis=0)
            return right
        highest_false, lowest_true = self._lines_that_are_right
        return (highest_false < self.line) & (self.line <= lowest_true)

    @shared_property
    def _lines_that_are_right(self) -> tuple[Floats, Floats]:
        truth, scores = self.run.truth, self.run.scores
        assert scores is not None
        low, high = scores.max(0, where=~truth, initial=-np.inf), scores.min(0, where=truth, initial=np.inf)
        return low.astype(float), high.astype(float)

    @cached_property
    def counts(self) -> ClassCounts:
        if self._thresholds is None:
            return self.shared(
                "standing counts", None, lambda: _counts(self.run.truth, self._predicted(), self.run.weight)
            )
        tp, fp = np.array([ranked.counts(cut) for ranked, cut in zip(self._by_label, self._thresholds, strict=True)]).T
        return ClassCounts(tp, tp + fp, np.array([ranked.total_positives for ranked in self._by_label]))

    @property
    def _total(self) -> float:
        return self.units if self.run.weight is None else float(self.run.weight.sum())

    @property
    def operating_point(self) -> Values:
        focus = self.settings.focus
        return self.counts.pooled().values(0) if focus is None else self.counts.values(focus)

    def _confusion(self) -> Confusion:
        focus, (tp, fp, fn) = self.settings.focus, (self.operating_point[key] or 0 for key in ("tp", "fp", "fn"))
        name, labels = ("label", len(self.run.classes)) if focus is None else (self.run.classes[focus], 1)
        tn = max(self._total * labels - tp - fp - fn, 0)
        return Confusion(np.array([[tn, fp], [fn, tp]]), (f"no {name}", name))

    @shared_property
    def _wrongness(self) -> Floats:
        run = self.run
        if run.scores is None:
            return (self._predicted() != run.truth).sum(axis=0, dtype=float)  # type: ignore[no-any-return]
        if not self.scores_are_probabilities:
            return np.subtract(*self._lines_that_are_right).clip(-1e30, 1e30)
        losses = (binary_losses(truth, score)["log_loss"] for truth, score in zip(run.truth, run.scores, strict=True))
        return sum(losses, np.zeros(self.units)) / len(run.classes)

    @shared_property
    def _score_metrics(self) -> Values:
        values: Values = dict.fromkeys(_SCORE_KEYS)
        if areas := self.areas:
            values["roc_auc_macro"] = mean_of_defined(areas.roc_auc)
            values["average_precision_macro"] = mean_of_defined(areas.average_precision)
        if self.scores_are_probabilities:
            values |= weighted_means({"log_loss": self._wrongness}, self.run.weight)
        return values

    def _metrics(self) -> Values:
        weight, has_one = self.run.weight, self._thresholds is not None and not self.settings.class_thresholds
        all_right = np.count_nonzero(self.merit) if weight is None else self.merit @ weight
        counted_values = multilabel_metrics(self.counts, self._total, float(all_right))
        return {"threshold": self.line if has_one else None} | counted_values | self._score_metrics

    @cached_property
    def class_table(self) -> ClassTable:
        counts, more = self.counts, dict[str, Any]()
        if areas := self.areas:
            more |= {"roc_auc": areas.roc_auc, "average_precision": areas.average_precision}
        if self.settings.class_thresholds:
            more["threshold"] = np.array(self.settings.class_thresholds)
        more |= {"tp": counts.hits, "fp": counts.predicted - counts.hits, "fn": counts.support - counts.hits}
        more["tn"] = self._total - counts.predicted - more["fn"]
        hidden = ("tp", "fp", "fn", "tn", *(["roc_auc"] if "threshold" in more else []))
        return replace(ClassTable.of(self.run.classes, counts, **more), hidden=hidden)

    @property
    def forecast(self) -> Forecast | None:
        run, focus = self.run, self.settings.focus
        if run.scores is None or not self.scores_are_probabilities:
            return None
        if focus is not None:
            return Forecast(f'"{run.classes[focus]}"', run.truth[focus], run.scores[focus], run.weight)
        weight = None if run.weight is None else np.tile(run.weight, len(run.classes))
        return Forecast("a label", run.truth.ravel(), run.scores.ravel(), weight)

    @property
    def rates(self) -> dict[str, tuple[float, float]]:
        if (weight := self._relative_weight) is None:
            return {"subset_accuracy": (int(self.merit.sum()), self.units)}
        squares = np.square(weight)
        sums = weight[self.merit].sum(), weight.sum(), squares[self.merit].sum(), squares.sum()
        return {"subset_accuracy": weighted_rate(*sums)}

    @cached_property
    def _effective_counts(self) -> EffectiveCounts:
        if (weight := self._relative_weight) is None:
            return EffectiveCounts(self.counts, self.counts)
        cells = self.run.truth, self._predicted()
        return EffectiveCounts(_counts(*cells, weight), _counts(*cells, np.square(weight)))

    @shared_property
    def class_support(self) -> Floats:
        return self._effective_counts.true

    @cached_property
    def _supports(self) -> dict[str, Support]:
        counts, rows, noun = self._effective_counts, self._row_support, self._effective("labels")
        pooled, supports = counts.pooled(), counts.macro_supports(noun)
        rarer_side = np.minimum(counts.true, rows.count - counts.true.round())
        return supports | {
            "precision_micro": Support.of(pooled.predicted[0], self._effective("predicted labels")),
            "recall_micro": Support.of(pooled.true[0], self._effective("true labels")),
            "f1_micro": Support.of(pooled.either[0], self._effective("true or predicted labels")),
            "average_precision_macro": supports["recall_macro"],
            "roc_auc_macro": macro_support(rarer_side, noun),
            "hamming_loss": replace(rows, trials=rows.count * len(self.run.classes)),
        }

    def resampler(self) -> Resampler:
        truth, predicted = self.run.truth, self._predicted()
        cells = [np.nonzero(each) for each in (truth & predicted, predicted, truth)]
        losses = {"log_loss": self._wrongness} if self.scores_are_probabilities else {}

        def resample(times: Floats) -> dict[str, Any]:
            if not (weight := self._weights(times)).any():
                return {}
            counts = ClassCounts(*(np.bincount(label, weight[row], len(truth)) for label, row in cells))
            values = multilabel_metrics(counts, weight.sum(), float(self.merit @ weight))
            return values | weighted_means(losses, weight) | {"classes": counts.f1}

        return resample

    def auc_influences(self) -> dict[str, Floats]:
        run = self.run
        influence = None if run.scores is None else mean_auc_influence(run.truth, run.scores, run.weight)
        return {} if influence is None else {"roc_auc_macro": influence}

    def selected(self, selection: Selection | None) -> Bools | None:
        truth, focus = self.run.truth, self.settings.focus
        match selection:
            case Cell(is_true, is_predicted):
                cells = (truth == is_true) & (self._predicted() == is_predicted)
                mask = np.logical_or.reduce(cells) if focus is None else cells[focus]
            case OfClass(index):
                mask = truth[index] | self._predicted()[index]
            case Bin(low, high) if self.forecast:
                mask = np.logical_or.reduce(self.forecast.within(low, high).reshape(-1, self.units))
            case _:
                return super().selected(selection)
        return cast(Bools, mask)

    def label_names(self, row: int, *, true: bool | None = None, predicted: bool | None = None) -> str:
        wanted = np.ones(len(self.run.classes), dtype=bool)
        for said, own in ((true, self.run.truth[:, row]), (predicted, self._predicted(slice(row, row + 1))[:, 0])):
            wanted &= True if said is None else own == said
        return ", ".join(self.run.classes[index] for index in np.flatnonzero(wanted))

    def outcome_words(self, row: int) -> tuple[str, str]:
        missed, false = (self.label_names(row, true=side, predicted=not side) for side in (True, False))
        faults = "; ".join(filter(None, (missed and f"missed {missed}", false and f"false {false}")))
        return self.label_names(row, predicted=True) or "no label", f"✗ {faults}" if faults else "✓ right"

    def _fields(self) -> list[Field]:
        run, focus = self.run, self.settings.focus

        def field(title: str, true: bool, predicted: bool) -> Field:
            def count(rows: Ints) -> Ints:
                return ((run.truth[:, rows] == true) & (self._predicted(rows) == predicted)).sum(axis=0)  # type: ignore[no-any-return]

            return Field(title, lambda row: self.label_names(row, true=true, predicted=predicted), count)

        fields = [field("Found", True, True), field("Missed", True, False), field("False", False, True)]
        if run.scores is not None and focus is not None:
            fields.append(number_field(f"Score of {run.classes[focus]}", run.scores[focus]))
        return [*fields, number_field("Log loss", self._wrongness, ".3f")] if self.scores_are_probabilities else fields

    def name_of(self, selection: Selection) -> str:
        focus = self.settings.focus
        match selection:
            case Cell(truth, predicted):
                label = "any label" if focus is None else f'"{self.run.classes[focus]}"'
                return f"{OUTCOMES[2 * truth + predicted].capitalize()}s of {label}"
            case OfClass(index):
                return f'"{self.run.classes[index]}", true or predicted'
            case _:
                return super().name_of(selection)

    def _own_notes(self) -> Iterator[Note]:
        run, counts = self.run, self.counts
        if run.scores is None:
            yield undefined(["threshold", *_SCORE_KEYS], "the file has no scores")
        elif not self.scores_are_probabilities:
            yield undefined(["log_loss"], "the scores are not probabilities")
        if run.scores is not None and self._thresholds is None:
            yield undefined(["threshold"], "none gives the file's own labels, which stand until you set one")
        for lacking, words in (
            (counts.support == 0, "No row is truly {}: recall there is n/a, counts as 0 in means, and has no areas."),
            (counts.support >= self._total, "Every row is {}, so it has no ROC AUC."),
            ((counts.predicted == 0) & (counts.support > 0), "Nothing is predicted as {}, so precision there is 0."),
        ):
            if lacking.any():
                names = listed(run.classes[index] for index in np.flatnonzero(lacking))
                yield Note("undefined-metric", words.format(names))


def _counts(truth: Bools, predicted: Bools, weight: Floats | None) -> ClassCounts:
    parts = (truth & predicted, predicted, truth)
    return ClassCounts(*(part.sum(axis=1) if weight is None else part @ weight for part in parts))
