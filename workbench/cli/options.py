"""The command line's options, made from their declarations, and the help that lists them in groups."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from workbench.core.option_fields import Option, options_of
from workbench.core.options import ImportOptions
from workbench.readers.samples import SAMPLES
from workbench.workspace.arguments import request_for
from workbench.workspace.request import Request
from workbench.workspace.state import OPTIONS


class GroupedOption(click.Option):
    def __init__(self, flags: Sequence[str], group: str = "Options", **details: Any) -> None:
        super().__init__(flags, **details)
        self.group = group


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups[parameter.group if isinstance(parameter, GroupedOption) else "Options"].append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=32)


def input_parameters() -> list[click.Parameter]:
    """Returns the files and the options that every command takes. Their values are left as text."""
    samples = f"One of: {', '.join(sample.name for sample in SAMPLES)}."
    reading = {each.name for each in options_of(ImportOptions)}
    parameters: list[click.Parameter] = [
        click.Argument(["files"], nargs=-1, type=Path),
        GroupedOption(["--sample"], "Reading the files", help=samples, metavar="NAME"),
    ]
    parameters += parameters_of([each for each in OPTIONS.values() if each.name in reading], "Reading the files")
    return parameters + parameters_of([each for each in OPTIONS.values() if each.name not in reading], "Scoring them")


def parameters_of(options: Iterable[Option], group: str) -> list[click.Parameter]:
    """Returns a parameter for each option, under that heading of the help."""
    parameters: list[click.Parameter] = []
    for each in options:
        flag = each.name.replace("_", "-")
        if each.parse is bool:
            parameters.append(GroupedOption([f"--{flag}/--no-{flag}"], group, help=each.help, default=None))
        else:
            metavar = f"[FILE:]{each.metavar}" if each.per_file else each.metavar
            multiple = each.repeats or each.per_file
            parameters.append(GroupedOption([f"--{flag}"], group, help=each.help, metavar=metavar, multiple=multiple))
    return parameters


def stated(given: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values of the parameters that the user has typed."""
    return {name: value for name, value in given.items() if value is not None and value != ()}


def request_of(given: Mapping[str, Any]) -> Request:
    """Returns the request that the values of the `input_parameters` among these make."""
    options = {name: value for name, value in stated(given).items() if name in ("sample", *OPTIONS)}
    return request_for([file for path in given.get("files", ()) for file in _expanded(path)], options)


def _expanded(path: Path) -> list[Path]:
    """Returns the files that a pattern such as *.csv names, or else the path. No shell does this on Windows."""
    if os.path.lexists(path):
        return [path]
    pattern = str(path).replace("[", "[[]")  # brackets are common in names, and mean nothing on Windows
    return [Path(name) for name in sorted(glob.glob(pattern))] or [path]  # noqa: PTH207
