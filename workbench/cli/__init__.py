"""The `workbench` command: its options, its terminal output and its exit codes."""

from workbench.cli.process import main

__all__ = ["main"]
