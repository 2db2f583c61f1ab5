"""How y_true, y_score, y_pred and sample_weight go together with each other and with the positional arguments."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.in_memory.coco import Coco, as_coco
from workbench.readers.in_memory.files import plain_frame
from workbench.readers.in_memory.keyword_table import ROLES, Argument, KeywordTable, checked_weights
from workbench.readers.in_memory.sources import Source, models_in, source_of
from workbench.readers.in_memory.values import (
    as_column,
    as_values,
    check_rows,
    distinct_labels,
    refuse_crossed_indexes,
)
from workbench.utils.text import listed

_OUTPUTS = ("y_score", "y_pred")


@dataclass(frozen=True, eq=False)
class Inputs:
    """The data of one call, before any of it is written."""

    models: list[Source]
    splits: dict[str, Source]
    truth: Source | None
    names: Mapping[int, str] | None  # of the classes, by their ids
    implied: dict[str, Any] = field(default_factory=dict)  # options that follow from the keywords
    notes: tuple[Note, ...] = ()

    @property
    def predictions(self) -> list[Source]:
        return [*self.models, *self.splits.values()]


def with_keywords(inputs: Inputs, keywords: Mapping[str, Any], options: ImportOptions) -> Inputs:
    """Returns the inputs with the keywords worked in, or raises `InputError` if they do not go together.

    The `keywords` are those of `ROLES` that were given.
    """
    keywords = dict(keywords)
    for keyword in keywords:
        if options.states(ROLES[keyword]) or (keyword == "y_score" and options.states(Role.PROBABILITIES)):
            raise InputError("", remedy(f"Give {keyword} or its role in ", OptionValue("column"), ", not both."))
    if "y_true" in keywords and inputs.truth:
        raise InputError("The truth was given twice. Give y_true or truth, not both.")
    inputs = _with_detections(inputs, keywords)
    if any(keyword in keywords for keyword in _OUTPUTS) or _names_a_column(keywords.get("y_true"), inputs):
        return _as_tables(inputs, keywords, options)

    if "y_true" in keywords:
        inputs = replace(inputs, truth=source_of(keywords["y_true"], "truth", "y_true"))
        if not inputs.predictions and not isinstance(inputs.truth and inputs.truth.content, Coco | Path):
            raise InputError("y_true needs predictions beside it. Add y_score or y_pred.")
    _check_against_truth(inputs)
    return _with_weights(inputs, keywords["sample_weight"]) if "sample_weight" in keywords else inputs


def _with_detections(inputs: Inputs, keywords: dict[str, Any]) -> Inputs:
    """Takes COCO results out of the keywords. They have both classes and scores, so either keyword will do."""
    truth = inputs.truth.content if inputs.truth else keywords.get("y_true")
    has_boxes = isinstance(truth, Coco) or as_coco(truth, "") is not None
    for keyword in filter(keywords.__contains__, _OUTPUTS):
        given = keywords[keyword]
        parts = [given, *given.values()] if isinstance(given, Mapping) else [given]
        if has_boxes or any(as_coco(each, keyword) for each in parts):
            if inputs.models:
                raise _predictions_twice(keyword)
            inputs = replace(inputs, models=models_in(keywords.pop(keyword), keyword, has_truth=True))
    return inputs


def _names_a_column(y_true: Any, inputs: Inputs) -> bool:
    """Text is a column's name unless it is evidently a path."""
    if not isinstance(y_true, str):
        return False
    frames = [each.content for each in inputs.predictions if isinstance(each.content, pd.DataFrame)]
    is_path = bool(Path(y_true).suffix) or os.path.exists(y_true)  # noqa: PTH110
    return not is_path or any(y_true in (*frame.columns, *frame.index.names) for frame in frames)


def _as_tables(inputs: Inputs, keywords: dict[str, Any], options: ImportOptions) -> Inputs:
    """Puts each model's truth and outputs into one table, so that nothing is left to join or to guess."""
    if inputs.truth:
        keywords["y_true"] = inputs.truth.content
    if "y_true" not in keywords:
        keyword = next(iter(keywords))
        raise InputError(f"{keyword} needs the truth beside it. Write evaluate(y_true=..., {keyword}=...).")
    by_model = _by_model(keywords)
    if len(inputs.predictions) > 1 and (arrays := [k for k, each in keywords.items() if not isinstance(each, str)]):
        raise InputError(f"Beside several tables, {arrays[0]} must be the name of a column that each of them has.")
    if by_model and inputs.splits:
        raise InputError("", remedy("A dict of models cannot be given with ", OptionValue("split"), "."))
    tables: list[KeywordTable] = []

    def table(source: Source | None, model: Any = None) -> Source:
        frame = _frame_of(source, keywords)
        arguments = {}
        for keyword, given in keywords.items():
            if model is None or keyword not in _OUTPUTS:
                arguments[keyword] = _argument(keyword, keyword, given, frame)
            elif model in given:
                arguments[keyword] = _argument(keyword, f"{keyword}[{model!r}]", given[model], frame)
        if frame is not None and model is not None:
            # The columns of the other models would be taken for features.
            named = {each for k in _OUTPUTS for each in keywords.get(k, {}).values() if isinstance(each, str)}
            frame = frame.drop(columns=list(named - {each.column for each in arguments.values()}), errors="ignore")
        tables.append(made := KeywordTable(frame, arguments, options, inputs.names))
        name = str(model) if model is not None else source.name if source else "predictions"
        return Source(name, made.frame, "predictions", tuple(made.roles), made.class_scores, made.has_several_labels)

    sources: list[Source | None] = list(inputs.models) if inputs.predictions else [None]
    models = [table(source, model) for source in sources for model in by_model or [None]]
    splits = {name: table(source) for name, source in inputs.splits.items()}
    return Inputs(
        models,
        splits,
        truth=None,
        names=tables[0].names,
        implied={name: value for name in ("task", "positive") if (value := _agreed(tables, name))},
        notes=next((tuple(each.notes) for each in tables if each.notes), ()),
    )


def _agreed(tables: list[KeywordTable], option: str) -> str | None:
    values = {str(value) for each in tables if (value := getattr(each, option))}
    return values.pop() if len(values) == 1 else None


def _by_model(keywords: Mapping[str, Any]) -> list[Any]:
    """Returns the models that the dicts among y_score and y_pred name, or none if neither is a dict."""
    outputs = {keyword: keywords[keyword] for keyword in _OUTPUTS if keyword in keywords}
    dicts = {keyword: each for keyword, each in outputs.items() if isinstance(each, Mapping)}
    if dicts and len(dicts) < len(outputs):
        raise InputError("If one of y_score and y_pred is a dict by model name, the other must be one too.")
    for keyword, each in dicts.items():
        if not each or None in each:
            raise InputError(f"{keyword} is a dict, so it must name each of its models, and at least one.")
    if len(dicts.get("y_score", ())) > 1 and not isinstance(truth := keywords["y_true"], str | os.PathLike):
        labels = distinct_labels(as_column(as_values(truth, "y_true"), "y_true"))
        if labels and len(labels) > 1 and set(labels) <= dicts["y_score"].keys():
            raise InputError(
                "The keys of y_score are the classes of y_true, but a dict holds several models. "
                "Pass a score for each class as pandas.DataFrame(y_score)."
            )
    return list(dict.fromkeys(model for each in dicts.values() for model in each))


def _frame_of(source: Source | None, keywords: Mapping[str, Any]) -> pd.DataFrame | None:
    if source is None:
        return None
    if isinstance(source.content, pd.DataFrame):
        return source.content
    if named := {keyword: each for keyword, each in keywords.items() if isinstance(each, str)}:
        raise _needs_a_frame(named)
    raise _predictions_twice(next(keyword for keyword in _OUTPUTS if keyword in keywords))


def _argument(keyword: str, name: str, given: Any, frame: pd.DataFrame | None) -> Argument:
    if isinstance(given, str) and frame is not None:
        frame = plain_frame(frame)
        if given not in frame.columns:
            raise InputError(f"{name}={given!r} names no column. The columns are {listed(frame.columns, 20)}.")
        return Argument(name, frame[given], given)
    if isinstance(given, str | os.PathLike):
        raise InputError(
            f"{name} takes values, or the name of a column of a DataFrame that is the first argument. "
            "Give files as in evaluate(predictions, truth=path)."
        )
    return Argument(name, as_values(given, name))


def _needs_a_frame(named: Mapping[str, str]) -> InputError:
    keyword, name = next(iter(named.items()))
    roles = [OptionValue("column", f"{ROLES[each]}={column}") for each, column in named.items()]
    return InputError(
        f"{keyword}={name!r} can name a column only in a DataFrame.", remedy("For a file, write ", roles, ".")
    )


def _predictions_twice(keyword: str) -> InputError:
    return InputError(
        f"The predictions were given twice, as {keyword} and in another argument. "
        f"Write evaluate(y_true=..., {keyword}=...). Only a DataFrame of further columns may come before these."
    )


def _check_against_truth(inputs: Inputs) -> None:
    """Tables, and Series with a named index, may be joined by id, which is for the readers to check."""
    if (truth := inputs.truth) is None or isinstance(truth.content, Path | Coco):
        return
    if isinstance(truth.content, pd.DataFrame | pd.Series) and any(truth.content.index.names):
        return
    for each in inputs.models:
        refuse_crossed_indexes(each.argument, each.content, truth.argument, truth.content)
        if isinstance(each.content, Coco) and not each.content.document:
            raise InputError(f"{each.argument} has no rows.")
        if not isinstance(each.content, Path | Coco) and not isinstance(truth.content, pd.DataFrame):
            check_rows({each.argument: each.content, truth.argument: truth.content})


def _with_weights(inputs: Inputs, given: Any) -> Inputs:
    """The weights go with the rows of the predictions, or with those of the truth if the predictions are in files."""
    everything = [*inputs.predictions, *filter(None, [inputs.truth])]
    if any(isinstance(each.content, Coco) for each in everything):
        raise InputError("sample_weight applies to tables. Boxes have no weights.")
    if isinstance(given, str):
        return _with_roles(inputs, (Role.WEIGHT, given))
    if inputs.splits:
        raise InputError("Beside splits, sample_weight must be the name of a column that each of them has.")
    weights = as_values(given, "sample_weight")

    def weighted(source: Source, keyword: str, column: str) -> Source:
        assert not isinstance(source.content, Path | Coco)
        check_rows({source.argument: source.content, "sample_weight": weights})
        if isinstance(values := source.content, np.ndarray):
            values = pd.DataFrame(values) if values.dtype.names else as_column(values, source.argument)
        frame = values if isinstance(values, pd.DataFrame) else values.to_frame(keyword)
        return replace(source, content=frame.assign(**{column: np.asarray(checked_weights(weights))}))

    if inputs.models and not any(isinstance(each.content, Path) for each in inputs.models):
        column = "sample_weight"
        inputs = replace(inputs, models=[weighted(each, "y_pred", column) for each in inputs.models])
    elif inputs.truth and not isinstance(inputs.truth.content, Path):
        column = "sample_weight_"  # the file may have a column of the plain name, which would win
        inputs = replace(inputs, truth=weighted(inputs.truth, "y_true", column))
    else:
        raise InputError("sample_weight can hold values only beside data in memory. For a file, name its column.")
    return _with_roles(inputs, (Role.WEIGHT, column))


def _with_roles(inputs: Inputs, *roles: tuple[Role, str]) -> Inputs:
    if not inputs.predictions:
        raise InputError("sample_weight needs predictions beside it. Add y_true, and y_score or y_pred.")
    return replace(
        inputs,
        models=[replace(each, roles=roles) for each in inputs.models],
        splits={name: replace(each, roles=roles) for name, each in inputs.splits.items()},
    )
