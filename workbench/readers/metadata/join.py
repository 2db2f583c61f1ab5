"""Joining a table of metadata to runs, with the account of what joined."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.datasets import ImageDataset
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.core.runs import ImageRun, RankingRun, Run, TableRun, sharing_datasets
from workbench.readers.column_names import SLICING_ROLE
from workbench.readers.metadata.added_columns import Names, added_to_images, added_to_table
from workbench.readers.metadata.image_keys import match_images
from workbench.readers.metadata.matches import Match, NothingJoinsError
from workbench.readers.metadata.row_keys import match_rows
from workbench.readers.tables.builders.source import Source
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Ints
from workbench.utils.text import counted, listed, quoted

_Holder = ImageDataset | Table  # what gains the columns. Runs that share one go on sharing it
_UNJOINED = "metadata-unjoined"


def with_metadata(runs: Sequence[Run], metadata: Table, options: ImportOptions) -> list[Run]:
    """Returns the runs with the metadata's columns, whose values are missing for an item that it lacks.

    Raises `NothingJoinsError` if it joins none of the runs, and `InputError` if a key repeats with other values.
    """
    runs = sharing_datasets(runs)
    matches = match_runs(runs, metadata, options)
    added: dict[_Holder, tuple[_Holder, Names]] = {}
    for holder, match in matches.items():
        if match.count:
            match.refuse_conflicts(metadata)
        if isinstance(holder, Table):
            added[holder] = added_to_table(holder, metadata, match)
        else:
            added[holder] = added_to_images(holder, metadata, match)

    spare = tuple(_spare_rows_note(runs, matches, metadata))
    joined = []
    for run in runs:
        match, (holder, names) = matches[_holder(run)], added[_holder(run)]
        dataset = (
            replace(run.dataset, source=holder) if isinstance(run, TableRun) and isinstance(holder, Source) else holder
        )
        assert not isinstance(dataset, Table)
        fact = f"metadata {quoted(metadata.path.name)}" + (f" by {match.key_names}" if match.count else "")
        notes = (*match.notes, *_lacking_note(run, match, metadata), *spare, *_renamed_note(names, metadata))
        joined.append(
            replace(
                run,
                dataset=dataset,
                paths=tuple(dict.fromkeys((*run.paths, metadata.path))),
                reading=f"{run.reading} · {fact}",
                inventory=(*run.inventory, *_inventory(metadata, match, names)),
                notes=(*run.notes, *metadata.notes, *notes),
            )
        )
    return joined


def match_runs(runs: Sequence[Run], metadata: Table, options: ImportOptions) -> dict[_Holder, Match]:
    """Returns the match of each dataset of boxes and of each source table. Raises `InputError` if it adds nothing."""
    options, matches = options.for_file(metadata.path), dict[_Holder, Match]()
    for run in runs:
        if (holder := _holder(run)) in matches:
            continue
        if isinstance(run, ImageRun):
            matches[holder] = match_images(run, metadata, options)
        else:
            assert isinstance(run, TableRun)
            assert isinstance(holder, Table)
            matches[holder] = match_rows(run, holder, metadata, options)
    if not any((matches[_holder(run)].rows[_items(run)] >= 0).any() for run in runs):
        raise NothingJoinsError(
            f"Nothing in the metadata {metadata.path.name} joins: {matches[_holder(runs[0])].failure}"
        )
    if not any(list(match.further_columns(metadata)) for match in matches.values() if match.count):
        raise InputError(
            f"The metadata {metadata.path.name} has no columns to add: {listed(metadata.headers)} only names the items."
        )
    return matches


def _holder(run: Run) -> _Holder:
    holder = run.dataset.source if isinstance(run, TableRun) else run.dataset
    assert isinstance(holder, ImageDataset | Table)
    return holder


def _items(run: Run) -> Ints:
    """Returns the places in a match of the run's rows, queries or images."""
    if isinstance(run, ImageRun):
        return np.arange(len(run.dataset.images))
    assert isinstance(run, TableRun)
    return run.dataset.source_rows


def _noun(run: Run) -> str:
    return "image" if isinstance(run, ImageRun) else "query" if isinstance(run, RankingRun) else "row"


def _lacking_note(run: Run, match: Match, metadata: Table) -> Iterator[Note]:
    items = _items(run)
    if not len(lacking := np.flatnonzero(match.rows[items] < 0)):
        return
    if isinstance(run, ImageRun):
        first = quoted(run.dataset.images.names[lacking[0]])
    elif isinstance(run, RankingRun):
        first = quoted(run.dataset.queries[lacking[0]])
    else:
        assert isinstance(run, TableRun)
        first = f"{run.dataset.source.place_name} {run.dataset.source.place(items[lacking[0]])}"
    share = f"{len(lacking):,} of {counted(len(items), _noun(run))}"
    message = f"{metadata.path.name} has nothing on {share} (first: {first}), so its columns are empty there."
    yield Note(_UNJOINED, message if match.count else f"{message} Nothing joins: {match.failure}")


def _spare_rows_note(runs: Sequence[Run], matches: dict[_Holder, Match], metadata: Table) -> Iterator[Note]:
    """One table may cover several splits, so a row is spare only if no run has it."""
    is_spare = np.ones(metadata.rows, dtype=bool)
    for match in matches.values():
        is_spare &= ~np.isin(match.first_rows, match.rows[match.rows >= 0])
    if is_spare.any():
        row, match = int(np.argmax(is_spare)), max(matches.values(), key=lambda each: each.count)
        share = f"{int(is_spare.sum()):,} of {counted(metadata.rows, 'row')}"
        first = f"{quoted(match.key_text(row))}, {metadata.place_name} {metadata.place(row)}"
        yield Note(_UNJOINED, f"In {metadata.path.name}, {share} joined no {_noun(runs[0])} (first: {first}).")


def _renamed_note(names: Names, metadata: Table) -> Iterator[Note]:
    if renamed := {column: name for column, name in names.items() if name != column.name}:
        old, new = listed(column.name for column in renamed), listed(renamed.values())
        yield Note("metadata-renamed", f"The run has {old} already, so {metadata.path.name} adds {new} instead.")


def _inventory(metadata: Table, match: Match, names: Names) -> Iterator[InputItem]:
    file = metadata.path.name
    yield InputItem("folder" if metadata.path.is_dir() else "file", file, role="metadata")
    yield from metadata.inventory
    for column in metadata.columns:
        role = "key of the metadata" if column in match.key else SLICING_ROLE if column in names else ""
        yield InputItem("column", column.name, file, role)
