"""The command that reads the files as a request does."""

import shlex

from workbench.core.option_values import option_values
from workbench.core.remedies import as_arguments, as_keywords
from workbench.workspace.state import WorkspaceState


def command_for(state: WorkspaceState) -> str:
    """Returns the command, or only Python's keywords if the data came from there."""
    imports = state.imports
    values = option_values(imports)
    if imports.tables:
        return as_keywords(
            [value for value in dict.fromkeys(values) if value.name not in ("truth", "split", "metadata")]
        )
    return shlex.join(["workbench", "evaluate", *map(str, state.paths), *as_arguments(values)])
