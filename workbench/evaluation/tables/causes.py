"""What the errors of a table's rows cost."""

from workbench.core.datasets import ClassDataset
from workbench.core.images import Look
from workbench.core.runs import TableRun
from workbench.evaluation.results.causes import Causes
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.evaluation.tables.rows import TableRows
from workbench.utils.arrays import Floats, Ints, stable_order


class TableCauses(Causes):
    """The metric is a mean over the rows, so a row's gain is its share of the weight times its error."""

    run: TableRun
    result: Result
    items = Sibling[TableRows]()

    @property
    def gain_key(self) -> str:
        return self.items.error_key

    @kept_property
    def error_sizes(self) -> Floats:
        errors, weight = self.items.row_error.astype(float), self.run.dataset.weight
        return errors if weight is None else errors * weight

    def gain(self, errors: Ints) -> float:
        weight = self.run.dataset.weight
        return float(self.error_sizes[errors].sum() / (self.units if weight is None else weight.sum()))

    def looks(self, items: Ints) -> list[Look]:
        return [Look(source) for source in map(self.items.picture, items.tolist()) if source]

    @property
    def labels(self) -> Ints:
        return self.run.dataset.truth if isinstance(self.run.dataset, ClassDataset) else super().labels

    def _worst_first(self, items: Ints) -> Ints:
        return items[stable_order(-self.items.row_loss[items].astype(float))]
