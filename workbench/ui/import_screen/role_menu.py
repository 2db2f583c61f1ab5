"""The roles that a column can be given, in words and as a menu."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from workbench.core.options import Role
from workbench.model.importing.column_roles import ColumnRole
from workbench.ui.widgets.basic import add_command, menu_text
from workbench.utils.text import shortened

# Each with its role, and whether other columns keep that role beside it.
_OF_A_MODEL = (
    ("Predicted label or value", Role.PREDICTED, False),
    ("Score of the positive class", Role.SCORE, False),
    ("Confidence of the prediction", Role.CONFIDENCE, False),
    ("Score of one class", Role.PROBABILITIES, True),
    ("Prediction of one label", Role.PREDICTED, True),
    ("Lower bound", Role.LOWER, False),
    ("Upper bound", Role.UPPER, False),
)
_OF_THE_ROWS = {
    Role.ID: "Id",
    Role.WEIGHT: "Weight",
    Role.GROUP: "Group, such as a patient",
    Role.MODEL: "Name of the model",
    Role.SPLIT: "Split",
    Role.FOLD: "Fold",
    Role.IMAGE: "Image file",
    Role.QUERY: "Query",
    Role.ITEM: "Ranked item",
}
_SHORT_WORDS = {Role.PREDICTED: "prediction", Role.PROBABILITIES: "class score", Role.IGNORE: "feature"}
_MOST_MODELS = 12

Give = Callable[[ColumnRole, bool], None]


def role_words(given: ColumnRole | None) -> str:
    """Returns the text of a column's chip, such as "Truth" or "bert: confidence"."""
    given = given or ColumnRole(Role.IGNORE)
    word = _SHORT_WORDS.get(given.role, str(given.role))
    if given.others:
        return f"Truth of {len(given.models)} models"
    return f"{shortened(given.model, 18)}: {word}" if given.model else word.capitalize()


def role_menu(column: str, models: Sequence[str], give: Give, parent: QWidget) -> QMenu:
    """Returns the menu for a column. The `models` are the names of those that there are, where a lone one has none."""
    menu = QMenu(parent)
    add_command(menu, "Feature", partial(give, ColumnRole(Role.IGNORE), True))
    menu.addSeparator()
    add_command(menu, "Truth", partial(give, ColumnRole(Role.TRUTH), False))
    add_command(menu, "Truth of one label", partial(give, ColumnRole(Role.TRUTH), True))
    menu.addSeparator()
    for model in models[:_MOST_MODELS] or [""]:
        _add_roles_of(model, menu.addMenu(menu_text(shortened(model))) if model else menu, give)
    if models and column not in models:
        _add_roles_of(column, menu.addMenu("Another model"), give)
    menu.addSeparator()
    for role, text in _OF_THE_ROWS.items():
        add_command(menu, text, partial(give, ColumnRole(role), False))
    return menu


def _add_roles_of(model: str, menu: QMenu, give: Give) -> None:
    for text, role, is_one_of_several in _OF_A_MODEL:
        add_command(menu, text, partial(give, ColumnRole(role, model), is_one_of_several))
    if model:
        add_command(menu, "Its own truth", partial(give, ColumnRole(Role.TRUTH, model), False))
