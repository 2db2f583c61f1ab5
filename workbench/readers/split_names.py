"""Models and splits as file names show them: old_valid.csv and old_test.csv, or old/valid.csv and old/test.csv."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.core.runs import Run
from workbench.readers.files import plain_path, unpacked_name

_SPLIT_WORD = re.compile(
    r"(?<![a-z])(train|training|val|valid|validation|dev|test|testing|holdout)(?![a-z])", re.IGNORECASE
)


def model_names(paths: Sequence[Path]) -> list[str]:
    """Returns each file's name without the word for its split, and with its folder's name where that is needed."""
    parts = [_model_and_split(path) for path in paths]
    if len(set(parts)) == len(parts) and all(model for model, _ in parts):
        return [model for model, _ in parts]
    folders = [plain_path(path).parent.name for path in paths]
    if len(set(folders)) == 1:
        return [model or "model" for model, _ in parts]
    return [f"{folder}/{model}" if model else folder for folder, (model, _) in zip(folders, parts, strict=True)]


def with_splits_from_names(runs: Sequence[Run]) -> list[Run]:
    """Returns the runs as splits of their models, where the names show a model with two splits. Names are kept."""
    files = Counter(run.paths[0] for run in runs)
    named = [run for run in runs if run.split is None and _model_and_split(run.paths[0])[1]]
    paths = list(dict.fromkeys(run.paths[0] for run in named))
    of_file = dict(zip(paths, model_names(paths), strict=True))

    def model_of(run: Run) -> str:
        if files[run.paths[0]] == 1:
            return of_file[run.paths[0]]
        return run.model if len(set(of_file.values())) == 1 else f"{of_file[run.paths[0]]}/{run.model}"

    found = {run: (model_of(run), _model_and_split(run.paths[0])[1]) for run in named}
    kinds = Counter((model, Split.named(split)) for model, split in found.values())
    splits_of_model = Counter(model for model, _ in kinds)
    if max(kinds.values(), default=0) > 1 or max(splits_of_model.values(), default=0) < 2:
        return list(runs)

    def marked(run: Run) -> Run:
        model, split = found[run]
        note = Note("split-guessed", f'By its name, {run.paths[0].name} is the {split} split of "{model}".')
        return replace(run, model=model, split=split, notes=(*run.notes, note))

    return [marked(run) if run in found else run for run in runs]


def _model_and_split(path: Path) -> tuple[str, str]:
    """The split is empty unless exactly one word names one."""
    stem = unpacked_name(path).stem
    if len(splits := _SPLIT_WORD.findall(stem)) != 1:
        return stem, ""
    before, _, after = (part.strip("-_. ") for part in _SPLIT_WORD.split(stem))
    split = Split.named(splits[0])
    return "_".join(filter(None, (before, after))), str(split)
