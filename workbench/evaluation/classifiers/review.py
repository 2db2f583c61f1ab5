"""Reviewing the labels of a classifier."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from workbench.core.datasets import ClassDataset
from workbench.core.merges import find_class
from workbench.core.runs import ClassificationRun
from workbench.evaluation.classifiers.classes import ClassifierClasses
from workbench.evaluation.classifiers.rows import ClassifierRows
from workbench.evaluation.classifiers.thresholding import ClassifierThresholding
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.review import SuspectList, Verdict
from workbench.evaluation.tables.review import TableReview
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage_property


class ClassifierReview(TableReview):
    run: ClassificationRun
    items = Sibling[ClassifierRows]()
    thresholding = Sibling[ClassifierThresholding]()
    classes = Sibling[ClassifierClasses]()

    def belief(self, rows: Ints, classes: Ints) -> Floats:
        """Returns how firmly the model gives each row that class, from 0 to 1, whatever the threshold."""
        predictions = self.run.predictions
        if predictions.unscored is None and predictions.unanswered is None:
            return self._belief(rows, classes)
        belief: Floats = (self.items.stated_labels(rows) == classes).astype(float)
        if predictions.unscored is not None:
            has_score, place = ~predictions.unscored[rows], np.cumsum(~predictions.unscored) - 1
            belief[has_score] = self.scored.belief(place[rows[has_score]], classes[has_score])
        return belief

    @abstractmethod
    def _belief(self, rows: Ints, classes: Ints) -> Floats:
        """Returns the `belief` of a run in which no row lacks its answer or its scores."""

    @abstractmethod
    def _best_other_class(self) -> Ints:
        """Returns for each row the class that competes most with its label."""

    def label_choices(self, item: int) -> Mapping[str, Any]:
        return self._label_choices

    @stage_property
    def _label_choices(self) -> Mapping[str, Any]:
        dataset = (self.run.original or self.run).dataset
        assert isinstance(dataset, ClassDataset)
        return {name: name for name in dataset.classes}

    def _predicted_label(self, row: int, target: int | None) -> str | None:
        if self.items.is_unanswered(row):
            return None
        predicted = int(self.thresholding.predicted(np.array([row]))[0]) if target is None else target
        name = self.classes.names[predicted]
        return name if predicted != self.run.dataset.truth[row] and name in self.label_choices(row) else None

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """A row ranks by how much more the models believe in another class than in its label."""
        truth, other_class, everything = self.run.dataset.truth, self._best_other_class(), np.arange(self.units)
        rows = np.flatnonzero(self.belief(everything, other_class) > self.belief(everything, truth))

        def margin(model: Self, own_rows: Ints, places: Ints) -> Floats:
            own_index = np.array(
                [
                    find_class(name, model.classes.names) if model is not self else at
                    for at, name in enumerate(self.classes.names)
                ],
                dtype=float,
            )
            theirs = own_index[other_class[rows[places]]]
            for_other = np.where(np.isnan(theirs), 0, model.belief(own_rows, np.nan_to_num(theirs).astype(int)))
            return for_other - model.belief(own_rows, model.run.dataset.truth[own_rows])

        score = self.mean_over_models(others, margin, rows)
        kept = rows[score > 0]
        return SuspectList.ranked(kept, score[score > 0], [Verdict.PREDICTED_LABEL], other_class[kept])
