"""What must be said of a study whose truth has been corrected or merged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from workbench.core.corrections import Corrections, without_tags
from workbench.core.merges import find_class, merged_classes
from workbench.core.notes import Note
from workbench.evaluation.findings.finding import FLATTERING, Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.metrics.intervals import Interval, wilson
from workbench.utils.caching import stage
from workbench.utils.text import counted, listed, quoted

_UNFIT_NAMED = 5


@stage(entries=1)
def review_notes(study: Study) -> tuple[Note, ...]:
    return (*_merge_notes(study), *_correction_notes(study), *_tag_notes(study))


def _correction_notes(study: Study) -> Iterator[Note]:
    corrections, unfit = study.corrections, study.corrected_runs.unfit
    if not corrections:
        return
    count = counted(study.changes_applied, "correction")
    if study.settings.shows_original:
        yield Note("corrections-off", f"These are the numbers of the original truth, without {count}.")
    elif study.changes_applied and study.result.run.is_labels_alone:
        yield Note("corrections-applied", f"The truth has {count}.")
    elif study.changes_applied:
        yield Note(
            "corrections-applied",
            f"The truth has {count}. Correcting labels only where a model disagrees with them flatters that model, "
            "since the errors that it shares stay unseen. Review a random sample for an unbiased rate of label errors.",
        )
    if unfit:
        verb = "does" if len(unfit) == 1 else "do"
        subject = counted(len(unfit), "correction")
        message = f"{subject} {verb} not fit the truth, and {verb} not apply: {_reasons(corrections, unfit)}."
        yield Finding(
            "corrections-unfit",
            message,
            title="Some corrections are not applied",
            cost=FLATTERING,
            figure="corrections",
        )
    if study.corrected_runs.goes_by_position:
        message = (
            "Some corrections found their rows by number alone, and so hold only if the rows are in the same order."
        )
        yield Note("corrections-by-position", message)
    original, corrected = study.original.result, study.corrected.result
    if original is not None and corrected is not None and (rate := label_error_rate(original, corrected)):
        low, high = rate.interval
        unseen = " Objects that have no label at all are not in the sample." if original.objects else ""
        if rate.asked:
            unseen += f" {rate.asked:,} more went to the labelling team, and may be wrong too."
        yield Note(
            "label-error-rate",
            f"In the random sample, {rate.wrong:,} of {counted(rate.reviewed, 'label')} needed a correction: "
            f"{rate.wrong / rate.reviewed:.1%} (95% interval {low:.1%} to {high:.1%}).{unseen}",
        )


def _tag_notes(study: Study) -> Iterator[Note]:
    if study.tags.goes_by_position:
        message = "Some tags found their rows by number alone, and so hold only if the rows are in the same order."
        yield Note("tags-by-position", message)
    if unfit := study.tags.unfit:
        subject = counted(len(unfit), "tag finds", "tags find")
        yield Note("tags-unfit", f"{subject} nothing in these files: {_reasons(study.settings.corrections, unfit)}.")


def _reasons(corrections: Corrections, unfit: Mapping[int, str]) -> str:
    """Returns the first few of the targets that were not found, each with the reason."""
    named = [f"{corrections[at].target} ({unfit[at]})" for at in sorted(unfit)[:_UNFIT_NAMED]]
    more = [f"and {len(unfit) - len(named):,} more"] if len(unfit) > len(named) else []
    return "; ".join(named + more)


def _merge_notes(study: Study) -> Iterator[Note]:
    merges = study.settings.merges
    classes = [name for each in study.runs.results for name in getattr(each.run.dataset, "classes", ())]
    for done, (name, members) in enumerate(merges):
        # A merge that takes the name of a class takes in that class too.
        known, _ = merged_classes(classes, merges[:done])
        is_taken_in = name in known and all(find_class(member, known) != known.index(name) for member in members)
        names = listed([name, *members] if is_taken_in else members, 12)
        yield Note("classes-merged", f"{names} are scored as one class, {quoted(name)}.")


@dataclass(frozen=True)
class LabelErrorRate:
    wrong: int
    reviewed: int
    asked: int = 0  # beside those, and still undecided

    @property
    def interval(self) -> Interval:
        low, high = wilson(self.wrong, self.reviewed)
        return float(low), float(high)


def label_error_rate(original: Result, corrected: Result) -> LabelErrorRate | None:
    """Returns the rate of label errors in the random sample, up to its first item without a verdict.

    Later items do not count, since a reviewer who skips about chooses them. It is None if the first has no verdict.
    """
    known, sample = corrected.verdicts, original.items.ids[original.review.random_sample].tolist()
    reviewed = tuple(known[item_id] for item_id in takewhile(known.__contains__, sample))
    if not (decided := without_tags(reviewed)):
        return None
    return LabelErrorRate(sum(verdict.changes_truth for verdict in decided), len(decided), len(reviewed) - len(decided))
