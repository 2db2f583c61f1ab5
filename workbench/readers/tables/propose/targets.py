"""Which of the possible truths are one in other codes, and which are several targets."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.core.options import Role, Task
from workbench.core.reading import ModelColumns
from workbench.readers.tables.cells.names import subject_of
from workbench.readers.tables.propose import truths
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.draft import MOST_DRAFTS, Draft, likeliest_first
from workbench.readers.tables.propose.evidence import are_copies
from workbench.readers.tables.propose.outputs import Standing


def one_for_each_truth(drafts: Sequence[Draft]) -> list[Draft]:
    """Returns the ranked drafts, where those whose truths are one give way to the one that fits the most outputs."""

    def worth(draft: Draft) -> tuple[int, bool, int]:
        # Of two classes, the codes say which is positive. Of more, the words say what they are.
        is_telling = draft.truth.is_words != draft.truth.is_binary
        return (
            sum(output.fits and output.standing > Standing.BARE for output in draft.outputs),
            is_telling,
            draft.evidence,
        )

    kept: list[Draft] = []
    for draft in drafts[: 3 * MOST_DRAFTS]:
        same = [own for own in kept if own.truth is not draft.truth and truths.is_one_truth(own.truth, draft.truth)]
        if not same or _have_own_outputs(draft, same[0]):
            kept.append(draft)
        elif (worth(draft), same[0].truth.name) > (worth(same[0]), draft.truth.name):
            better = replace(draft, evidence=same[0].evidence, doubt=draft.doubt and same[0].doubt)
            kept = [own for own in kept if own not in same] + [better]
    return likeliest_first([*kept, *drafts[3 * MOST_DRAFTS :]])


def _have_own_outputs(first: Draft, second: Draft) -> bool:
    """Two targets may put a few rows in the same order."""
    return (
        first.task is Task.REGRESSION
        and bool(_own_models(first) and _own_models(second))
        and not are_copies(first.truth, second.truth)
    )


def _own_models(draft: Draft) -> list[ModelColumns]:
    """Returns the models whose outputs are named after this truth."""
    subject = subject_of(draft.truth.column.written_name)
    if not subject and truths.name_points(draft.truth.hint) >= truths.PLAIN:
        return [model for model in draft.models if not subject_of(model.outputs[0])]
    return [model for model in draft.models if subject and subject <= subject_of(model.outputs[0])]


def several_targets(candidates: Candidates, drafts: Sequence[Draft]) -> list[Draft]:
    """Returns a draft with a run for each truth, if several have outputs of their own."""
    stated = candidates.stated(Role.TRUTH)
    if not stated and not drafts[0].truth.column.origin.has_header:
        return []
    firsts = list({draft.truth: draft for draft in reversed(drafts) if draft.task is drafts[0].task}.values())
    targets = sorted(
        firsts, key=lambda draft: candidates.table.columns.index(candidates.table.column(draft.truth.name))
    )
    own = {draft: _own_models(draft) for draft in targets}
    if len(stated) > 1 and all(len(draft.models) == len(stated) for draft in targets) and not all(own.values()):
        own = {draft: [draft.models[[c.name for c in stated].index(draft.truth.name)]] for draft in targets}
    # Of price and log_price, the longer name has the outputs that hold it.
    by_output = {m.outputs[0]: m for d in sorted(own, key=lambda d: len(subject_of(d.truth.hint))) for m in own[d]}
    models = [replace(m, name=m.outputs[0]) for draft in targets for m in own[draft] if by_output[m.outputs[0]] is m]
    if len({model.truth for model in models}) < 2 or not own.get(drafts[0]):
        return []
    return [replace(drafts[0], models=models, evidence=drafts[0].evidence + truths.PARTNER, doubt="")]
