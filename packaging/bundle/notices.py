"""The licences of whatever went into a bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_HEAD = """Evaluation Workbench includes the software below, each part under its own licence.

Qt and PySide6 are used under the GNU Lesser General Public License, version 3. They are unchanged, and lie as
separate libraries in the bundle's PySide6 folder, where you may replace them. Their source is at
https://code.qt.io. The samples' data is credited in workbench/resources/samples/README.md.

The icons are Material Design Icons, under the Apache License 2.0, https://www.apache.org/licenses/LICENSE-2.0.
"""


def notices(bundled: list[str]) -> str:
    """From the paths that the bundle's files were taken from."""
    sources = {Path(each) for each in bundled if each}
    parts = [*_of_python(), *_of_packages(sources), *_of_system(sources)]
    return "\n".join([_HEAD, *(f"{'=' * 78}\n{title}\n{'=' * 78}\n{text}\n" for title, text in parts)])


def _of_python() -> Iterator[tuple[str, str]]:
    files = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    yield f"Python {sys.version.split()[0]}", _read(next(filter(Path.exists, files)))
    # PySide6's wheels carry no copy of these.
    for name in ("LGPL-3", "GPL-3"):
        path = Path("/usr/share/common-licenses", name)
        yield name, _read(path) if path.exists() else f"See https://www.gnu.org/licenses/{name.lower()}.0.txt"


def _of_packages(sources: set[Path]) -> Iterator[tuple[str, str]]:
    for package in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = [Path(file.locate()) for file in package.files or ()]
        if not sources.isdisjoint(files):
            stated = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
            texts = [_read(file) for file in files if _LICENCE.match(file.name) and file.suffix not in (".py", ".pyc")]
            yield f"{package.name} {package.version}", "\n\n".join(dict.fromkeys(filter(None, (stated, *texts))))


def _of_system(sources: set[Path]) -> Iterator[tuple[str, str]]:
    patterns = [f"*/{each.name}" for each in sources if each.is_relative_to("/lib") or each.is_relative_to("/usr/lib")]
    if patterns and shutil.which("dpkg-query"):
        owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
        for name in sorted({line.partition(":")[0] for line in owners.splitlines()}):
            path = Path("/usr/share/doc", name, "copyright")
            yield name, _read(path) if path.exists() else "Its licence is in its Debian package."


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
