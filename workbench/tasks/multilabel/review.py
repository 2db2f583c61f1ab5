"""Reviewing the labels of a multilabel model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from workbench.core.datasets import MultilabelDataset
from workbench.core.merges import Merges, merged_classes
from workbench.core.runs import MultilabelRun, Run
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.review import SuspectList, Verdict
from workbench.evaluation.tables.review import TableReview
from workbench.tasks.multilabel.classes import MultilabelClasses
from workbench.tasks.multilabel.rows import MultilabelRows
from workbench.tasks.multilabel.thresholding import MultilabelThresholding
from workbench.utils.arrays import Bools, Floats, Ints


class MultilabelReview(TableReview):
    run: MultilabelRun
    items = Sibling[MultilabelRows]()
    thresholding = Sibling[MultilabelThresholding]()
    classes = Sibling[MultilabelClasses]()

    def merged(self, run: MultilabelRun, merges: Merges) -> Run:
        """A row has a merged label if it has any of its members, with the highest of their scores."""
        classes, new_index = merged_classes(run.dataset.classes, merges)

        def joined(values: Any) -> Any:
            return (
                None
                if values is None
                else np.array([values[new_index == at].max(axis=0) for at in range(len(classes))])
            )

        predictions = replace(
            run.predictions, predicted=joined(run.predictions.predicted), scores=joined(run.predictions.scores)
        )
        return replace(
            run, dataset=replace(run.dataset, classes=classes, truth=joined(run.dataset.truth)), predictions=predictions
        )

    def label_choices(self, item: int) -> Mapping[str, Any]:
        """Each adds or removes one label. Merged labels cannot be told apart, so then there are none."""
        original = (self.run.original or self.run).dataset
        if not isinstance(original, MultilabelDataset) or original.classes != self.classes.names:
            return {}
        truth, each_label = self.run.dataset.truth[:, item], np.arange(len(self.classes.names))
        return {
            f"{'Remove' if truth[index] else 'Add'} {name}": self._names_of(truth != (each_label == index))
            for index, name in enumerate(self.classes.names)
        }

    def _names_of(self, has_label: Bools) -> tuple[str, ...]:
        return tuple(self.classes.names[index] for index in np.flatnonzero(has_label).tolist())

    def _predicted_label(self, row: int, target: int | None) -> tuple[str, ...] | None:
        choices = list(self.label_choices(row).values())
        if not choices or self.items.is_unanswered(row) or (target is None and self.items.row_score[row]):
            return None
        return (
            self._names_of(self.thresholding.predicted(slice(row, row + 1))[:, 0])
            if target is None
            else tuple(choices[target])
        )

    def _doubt(self, labels: Ints | slice, rows: Ints | slice) -> Floats:
        """How firmly the model contradicts each of those labels of those rows, from -1 to 1."""
        scores, unanswered = self.run.predictions.scores, self.run.predictions.unanswered
        if scores is not None and self.thresholding.scores_are_probabilities:
            belief = np.nan_to_num(scores[labels, rows], nan=0.5)
        else:
            belief = self.thresholding.predicted()[labels, rows] * 1.0
        if unanswered is not None:
            belief = np.where(unanswered[rows], 0.5, belief)
        return np.where(self.run.dataset.truth[labels, rows], 1 - 2 * belief, 2 * belief - 1)

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """A row ranks by its most contradicted label, which is the one that is proposed to change."""
        doubt = self._doubt(slice(None), slice(None))
        rows = np.flatnonzero(doubt.max(axis=0) > 0)
        labels = doubt[:, rows].argmax(axis=0)
        alike = [each for each in others if each.classes.names == self.classes.names]
        score = self.mean_over_models(alike, lambda model, own, places: model._doubt(labels[places], own), rows)
        return SuspectList.ranked(rows[score > 0], score[score > 0], [Verdict.PREDICTED_LABEL], labels[score > 0])
