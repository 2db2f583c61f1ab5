"""The bootstrap and the supports of a result from a table."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from workbench.core.runs import TableRun
from workbench.evaluation.results.part import Part, Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.sampling import Replicates, SamplingDesign, Uncertainty
from workbench.evaluation.tables.rows import TableRows
from workbench.metrics.bootstrap import (
    FEW_REPLICATES,
    MANY_REPLICATES,
    Resampler,
    sample_keeping,
    standing_for_all,
)
from workbench.metrics.support import Support
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage_property
from workbench.utils.progress import Progress
from workbench.utils.text import plural

_ROWS_DRAWN = 200_000
_FEWEST_GROUPS_DRAWN = 500
_DRAWS = 5_000_000


class TableUncertainty(Uncertainty, Part):
    """By default a replicate scores the whole run afresh under new weights. A task may know a quicker way."""

    run: TableRun
    result: Result
    items = Sibling[TableRows]()

    @stage_property
    def design(self) -> SamplingDesign:
        dataset = self.run.dataset
        return SamplingDesign(len(dataset), dataset.weight, dataset.groups)

    @property
    def is_sampled(self) -> bool:
        """Whether there are so many rows that the bootstrap works on a sample of them."""
        return self.design.units > _ROWS_DRAWN

    def replicates(self, progress: Progress, *, only: str | None = None, kept: Ints | None = None) -> dict[str, Floats]:
        """If the run `is_sampled`, the sample holds the `kept` rows, and only the replicates' spread is the whole's."""
        units = min(self.design.units, _ROWS_DRAWN)
        count = FEW_REPLICATES if only else int(np.clip(_DRAWS // units, FEW_REPLICATES, MANY_REPLICATES))
        if not self.is_sampled:
            return self.design.bootstrap(self._whole_resampler(only), count, progress)
        rows, chance = self._sample(np.empty(0, int) if kept is None else kept)
        part = self.of(self.result.on_units(rows))
        return part.design.bootstrap(standing_for_all(part._whole_resampler(only), chance), count, progress)

    def _sample(self, kept: Ints) -> tuple[Ints, Floats]:
        """Returns the rows of the bootstrap's sample, and each one's chance of being in it. No group is split."""
        design = self.design
        if design.is_independent:
            return sample_keeping(design.units, _ROWS_DRAWN, kept)
        group, count = design.group_numbers, int(design.group_numbers.max()) + 1
        size = max(count * _ROWS_DRAWN // design.units, _FEWEST_GROUPS_DRAWN)
        if size >= count:
            return np.arange(design.units), np.ones(design.units)
        needed = np.unique(group[kept])
        # Where so many groups hold kept rows, a plain sample has enough of them.
        taken, chance = sample_keeping(count, size, needed if len(needed) <= size // 2 else needed[:0])
        rows = np.flatnonzero(np.isin(group, taken))
        return rows, chance[np.searchsorted(taken, group[rows])]

    def _whole_resampler(self, only: str | None) -> Resampler:
        """Groups rule out DeLong's interval, so an AUC that is too slow to resample moves by its rows' influences."""
        if only and (value_of := self.shortcut(only)):
            return lambda times: {only: value_of(self.weights(times))}
        resample, influences = self.resampler(), {} if self.design.is_independent else self.auc_influences()
        values = {key: self.result.metrics[key] or 0.0 for key in influences}

        def with_areas(times: Floats) -> Mapping[str, Any]:
            areas = {key: values[key] + (times / (times.mean() or 1) - 1) @ each for key, each in influences.items()}
            return {**areas, **drawn} if (drawn := resample(times)) else {}

        return with_areas if influences else resample

    def shortcut(self, key: str) -> Callable[[Floats], float | None] | None:
        """Returns a function from the rows' weights to that metric, if it is quicker alone than with all the others."""
        statistic = self.unit_statistics().get(key)
        return statistic.value if statistic else None

    def resampler(self) -> Resampler:
        result, run = self.result, self.run

        def resample(times: Floats) -> dict[str, Any]:
            if not (weight := self.weights(times)).any():
                return {}
            drawn = type(result)(replace(run, dataset=replace(run.dataset, weight=weight)), result.settings, result)
            if drawn.classes:
                return drawn.metrics | {"classes": drawn.classes.table.columns[drawn.classes.key]}
            return drawn.metrics

        return resample

    def weights(self, times: Floats) -> Floats:
        """Returns each row's weight in a replicate in which it counts so many times."""
        weight = self.run.dataset.weight
        return times if weight is None else times * weight

    def auc_influences(self) -> dict[str, Floats]:
        influences = self.scored._auc_influences()
        return {key: self.run.predictions.on_all_rows(influence, 0) for key, influence in influences.items()}

    def _auc_influences(self) -> dict[str, Floats]:
        """Returns the `auc_influences` of a run in which no row lacks its scores."""
        return {}

    def replicates_beside(self, other: Self, progress: Progress) -> tuple[Replicates, Replicates] | None:
        if not self.is_sampled:
            return None
        # A plain sample could miss the few rows that make all of the difference.
        kept = self.units_that_differ(other)
        return self.replicates(progress, kept=kept), other.replicates(progress, kept=kept)

    def units_that_differ(self, other: Self) -> Ints:
        """Returns the rows that another run on the same rows answers differently.

        If they would fill over half of the bootstrap's sample, they are those that differ most. Rows that one run
        gets right and the other wrong come first.
        """
        distance = np.abs(self.items.row_loss - other.items.row_loss)
        if self.items.row_score.dtype == bool:
            distance[self.items.row_score != other.items.row_score] = np.inf
        rows, most = np.flatnonzero(distance), _ROWS_DRAWN // 2
        return rows if len(rows) <= most else np.argpartition(distance, -most)[-most:]

    def with_scored_rows(self, by_counts: Resampler, by_scores: Resampler) -> Resampler:
        """Returns one resampler from that of all the rows, and one that takes the weights of the rows with scores."""
        unscored = self.run.predictions.unscored
        scored = slice(None) if unscored is None else ~unscored

        def resample(times: Floats) -> dict[str, Any]:
            if not (weight := self.weights(times)).any():
                return {}
            of_scores = by_scores(weight[scored]) if weight[scored].any() else {}
            return {**by_counts(times), **of_scores}

        return resample

    def support(self, key: str) -> Support:
        if key in self.result.score_keys and self.run.predictions.unscored is not None:
            return self.scored.support(key)
        support = self.supports.get(key, self.row_support)
        if self.design.effective_groups is None:
            return support
        return replace(
            support, trials=min(support.count, round(self.groups_behind.get(key, self.design.effective_groups)))
        )

    @kept_property
    def groups_behind(self) -> dict[str, float]:
        """The effective number of groups behind each metric that does not count every row."""
        return {}

    @kept_property
    def supports(self) -> dict[str, Support]:
        """The supports of the metrics that do not count every row."""
        return {}

    @stage_property
    def row_support(self) -> Support:
        weight = self.design.relative_weight
        count = self.design.units if weight is None else weight.sum() ** 2 / (weight @ weight)
        return Support.of(count, self.design.effective(plural(self.result.unit_noun)))
