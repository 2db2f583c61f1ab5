"""What a right click offers on a class, on a selection, and on the current row or box."""

from functools import partial
from typing import Any, cast

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from workbench.evaluation.filtering.syntax import Comparison
from workbench.evaluation.results.result import Result, focus_choices, positive_choices
from workbench.evaluation.selection import Tagged, Where
from workbench.figures.view import ViewName
from workbench.model.workspace import Workspace
from workbench.tasks.registry import figures_of
from workbench.ui.widgets.basic import add_command
from workbench.ui.widgets.review_prompts import ask_choice, ask_to_merge, ask_to_rename, give_verdict
from workbench.ui.widgets.tag_prompts import add_tag_commands, ask_for_tag
from workbench.utils.text import quoted


def add_class_commands(menu: QMenu, workspace: Workspace, name: str) -> None:
    if name in focus_choices(workspace.result) and name != workspace.state.settings.focus:
        add_command(menu, f"Put {quoted(name)} in view", partial(workspace.set_focus, name))
    if name in focus_choices(workspace.result):
        add_command(menu, f"Merge {quoted(name)} with…", partial(_choose_partner, workspace, name, menu.parentWidget()))
    if name in dict(workspace.state.settings.merges):
        add_command(menu, f"Part {quoted(name)} into its classes", partial(workspace.review.unmerge, name))
    if name in positive_choices(workspace.result)[1:]:
        add_command(menu, f"Make {quoted(name)} the positive class", partial(workspace.set_positive, name))


def add_selection_commands(menu: QMenu, workspace: Workspace) -> None:
    if (selection := workspace.view.selection) is None:
        return
    add_command(menu, "Inspect the selection", workspace.inspect)
    if workspace.study and any(each.name == "explanation" for each in figures_of(workspace.study)):
        add_command(menu, "Explain the selection", partial(workspace.panel_wanted.emit, "explanation"))
    if isinstance(selection, Where):
        add_command(menu, "Filter to this slice", partial(workspace.scoring.narrow_filter, selection.text))
    if isinstance(selection, Tagged):
        add_tag_commands(menu, workspace, selection.name)
    add_command(menu, "Clear the selection", workspace.clear_selection)


def add_run_commands(menu: QMenu, workspace: Workspace, name: str) -> None:
    if (study := workspace.study) is None:
        return
    model = next(each.run.model for each in study.unfiltered if each.run.name == name)
    if name != study.result.run.name:
        add_command(menu, "Put this run in view", partial(workspace.runs.show, name))
    if model not in (result.run.model for result in (study.result, study.result.baseline) if result):
        add_command(menu, "Make it the baseline", partial(workspace.runs.compare_with, model))
    add_command(menu, "Rename…", partial(ask_to_rename, workspace, model, cast(QWidget, menu.parentWidget())))


def add_item_commands(menu: QMenu, workspace: Workspace) -> None:
    result, index, image = workspace.result, workspace.browser.item_index, workspace.browser.image_name
    if result is None:
        return
    if workspace.view.name is not ViewName.INSPECT:
        add_command(menu, "Inspect", workspace.inspect)
    if index is not None:
        if result.objects:
            labels = result.columns.feature("class")
            add_class_commands(menu, workspace, (labels.labels or ())[int(labels.values[index])])
        add_command(menu, f"Copy the {result.items.noun}", partial(_copy_item, result, index))
    if index is not None and result is not None:
        marked = len(workspace.browser.marked)
        verdicts = menu.addMenu(f"Verdict on {marked:,} marked" if marked else "Verdict")
        for verdict, words in result.review.verdict_words.items():
            give = partial(give_verdict, workspace, verdict, cast(QWidget, menu.parentWidget()))
            add_command(verdicts, f"{words}\t{verdict.value}", give).setEnabled(
                bool(marked) or workspace.review.applies(verdict)
            )
    if subject := workspace.tagging.in_hand:
        add_command(menu, f"Tag {subject}…\tT", partial(ask_for_tag, workspace, cast(QWidget, menu.parentWidget())))
    if index is not None and workspace.similarity.is_offered:
        add_command(menu, "Find similar\tS", workspace.similarity.find_similar)
    if image is not None:
        add_command(menu, "Copy the image's name", partial(QGuiApplication.clipboard().setText, image))
        condition = Comparison("image", "=", (image,)).text
        add_command(menu, "Filter to this image", partial(workspace.scoring.narrow_filter, condition))


def _choose_partner(workspace: Workspace, name: str, parent: Any) -> None:
    choices = {other: (name, other) for other in focus_choices(workspace.result) if other != name}
    ask_choice(
        choices, "Type the class to merge it with", lambda members: ask_to_merge(workspace, members, parent), parent
    )


def _copy_item(result: Result, index: int) -> None:
    lines = (f"{field.title}: {field.text(index)}" for field in result.items.listing(None).fields)
    QGuiApplication.clipboard().setText("\n".join(lines))
