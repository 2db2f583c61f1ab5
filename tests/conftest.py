import gc
import os
import sys

import pytest
from hypothesis import settings

from tests.evaluation.studies import FEWEST_REPLICATES, replicates
from workbench import cli

pytest.register_assert_rewrite("tests.ui.restless")
os.environ["QT_QPA_PLATFORM"] = "offscreen"
# `make` installs no bytecode. Where Python may not write any, every process that a test starts compiles pandas afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The leak checks collect garbage after most window tests, and need not go through the libraries each time."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _few_replicates():
    """Enough to see how intervals are put together. Tests of their width ask for more."""
    with replicates(FEWEST_REPLICATES):
        yield


@pytest.fixture(autouse=True)
def _own_home(monkeypatch, tmp_path_factory):
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path_factory.getbasetemp() / "home"))


@pytest.fixture
def workbench(monkeypatch, capsys):
    """The command: gives its exit code, its output and its errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["workbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return (stop.value.code, *capsys.readouterr())

    return run
