"""Everything about the current row or box."""

import html
from collections.abc import Iterable

from workbench.figures.descriptions.details import Details, ModelAnswer, ScoreBar
from workbench.figures.descriptions.palette import Palette
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import TextPage, column
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Theme
from workbench.utils.text import breakable, shortened

_LONGEST_CELL = 600


class InspectorPanel(FigurePanel[Details]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.page = TextPage(figure.title, margin=8)
        self.body.setLayout(column(self.page, margins=(4, 0, 2, 6)))
        self.setFocusProxy(self.page)

    def draw(self, description: Details | None) -> None:
        self.page.show_page(_page(description, self.theme.palette) if description else "")


def _page(details: Details, palette: Palette) -> str:
    def section(title: str, rows: Iterable[str]) -> str:
        if not (body := "".join(f"<tr>{row}</tr>" for row in rows)):
            return ""
        heading = f'<p style="margin: 12px 0 2px 0; font-weight: 600">{title}</p>' if title else ""
        table = f'<table style="margin-top: {0 if title else 8}px" width="100%" cellspacing="0" cellpadding="2">'
        return f"{heading}{table}{body}</table>"

    def fact(name: str, value: str, *, bold: bool = False) -> str:
        text = f"<b>{_text(value)}</b>" if bold else _text(value)
        return f'<td width="36%" style="color: {palette.muted}">{_text(name)}</td><td>{text}</td>'

    parts = (
        f'<p style="margin: 0; font-size: x-large; font-weight: 600">{_text(details.title)}</p>',
        f'<p style="margin: 2px 0 6px 0; color: {palette.muted}">{_text(details.summary)}</p>',
        details.reason and f'<p style="margin: 0 0 4px 0">{_text(details.reason)}</p>',
        section("", (fact(name, value, bold=True) for name, value in details.review)),
        section("", (fact(*each) for each in details.facts)),
        section(details.bars_title, (_bar(each, palette) for each in details.bars)),
        section("Models", (_answer(each, palette) for each in details.answers)),
        section("Columns", (fact(*each) for each in details.columns)),
    )
    return "".join(parts)


def _bar(bar: ScoreBar, palette: Palette) -> str:
    name = _text(shortened(bar.name, 60))
    if bar.is_true:
        name += f' <span style="color: {palette.good}">(true)</span>'
    length = min(max(round(100 * bar.share), 1), 99)
    cells = f'<td width="{length}%" bgcolor="{palette.good if bar.is_true else palette.neutral}"></td>'
    cells += f'<td width="{100 - length}%" bgcolor="{palette.grid}"></td>'
    drawn = f'<table width="100%" cellspacing="0" cellpadding="0" style="font-size: 8px"><tr>{cells}</tr></table>'
    return f'<td width="42%">{name}</td><td valign="middle">{drawn}</td><td width="15%" align="right">{bar.text}</td>'


def _answer(answer: ModelAnswer, palette: Palette) -> str:
    sign, colour = {True: ("✓", palette.good), False: ("✗", palette.bad), None: ("", "")}[answer.is_correct]
    name = f'<span style="color: {palette.ink(answer.ink)}">●</span> {_text(answer.name)}'
    return f'<td width="40%">{name}</td><td><span style="color: {colour}">{sign}</span> {_text(answer.text)}</td>'


def _text(text: str) -> str:
    return html.escape(breakable(shortened(text, _LONGEST_CELL)))
