"""The table of a diagnostic study: several markers side by side, each at its own cut-off."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from workbench.evaluation.results.result import Result, movable_threshold, positive_choices
from workbench.evaluation.statistics.comparison import Difference, differences
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.study import Study
from workbench.evaluation.truth_words import positives_words
from workbench.figures.builders.change_cells import p_cell, p_heading
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.chart import Columns
from workbench.figures.descriptions.estimates import Estimate, Estimates, TableCell, interval_columns
from workbench.figures.view import View
from workbench.figures.wording import metric_text
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS
from workbench.tasks.binary.decision_curve import has_probabilities
from workbench.utils.numbers import format_amount
from workbench.utils.progress import Progress
from workbench.utils.text import counted

_SHOWN = {"roc_auc": "AUC", "recall": "Sensitivity", "specificity": "Specificity", "precision": "PPV", "npv": "NPV"}
_IN_THE_DATA = (*_SHOWN, "lr_positive", "lr_negative")


def are_markers(study: Study) -> bool:
    """Returns whether several raw scores are compared, as measurements are and a model's probabilities are not."""
    results = study.peers(study.result)
    return len(results) > 1 and all(movable_threshold(own) and not has_probabilities(own) for own in results)


def markers_table(study: Study, view: View, progress: Progress) -> Estimates:
    results = study.peers(study.result)
    baseline = study.compared and study.compared.baseline
    known = [{key: intervals(result, progress, key).get(key) for key in _IN_THE_DATA} for result in results]
    changes = [_against(baseline, result, progress) for result in results]
    tested = [change for change in changes if change]
    rows = []
    for result, own, change in zip(results, known, changes, strict=True):
        cut_off = result.metrics["threshold"]
        cells = [("" if cut_off is None else f"≥ {_cut_off_text(result)}", cut_off)]
        cells += [_with_interval(result, key, own[key]) for key in _SHOWN]
        if baseline:
            is_baseline = result.run.name == baseline.run.name
            cells.append(p_cell(change, tested) if change else ("baseline" if is_baseline else "n/a", None))
        auc, ink = result.metrics["roc_auc"], model_ink(study, result)
        rows.append(Estimate(result.run.model, tuple(cells), auc, own["roc_auc"], ink, run=result.run.name))
    return Estimates(
        "Diagnostic accuracy" + (f" on {study.result.run.split}" if study.result.run.split else ""),
        " ".join(filter(None, _footnotes(study, results, baseline))),
        (
            "Marker" if are_markers(study) else "Model",
            "Cut-off",
            *_SHOWN.values(),
            *([p_heading(tested)] if baseline else []),
        ),
        tuple(rows),
        "AUC",
        _data(results, known, changes),
        0.5,
    )


def _against(baseline: Result | None, result: Result, progress: Progress) -> Difference | None:
    """Returns the test of the result's AUC against the baseline's, if their rows pair."""
    if baseline is None or result.run.name == baseline.run.name or not result.pairing(baseline):
        return None
    return differences(baseline, result, progress, tested=True).metrics.get("roc_auc")


def _cut_off_text(result: Result) -> str:
    """A cut-off that is a short number is given as it is, since a reader will apply it to other patients."""
    cut_off = result.metrics["threshold"] or 0
    return format_amount(cut_off, 6) if float(f"{cut_off:.6g}") == cut_off else metric_text(result, "threshold")


def _with_interval(result: Result, key: str, interval: Interval | None) -> TableCell:
    if (value := result.metrics[key]) is None or (key == "precision" and not result.metrics["flagged"]):
        return "n/a", None
    ends = f" ({METRICS[key].format_interval(interval)})" if interval else ""
    return f"{METRICS[key].format(value)}{ends}", value


def _footnotes(study: Study, results: Sequence[Result], baseline: Result | None) -> Iterator[str]:
    sizes = {result.run.model: _size_words(result) for result in results}
    if len(set(sizes.values())) == 1:
        yield f"{sizes[results[0].run.model]}. In brackets are 95% confidence intervals."
    else:
        yield from (f"{model}: {words}." for model, words in sizes.items())
        yield "In brackets are 95% confidence intervals."
    for result in results:
        if unanswered := result.items.unanswered:
            yield (
                f"{result.run.model} has no value in {counted(unanswered, 'row')}, counted as wrong. "
                f"Its AUC and p leave {'it' if unanswered == 1 else 'them'} out."
            )
    origins: defaultdict[str, list[str]] = defaultdict(list)
    for result in results:
        origins[_origin_words(study, result)].append(result.run.model)
    for words, models in origins.items():
        whose = "Each cut-off" if len(models) == len(results) else f"The cut-off of {', '.join(models)}"
        yield words and f"{whose} {words}."
    if baseline:
        unadjusted = ", and is not adjusted for their number" if len(results) > 2 else ""
        yield f"p tests each AUC against that of {baseline.run.model}{unadjusted}."


def _size_words(result: Result) -> str:
    assert result.thresholding
    positives = int(np.count_nonzero(result.thresholding.positive_units()))
    noun = positives_words(result.run, positive_choices(result)[0])
    return f"n = {result.units:,}, of which {positives:,} are {noun}" + (
        " (rates are weighted)" if result.items.is_weighted else ""
    )


def _origin_words(study: Study, result: Result) -> str:
    """Returns how the cut-off came about, or "" if it was simply given."""
    origin = study.origin_of(result)
    if result.thresholding and result.thresholding.starts_at_best_f1:
        return "gives the best F1 on these same rows, which flatters it"
    if origin.rule is None:
        return "was tuned on these same rows, which flatters it" if study.chose_the_threshold(result) else ""
    place = (
        "these same rows, which flatters it"
        if study.chose_the_threshold(result)
        else origin.tuned_on or "another split"
    )
    return f"was chosen for {origin.rule.words} on {place}"


def _data(
    results: Sequence[Result], known: Sequence[Mapping[str, Interval | None]], changes: Sequence[Difference | None]
) -> Columns:
    table: Columns = {"run": [result.run.name for result in results]}
    for key in ("threshold", "tp", "fp", "fn", "tn", *_IN_THE_DATA):
        table[key] = [result.metrics[key] for result in results]
        if key in _IN_THE_DATA:
            table |= interval_columns(key, [own[key] for own in known])
    table["roc_auc_difference"] = [change and change.size for change in changes]
    table |= interval_columns("roc_auc_difference", [change.interval if change else None for change in changes])
    return table | {
        "p_value": [change and change.p_value for change in changes],
        "test": [change and change.test for change in changes],
    }
