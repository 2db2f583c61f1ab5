"""A figure's table as text, as it is shown: HTML, Markdown, LaTeX, or tab-separated for a spreadsheet."""

import html
import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import zip_longest

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.evaluation.results.listing import Listing
from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.records import Records
from workbench.figures.scope import ALL_MODELS
from workbench.figures.spec import Description
from workbench.utils.numbers import MINUS

MOST_CELLS = 100_000
_SHORTEST_NOTE_LINE = 60
TABLE_KINDS = (Estimates, Records, Heatmap, BarChart)
# A spreadsheet takes a cell that starts so for a formula, unless it is plainly a number.
FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"  # noqa: RUF001
NUMBER = r"[+-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?"
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&$~#]")
_WITH_INTERVAL = re.compile(r"(.*\d%?) (\(\S+ to \S+\))")
_MOST_INTERVALS_ACROSS = 2  # that a page has room for at full size
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθκλμνξπρστφχψω"
}
_LATEX = str.maketrans(
    {
        **{letter: f"$\\{name}$" for letter, name in (_GREEK | {"\u00b5": "mu"}).items()},
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': r"\texttt{\char34}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"},
        **{MINUS: "$-$", "–": "--", "→": r"$\rightarrow$", "±": r"$\pm$", "×": r"$\times$", "²": "$^2$"},
        **{"≥": r"$\geq$", "≤": r"$\leq$", "≠": r"$\neq$", "·": r"$\cdot$", "…": r"\dots{}", "★": r"$\star$"},
        **{"▲": r"$\uparrow$", "▼": r"$\downarrow$", "✓": r"$\surd$", "Δ": r"$\Delta$"},
    }
)


class TableFormat(StrEnum):
    """Each value is the suffix of its files."""

    HTML = ".html"
    MARKDOWN = ".md"
    LATEX = ".tex"
    TAB_SEPARATED = ".tsv"


@dataclass(frozen=True)
class Table:
    """All its text is plain."""

    rows: tuple[tuple[str, ...], ...]  # the headings first
    is_number: tuple[bool, ...]  # by column
    faint_rows: frozenset[int] = frozenset()  # the places in `rows` of those that are greyed
    left_out: int = 0  # rows
    caption: str = ""  # it says such things as which class the numbers are of, and which way a change is taken

    @property
    def is_crowded(self) -> bool:
        """Whether so many cells of a row have an interval that each must put it on a line of its own."""
        return any(sum(map(bool, map(_WITH_INTERVAL.fullmatch, row))) > _MOST_INTERVALS_ACROSS for row in self.rows)

    @property
    def notes(self) -> list[Note]:
        message = f"The last {self.left_out:,} rows are left out. A CSV file holds them all."
        return [Note("rows-left-out", message)] if self.left_out else []


def listing_table(listing: Listing) -> Table:
    """Returns the first rows of the listing, up to `MOST_CELLS` cells. A column with neither title nor text goes."""
    rows = range(min(len(listing), max(MOST_CELLS // max(len(listing.fields), 1), 1)))
    columns = [
        at for at, field in enumerate(listing.fields) if field.title or any(listing.cell(row, at) for row in rows)
    ]
    return Table(
        (
            tuple(listing.fields[at].title for at in columns),
            *(tuple(listing.cell(row, at) for at in columns) for row in rows),
        ),
        tuple(listing.fields[at].is_number for at in columns),
        frozenset(row + 1 for row in rows if listing.is_faint(row)),
        len(listing) - len(rows),
    )


def table_of(description: Description) -> Table:
    """Raises `InputError` unless the description is one of the `TABLE_KINDS`, and of a size that text can hold."""
    match description:
        case Estimates():
            return replace(listing_table(description.listing()), caption=description.caption)
        case Records():
            return listing_table(description.listing)
        case Heatmap(row_names=truths, column_names=names) if len(names) ** 2 <= MOST_CELLS:
            places = range(len(names))
            rows = ((truths[row], *(description.text(row, column) for column in places)) for row in places)
            return Table((("Truth \\ predicted", *names), *rows), (False, *[True] * len(names)))
        case BarChart():
            series = [(group, own) for group in description.groups for own in group.series]
            titles = (f"{group.title} ({own.name})" if group.others else group.title for group, own in series)
            rows = ((name, *(own.bars[at].text for _, own in series)) for at, name in enumerate(description.rows))
            return Table(((description.title, *titles), *rows), (False, *[True] * len(series)))
    reason = "has too many cells for a table of text" if isinstance(description, Heatmap) else "is no table"
    raise InputError(f"This figure {reason}. Export its data as .csv.")


def as_text(table: Table, format: TableFormat, scope: Mapping[str, str]) -> str:
    """Returns the table with its cells escaped. The `scope`, such as a filter, is stated beside it."""
    table = replace(table, rows=tuple(tuple(" ".join(cell.split()) for cell in row) for row in table.rows))
    scope = {title: " ".join(text.split()) for title, text in scope.items()}
    if format is TableFormat.TAB_SEPARATED:
        rows = [(*table.rows[0], *scope), *((*row, *scope.values()) for row in table.rows[1:])]
        return "".join("\t".join(map(_spreadsheet_cell, row)) + "\n" for row in rows)
    # The rows name the models, and a document has no run in view.
    remarks = [" ".join(table.caption.removesuffix(f" · {ALL_MODELS}").split())] if table.caption else []
    remarks += [f"Filter: {text}" if title == "filter" else text for title, text in scope.items()]
    if table.left_out:
        remarks.append(f"The first {len(table.rows) - 1:,} of {len(table.rows) - 1 + table.left_out:,} rows")
    return {TableFormat.HTML: _html, TableFormat.MARKDOWN: _markdown, TableFormat.LATEX: _latex}[format](table, remarks)


def _spreadsheet_cell(text: str) -> str:
    if re.fullmatch(NUMBER, number := text.replace(MINUS, "-")):
        return number
    text = f"'{text}" if re.match(FORMULA, text) else text
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def _lines_of(cell: str, *, is_crowded: bool) -> Sequence[str]:
    parts = _WITH_INTERVAL.fullmatch(cell) if is_crowded else None
    return parts.groups() if parts else [cell]


def _html(table: Table, remarks: Sequence[str]) -> str:
    """Each cell has its own style, since a word processor keeps no other when it pastes."""
    is_crowded = table.is_crowded

    def cell(text: str, row: int, column: int) -> str:
        tag, side = "td" if row else "th", "right" if table.is_number[column] else "left"
        style = "" if row else "border-top: 1pt solid black; "
        style += "border-bottom: 1pt solid black; " if row in (0, len(table.rows) - 1) else ""
        style += "font-size: 8pt; " if is_crowded else ""
        lines = (html.escape(line) for line in _lines_of(text, is_crowded=is_crowded))
        content = "<br>".join(line.replace(" ", "&nbsp;") if is_crowded and column else line for line in lines)
        return f'<{tag} align="{side}" valign="top" style="{style}padding: 2pt 3pt">{content}</{tag}>'

    rows = (
        "".join(cell(text, row, column) for column, text in enumerate(texts)) for row, texts in enumerate(table.rows)
    )
    lines = (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8"></head><body>',
        '<table cellpadding="3" cellspacing="0" style="border-collapse: collapse">',
        *(f"<tr>{row}</tr>" for row in rows),
        "</table>",
        *(f'<p style="font-size: 9pt">{html.escape(remark)}</p>' for remark in remarks),
    )
    return "\n".join((*lines, "</body></html>", ""))


def _markdown(table: Table, remarks: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text)

    rows = [list(map(escaped, row)) for row in table.rows]
    rows.insert(1, ["--:" if is_number else "---" for is_number in table.is_number])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + "".join(f"\n{escaped(each)}\n" for each in remarks)


def _latex(table: Table, remarks: Sequence[str]) -> str:
    """It needs the booktabs package. A crowded table is fitted to the line, for which it needs graphicx too."""
    is_crowded = table.is_crowded
    texts = [
        line
        for row in table.rows
        for line in zip_longest(*(_lines_of(cell, is_crowded=is_crowded) for cell in row), fillvalue="")
    ]
    heading, *rows = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in texts)
    # A long line would stretch the table's last column.
    width = max(sum(max(map(len, column)) + 3 for column in zip(*texts, strict=True)), _SHORTEST_NOTE_LINE)
    notes = [
        rf"\multicolumn{{{len(table.is_number)}}}{{l}}{{\footnotesize {line.translate(_LATEX)}}} \\"
        for remark in remarks
        for line in textwrap.wrap(remark, width, break_long_words=False, break_on_hyphens=False)
    ]
    columns = "".join("r" if is_number else "l" for is_number in table.is_number)
    lines = (rf"\begin{{tabular}}{{{columns}}}", r"\toprule", heading, r"\midrule", *rows, r"\bottomrule", *notes)
    text = "\n".join((*lines, r"\end{tabular}"))
    return f"\\resizebox{{\\linewidth}}{{!}}{{%\n{text}}}\n" if is_crowded else f"{text}\n"
