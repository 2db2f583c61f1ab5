"""What is no longer as it was when a workspace was saved."""

import math
from collections.abc import Iterator, Mapping

from workbench.core.notes import Note
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.metrics.registry import METRICS
from workbench.readers.fingerprints import fingerprint
from workbench.utils.progress import Progress
from workbench.utils.text import listed
from workbench.workspace.file import Headline, Provenance


def headline_of(study: Study) -> Headline:
    return {each.run.name: {key: each.metrics[key] for key in each.headline} for each in study.results}


def changes_since(saved: Provenance, study: Study, progress: Progress) -> Iterator[Note]:
    """The numbers tell of what no hash covers, such as the labels that a data.yaml points to."""
    present = [each for each in saved.inputs if each.path.exists()]
    of_labels = {folder for each in study.runs.results for folder in each.run.label_folders}
    hashes = {each.path: fingerprint(each.path, progress, with_images=each.path in of_labels) for each in present}
    if changed := [each.path.name for each in present if hashes[each.path] != each.sha256]:
        verb = "has" if len(changed) == 1 else "have"
        yield Note("input-changed", f"{listed(changed)} {verb} changed since the workspace was saved.")
    for result in study.results:
        before = saved.headline.get(result.run.name, {})
        if key := changed_metric(before, result):
            metric = METRICS[key]
            then, now = (metric.format(values[key], 4) for values in (before, result.metrics))
            yield Note("result-changed", f"{metric.name} was {then} when saved, and is {now}.", run=result.run.name)


def changed_metric(saved: Mapping[str, float | None], result: Result) -> str | None:
    """Returns the key of the first of the saved metrics that now has another value."""
    for key, then in saved.items():
        now = result.metrics.get(key, then)
        if now != then and (now is None or then is None or not math.isclose(now, then, abs_tol=1e-9)):
            return key
    return None
