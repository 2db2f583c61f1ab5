"""The command line's options, made from their declarations, and the help that lists them in groups."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from workbench.core.option_fields import options_of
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
    for each in OPTIONS.values():
        flag, group = each.name.replace("_", "-"), "Reading the files" if each.name in reading else "Scoring them"
        if each.parse is bool:
            parameters.append(GroupedOption([f"--{flag}/--no-{flag}"], group, help=each.help))
        else:
            metavar = f"[FILE:]{each.metavar}" if each.per_file else each.metavar
            multiple = each.repeats or each.per_file
            parameters.append(GroupedOption([f"--{flag}"], group, help=each.help, metavar=metavar, multiple=multiple))
    return parameters


def request_of(files: Sequence[Path], **given: Any) -> Request:
    """Returns the request that the values of the `input_parameters` make."""
    return request_for(files, {name: value for name, value in given.items() if value not in (False, ())})
