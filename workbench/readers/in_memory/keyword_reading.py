"""The Reading that the keywords state. Their columns have their roles, and their labels are taken literally."""

from dataclasses import replace

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions, MemoryTable, Role, Task
from workbench.core.reading import LabelMatching, ModelColumns, Reading
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.in_memory.sources import Source
from workbench.readers.tables.cells.spelling import opposite
from workbench.readers.tables.formats.memory import table_in_memory
from workbench.readers.tables.one_table import OneTable
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.class_labels import classes_of, labels_of, named_positive, rarer_class
from workbench.readers.tables.propose.models import forecast_models, stated_outputs
from workbench.readers.tables.propose.tasks import possible_tasks
from workbench.readers.tables.propose.wide import wide_proposal


def keyword_reading(source: Source, given: MemoryTable, options: ImportOptions) -> Reading:
    """Returns the Reading of the table that the keywords have made. The options hold their roles."""
    readings = OneTable(table_in_memory(given), None, replace(options, exact_labels=True)).readings()
    if readings.is_ranking:
        return readings.proposals[0].reading
    candidates = readings.candidates
    wide = wide_proposal(candidates) if source.has_several_labels else None
    reading = wide.reading if wide else _of_one_label(candidates, source)
    # A frame's own column of weights counts only if it is given as sample_weight.
    side = tuple(pair for pair in reading.side if pair[0] is not Role.WEIGHT or options.states(Role.WEIGHT))
    return replace(reading, side=side, label_matching=LabelMatching.LITERAL)


def _of_one_label(candidates: Candidates, source: Source) -> Reading:
    options, table = candidates.options, candidates.table
    names = {role: table.named(name).name for role, name in source.roles if name}
    (truth,) = candidates.named([names[Role.TRUTH]])
    tasks, doubt = possible_tasks(candidates, truth, with_bare=False)
    if doubt:
        choices = [OptionValue("task", "regression")], " or ", [OptionValue("task", "multiclass")]
        raise InputError(doubt, remedy("Add ", *choices, "."))
    if tasks == [Task.REGRESSION]:
        models = forecast_models(candidates, truth, stated_outputs(candidates, truth, None))
        return candidates.reading(Task.REGRESSION, [replace(models[0], name="")])

    model = ModelColumns(
        truth=(truth.name,),
        predicted=(names[Role.PREDICTED],) if Role.PREDICTED in names else (),
        score=names.get(Role.SCORE, ""),
        confidence=names.get(Role.CONFIDENCE, ""),
        class_scores=tuple((label, table.named(name).name) for label, name in source.class_scores),
        score_kind=options.scores,
    )
    reading = replace(candidates.reading(Task.MULTICLASS, [model]), label_matching=LabelMatching.LITERAL)
    classes = classes_of(candidates, reading)
    if options.task == Task.MULTICLASS or not classes or (options.task is None and len(classes) > 2):
        return reading
    classes = [*classes, opposite(classes[0])][:2]
    positive = (
        options.positive or named_positive(classes) or rarer_class(classes, labels_of(candidates, reading).counts[0])
    )
    return replace(reading, task=Task.BINARY, positive=positive)
