"""What the Reading in force gives: each run's headline number, or why there is none."""

import html
from collections.abc import Sequence

from workbench.figures.descriptions.palette import Palette
from workbench.model.importing.result_preview import ResultPreview
from workbench.ui.widgets.basic import TextPage
from workbench.utils.text import breakable, shortened


class ResultSummary(TextPage):
    def __init__(self, colours: Palette) -> None:
        super().__init__("What this reading gives", margin=0)
        self._colours = colours

    def show_result(self, preview: ResultPreview, models: Sequence[str]) -> None:
        """Each run has the colour of its model's columns. The `models` are their names, in that order."""
        muted = f'style="color: {self._colours.muted}"'
        extent, metric = html.escape(preview.extent), html.escape(preview.metric)
        rows = [f'<tr><td {muted}>{extent}</td><td {muted} align="right"><nobr>{metric}</nobr></td></tr>']
        for name, value in preview.values:
            place = max(
                (place for place, model in enumerate(models) if model in name),
                key=lambda place: len(models[place]),
                default=0,
            )
            dot = f'<span style="color: {self._colours.ink(place)}">●</span>'
            shown = html.escape(breakable(shortened(name, 80)))
            rows.append(f'<tr><td>{dot}&nbsp;{shown}</td><td align="right">{html.escape(value)}</td></tr>')
        remarks = "".join(f"<p {muted}>{html.escape(remark)}</p>" for remark in preview.remarks)
        self.show_page(f'<table width="100%" cellspacing="0" cellpadding="2">{"".join(rows)}</table>{remarks}')

    def show_text(self, text: str, *, is_problem: bool) -> None:
        self.show_page(
            f'<p style="color: {self._colours.bad if is_problem else self._colours.muted}">{html.escape(text)}</p>'
        )
