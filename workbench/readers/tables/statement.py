"""Saying a Reading: as the options that state it, and in a few words."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from workbench.core.options import OUTPUT_ROLES, Answer, ImportOptions, Role, Task
from workbench.core.reading import ModelColumns, Reading
from workbench.core.remedies import OptionValue
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.table import Table
from workbench.utils.text import counted, quoted

_NAMES_IN_A_SUMMARY = 3
_Stated = TypeVar("_Stated", ImportOptions, Answer)


def answers_for(reading: Reading, table: Table) -> Iterator[Answer]:
    """Yields ever longer answers that may state the Reading. The last says all that options can."""
    roles = [_roles(model, table) for model in reading.models]
    shares_truth = reading.has_one_truth
    shared = [pair for pair in roles[0] if pair[0] is Role.TRUTH] if shares_truth else []
    own = [[pair for pair in pairs if pair not in shared] for pairs in roles]
    columns, model_columns = [*shared, *(pair for pairs in own for pair in pairs)], []
    is_plain = len(own) == 1 or (shares_truth and len({role for pairs in own for role, _ in pairs}) == 1)
    if not is_plain and not reading.labels:
        columns = shared
        model_columns = [
            (model.name, *pair) for model, pairs in zip(reading.models, own, strict=True) for pair in pairs
        ]
    if reading.task is Task.RANKING:
        columns += [(role, name) for role, name in reading.side if role in (Role.QUERY, Role.ITEM)]
    answer = Answer((), tuple(columns), model_columns=tuple(model_columns), label_map=reading.label_map)
    yield answer
    yield replace(answer, positive=reading.positive)
    yield replace(answer, task=reading.task)
    yield (answer := replace(answer, task=reading.task, positive=reading.positive))
    stated = {role for pairs in roles for role, _ in pairs}
    absent = [role for role in (*OUTPUT_ROLES, Role.LOWER) if role not in stated]
    yield replace(answer, columns=(*answer.columns, *((role, "") for role in absent)))


def _roles(model: ModelColumns, table: Table) -> list[tuple[Role, str]]:
    by_role: dict[Role, list[str]] = {}
    for role, name in model.roles:
        by_role.setdefault(role, []).append(name)
    return [(role, name) for role, names in by_role.items() for name in _patterns(names, role, table)]


def _patterns(names: Sequence[str], role: Role, table: Table) -> Sequence[str]:
    """Returns the name of the columns' list, or a glob such as prob_* that matches just them, or else their names."""
    if len(names) == 1:
        column = next((own for own in table.columns if own.name == names[0]), None)
        return [column.written_name if column and not column.element else names[0]]
    columns: list[Column] = list(map(table.column, names))
    if columns[0].element:
        return [columns[0].written_name]
    names = [column.written_name for column in columns]
    prefix = os.path.commonprefix(names)  # noqa: RUF071
    suffix = os.path.commonprefix([name[len(prefix) :][::-1] for name in names])[::-1]  # noqa: RUF071
    pattern = f"{glob.escape(prefix)}*{glob.escape(suffix)}"
    return [pattern] if set(table.matching(pattern, role)) == set(columns) else names


def with_answer(options: _Stated, answer: Answer) -> _Stated:
    """Returns the options, or an earlier answer, with the answer filling in what they leave open."""
    return replace(
        options,
        columns=tuple(dict.fromkeys((*options.columns, *answer.columns))),
        model_columns=options.model_columns or answer.model_columns,
        task=options.task or answer.task,
        positive=options.positive or answer.positive,
        scores=options.scores or answer.scores,
        exact_labels=options.exact_labels or answer.exact_labels,
        label_map=options.label_map or answer.label_map,
    )


def added_options(options: ImportOptions, answer: Answer, file: str = "") -> tuple[OptionValue, ...]:
    """Returns what must be added to the options to give the answer. With a `file`, the columns are only its own."""
    stated = {(role, name.casefold()) for role, name in options.columns}
    columns = [f"{role}={name}" for role, name in answer.columns if (role, name.casefold()) not in stated]
    columns += [] if options.model_columns else [f"{model}.{role}={name}" for model, role, name in answer.model_columns]
    values = [OptionValue("column", f"{file}:{text}" if file else text) for text in columns]
    for name in ("task", "positive", "scores"):
        if getattr(answer, name) and not getattr(options, name):
            values.append(OptionValue(name, str(getattr(answer, name))))
    if answer.exact_labels and not options.exact_labels:
        values.append(OptionValue("exact_labels"))
    pairs = () if options.label_map else answer.label_map
    return (*values, *(OptionValue("map", f"{label}={true_label}") for label, true_label in pairs))


def title_of(reading: Reading) -> str:
    """Returns a phrase such as "2 models predict intent"."""
    count, truths = len(reading.models), [name for model in reading.models for name in model.truth]
    subject = counted(len(reading.labels), "label") if len(reading.models[0].truth) > 1 else _joined(truths)
    title = f"{'One model predicts' if count == 1 else f'{count} models predict'} {subject or 'the listed pairs'}"
    return f"{title}, with labels mapped" if any(label != own for label, own in reading.label_map) else title


def summary_of(reading: Reading, answer: Answer) -> str:
    """Returns a phrase such as "prob predicts sepsis", with whatever else the answer has to state."""
    roles = [*answer.columns, *((role, name) for _, role, name in answer.model_columns)]
    outputs = [name for role, name in roles if role in OUTPUT_ROLES and role is not Role.CONFIDENCE and name]
    truths = _joined([name for role, name in roles if role is Role.TRUTH]) or "the listed pairs"
    parts = [f"{_joined(outputs)} {'predicts' if len(outputs) == 1 else 'predict'} {truths}"]
    if reading.task is Task.RANKING:
        parts[0] += f" for each {dict(reading.side)[Role.QUERY]}"
    elif answer.task and reading.task is not Task.BINARY:
        parts.append(
            {Task.REGRESSION: "as a quantity", Task.MULTILABEL: "as sets of labels"}.get(reading.task, "as classes")
        )
    if answer.positive:
        parts.append(f"with {answer.positive} as the positive class")
    if reading.label_map:
        parts.append(_map_summary(reading))
    return ", ".join(parts)


def _joined(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    if len(names) > _NAMES_IN_A_SUMMARY:
        names = [*names[: _NAMES_IN_A_SUMMARY - 1], counted(len(names) - _NAMES_IN_A_SUMMARY + 1, "other")]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def _map_summary(reading: Reading) -> str:
    changes = [(label, true_label) for label, true_label in reading.label_map if label != true_label]
    if not changes:
        return f"with {quoted(reading.label_map[0][0])} as a class of its own"
    shown = changes if len(changes) <= 2 else changes[:1]
    words = " and ".join(f"{quoted(label)} as {quoted(own) if own else 'missing'}" for label, own in shown)
    return f"reading {words}" + (f", and {len(changes) - 1:,} more like it" if len(shown) < len(changes) else "")
