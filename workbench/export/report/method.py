"""What a report says of its inputs and its statistics."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from workbench.core.about import NAME, VERSION
from workbench.core.runs import input_names, is_in_memory
from workbench.evaluation.results.result import Result, positive_choices
from workbench.evaluation.statistics.intervals import quality_keys
from workbench.evaluation.study import Study
from workbench.evaluation.truth_words import truth_name
from workbench.export.report.blocks import Block, Paragraph
from workbench.export.text_tables import Table
from workbench.figures.wording import operating_words
from workbench.metrics.registry import METRICS
from workbench.readers.fingerprints import OF_PHOTOS, fingerprints_of
from workbench.utils.progress import Progress
from workbench.utils.text import counted, format_day, listed, quoted

_FILES_LISTED = 40


def circumstances(study: Study) -> list[str]:
    result = study.result
    parts = (
        study.task.capitalize(),
        result.items.extent,
        _period(result),
        operating_words(result),
        _truth(result),
        study.rule_words,
        study.truth_words,
        study.where and f"Filter: {study.where}",
    )
    return list(filter(None, parts))


def _period(result: Result) -> str:
    """Returns the first and the last day of the data, or "" if it has no dates."""
    dates = result.columns.dates
    if dates is None or np.isnan(dates.values).all():
        return ""
    return " to ".join(dict.fromkeys(format_day(float(end(dates.values))) for end in (np.nanmin, np.nanmax)))


def _truth(result: Result) -> str:
    name, positives = truth_name(result.run), positive_choices(result)
    if positives:
        return f"Positive: {f'{name} = {positives[0]}' if name else quoted(positives[0])}"
    return name and f"Predicting {name}"


def method_blocks(study: Study, progress: Progress) -> Iterator[Block]:
    yield Paragraph(f"{_statistics(study)} Made with {NAME} {VERSION}.")
    runs = (
        (each.run.name, listed(input_names(each.run.paths)), each.items.extent, each.run.reading)
        for each in study.results
    )
    yield Table((("Run", "Files", "Size", "Read as"), *runs), (False,) * 4)
    hashes = fingerprints_of((whole.run for whole in study.unfiltered), progress)
    rows = [
        (_name(path), digest or "none: it has changed since it was read")
        for path, digest in hashes.items()
        if digest != OF_PHOTOS and not is_in_memory(path)
    ]
    if rows:
        yield Table((("Input", "SHA-256"), *rows[:_FILES_LISTED]), (False, False))
    if more := rows[_FILES_LISTED:]:
        yield Paragraph(f"And {counted(len(more), 'more file')}.")


def _statistics(study: Study) -> str:
    """Names only the intervals and the tests that these runs use."""
    result, uncertainty = study.result, study.result.uncertainty
    design, keys = uncertainty.design, quality_keys(result)
    has_rates, has_auc = bool(uncertainty.rates()), any(key.startswith("roc_auc") for key in keys)
    formulas = []
    if design.is_independent and has_rates:
        formulas.append("Wilson's for rates")
    if design.is_independent and has_auc:
        formulas.append("DeLong's for ROC AUC")
    if any(METRICS[key].style == "ratio" for key in keys):
        formulas.append("Simel's for likelihood ratios")
    unit = f"by {result.unit_noun}" if design.is_independent else "that resamples whole groups"
    text = (
        f"Intervals are 95%: {', '.join([*formulas, 'and otherwise ']) if formulas else ''}a seeded bootstrap {unit}."
    )
    text += " Those that rest on few cases are widened."
    if result.objects:
        text += " That of AP is moved down, since AP runs high on a sample of few images."
    if not study.others:
        return text
    tests = ["DeLong's test"] if has_auc and design.is_independent else []
    if design.allows_mcnemar and result.classes and has_rates:
        tests.append("McNemar's test")
    how = f"{', '.join(tests)} or a paired bootstrap" if tests else "a paired bootstrap"
    holm = "Holm's correction for the number of classes, and none" if result.classes else "no correction"
    text += f" Models are compared on what both were tested on, by {how}, with {holm} for the number of metrics."
    if len(study.others) > 1:
        text += " The best of several models was picked on this same data, which flatters its score a little."
    return text


def _name(path: Path) -> str:
    return path.absolute().name + ("/ (its tables and labels)" if path.is_dir() else "")
