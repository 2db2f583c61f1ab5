"""Building a multilabel run, or the roles of a one-hot table, from a truth with a mark for each label."""

import numpy as np

from workbench.core import limits
from workbench.core.datasets import MultilabelDataset
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Role, ScoreKind, Task
from workbench.core.predictions import MultilabelPredictions
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import MultilabelRun
from workbench.metrics.probability import sigmoid
from workbench.readers.advice import overruled_by
from workbench.readers.tables.cells.names import names_logits
from workbench.readers.tables.roles import Roles
from workbench.readers.tables.build.rows import Gaps, Reading
from workbench.readers.tables.cells.score_kinds import judge_score
from workbench.readers.tables.propose.wide import Wide
from workbench.utils.arrays import widened
from workbench.utils.text import listed


def one_hot_roles(reading: Reading, wide: Wide) -> Roles | None:
    """None unless every row has exactly one label."""
    task = reading.options.task
    is_partial = task is None and wide.unscored
    if (
        task == Task.MULTILABEL
        or is_partial
        or not all(marks.is_one_hot for marks in (wide.truth, wide.predicted) if marks)
    ):
        if task not in (None, Task.MULTILABEL):
            raise InputError(
                f"{reading.table.path.name}: some rows have several labels or none.",
                remedy("Try ", OptionValue("task", "multilabel"), "."),
            )
        return None
    truth = wide.truth.as_column("truth", wide.labels)
    written = {truth: list(wide.truth.gaps)}
    predicted = None
    if wide.predicted:
        written[predicted := wide.predicted.as_column("predicted", wide.labels)] = list(wide.predicted.gaps)
    return Roles(truth, predicted, class_scores=dict(zip(wide.labels, wide.scores, strict=False)), written={**written})


def multilabel_run(reading: Reading, wide: Wide) -> MultilabelRun:
    if (labels := max(len(wide.truth.gaps), len(wide.scores))) > limits.CLASSES:
        raise InputError(f"{reading.table.path.name} has {labels:,} labels, and the limit is {limits.CLASSES:,}.")
    score_gaps = {column: np.isnan(column.numbers) for column in wide.scores}
    gaps = (
        Gaps(wide.truth.gaps, wide.predicted.gaps, score_gaps) if wide.predicted else Gaps(wide.truth.gaps, score_gaps)
    )
    fields, notes = reading.rows_in_use(gaps)
    kept, complete, scores, kind = fields.kept, fields.complete, None, ScoreKind.RAW
    if wide.scores:
        values = np.array([column.numbers[complete] for column in wide.scores])
        stated = reading.options.scores
        if stated is None and (names_logits(wide.scores[0].hint) or values.min() < -1e-6 or values.max() > 1 + 1e-6):
            stated = ScoreKind.LOGIT
        where = f"{reading.table.path.name}: {listed((column.name for column in wide.scores), 3)}"
        judged = judge_score(values, stated, where)
        scores, kind = judged.values, judged.kind
        if kind is ScoreKind.LOGIT:
            scores, kind = sigmoid(scores.astype(float)), ScoreKind.PROBABILITY
            message = "The scores were read as logits, and each went through a sigmoid."
            notes.append(Note("scores-are-logits", message, remedies=(overruled_by("scores"),)))
    predicted = wide.predicted.values[:, kept] if wide.predicted else None
    if predicted is not None and fields.unanswered is not None:
        predicted[:, fields.unanswered] = False
    by_role = {
        Role.TRUTH: list(wide.truth.gaps),
        Role.PREDICTED: list(wide.predicted.gaps) if wide.predicted else [],
        Role.PROBABILITIES: wide.scores,
    }
    return MultilabelRun(
        **fields.run,
        **reading.described(by_role),
        notes=(*notes, *wide.notes),
        dataset=MultilabelDataset(**fields.dataset, classes=tuple(wide.labels), truth=wide.truth.values[:, kept]),
        predictions=MultilabelPredictions(
            predicted=predicted,
            scores=None if scores is None else widened(scores, fields.incomplete, np.nan),
            score_kind=kind,
            unanswered=fields.unanswered,
            unscored=None if scores is None else fields.incomplete,
        ),
    )
