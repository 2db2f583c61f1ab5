"""Evaluation Workbench: see where a machine-learning model fails.

The stable surface is the `workbench` command, its JSON, its workspace files, and the names in `__all__`.
Every submodule is private, and may change in any release.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.api import Evaluation, evaluate, show
    from workbench.core.errors import InputError

__all__ = ["Evaluation", "InputError", "evaluate", "show"]


def __getattr__(name: str) -> object:
    """The command imports this package too, and must not wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    from workbench import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
