"""The table of the panels that show each kind of figure."""

from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.chart import Chart
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.panels.bars import BarsPanel
from workbench.ui.panels.chart import ChartPanel
from workbench.ui.panels.confusion import ConfusionPanel
from workbench.ui.panels.corrections import CorrectionsPanel
from workbench.ui.panels.estimates import EstimatesPanel
from workbench.ui.panels.example import ExamplePanel
from workbench.ui.panels.gallery import FilmstripPanel, GalleryPanel
from workbench.ui.panels.image import ImagePanel
from workbench.ui.panels.inspector import InspectorPanel
from workbench.ui.panels.listing import ListPanel
from workbench.ui.panels.metric_tables import ClassesPanel, MetricsPanel
from workbench.ui.panels.summary import SummaryPanel
from workbench.ui.panels.tagging import TaggingPanel
from workbench.ui.panels.verdicts import VerdictPanel
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme

_BY_KIND: dict[type, type[Panel]] = {
    Chart: ChartPanel,
    BarChart: BarsPanel,
    Estimates: EstimatesPanel,
    Heatmap: ConfusionPanel,
    Photo: ImagePanel,
    Gallery: GalleryPanel,
    Records: ListPanel,
    Details: InspectorPanel,
}
_BY_NAME: dict[str, type[Panel]] = {
    "summary": SummaryPanel,
    "classes": ClassesPanel,
    "metrics": MetricsPanel,
    "filmstrip": FilmstripPanel,
    "item": ExamplePanel,
    "tagging": TaggingPanel,
    "verdicts": VerdictPanel,
    "corrections": CorrectionsPanel,
}


def make_panel(figure: FigureSpec, workspace: Workspace, theme: Theme) -> Panel:
    return (_BY_NAME.get(figure.name) or _BY_KIND[figure.kind])(figure, workspace, theme)
