"""The findings and the notes on the run in view, as the Summary shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.core.notes import Note
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Skipped
from workbench.evaluation.study import Study
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.view import View
from workbench.model.workspace import Workspace
from workbench.tasks.findings import LEADING, checked, examples_of, over_all_classes, what_to_fix
from workbench.tasks.registry import task_of
from workbench.utils.progress import Progress
from workbench.utils.text import plural, shortened

_EXAMPLES = 8
_CANDIDATES = 200
_LONGEST_QUOTE = 84


@dataclass(frozen=True, eq=False)
class Card:
    """One of the leading findings, with its first examples."""

    finding: Finding
    pictures: Gallery | None
    quote: str  # the start of the worst example's text
    link: str  # what a click on it shows


@dataclass(frozen=True, eq=False)
class Assessment:
    cards: Sequence[Card] = ()
    findings: Sequence[Finding] = ()  # all of them, the costliest first
    notes: Sequence[Note] = ()


def assessment_of(workspace: Workspace) -> Assessment | None:
    """Returns it once it has been worked out in the background, and None until then."""
    study, analysis = workspace.study, workspace.analysis
    assert study is not None
    work = partial(_assessment, study, workspace.view) if workspace.is_still else None
    found = analysis.get("findings", study.metrics_key, work)
    if isinstance(found, Assessment):
        # The search takes longer than the checks, which therefore show first.
        found = analysis.get("findings with slices", study.metrics_key, work and partial(work, searches=True)) or found
    return Assessment(notes=[Note("findings-failed", found.reason)]) if isinstance(found, Empty) else found


def _assessment(study: Study, view: View, progress: Progress, *, searches: bool = False) -> Assessment:
    said = checked(study, progress, study.result, searches=searches)
    own = what_to_fix(study, said)
    of_others = [note for note in said if isinstance(note, Finding) and not study.concerns_view(note)]
    return Assessment(
        [
            Card(finding, _pictures(study, view, finding), _quote(study.result, finding), _link(study, finding))
            for finding in own[:LEADING]
        ],
        [
            *own,
            *(note for note in said if isinstance(note, Finding) and note not in (*own, *of_others)),
            *(finding.naming(finding.run) for finding in of_others),
        ],
        [note for note in said if not isinstance(note, Finding)],
    )


def _pictures(study: Study, view: View, finding: Finding) -> Gallery | None:
    """Each is of another image, as far as there are others."""
    if (gallery := examples_of(study, view, finding)) is None or not len(gallery.items):
        return None
    items, images = gallery.items[:_CANDIDATES], study.result.images
    if images:
        is_repeat = np.ones(len(items), dtype=bool)
        is_repeat[np.unique(images.of_items(items), return_index=True)[1]] = False
        items = items[np.argsort(is_repeat, kind="stable")]
    return replace(gallery, items=items[:_EXAMPLES])


def _quote(result: Result, finding: Finding) -> str:
    column = result.columns.text_column
    if column is None or finding.selection is None or isinstance(finding.selection, Skipped):
        return ""
    listing = over_all_classes(result).items.listing(finding.selection)
    place = listing.place_of(result.columns.names[column])
    return shortened(listing.cell(0, place), _LONGEST_QUOTE) if len(listing) and place is not None else ""


def _link(study: Study, finding: Finding) -> str:
    if finding.figure not in ("", "rows") and (figure := task_of(study).figure(finding.figure)):
        return f"Show “{figure.title}”"
    return f"Show the {plural(study.result.items.noun)}" if finding.selection or finding.figure else ""
