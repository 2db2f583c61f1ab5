"""Leaving out of the bundle what the program never loads."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]  # PyInstaller's: the name in the bundle, the source, and the kind

# Libraries name these for uses that the program never makes of them.
UNUSED_MODULES = (
    *("PyQt5", "PyQt6", "PySide2", "tkinter", "IPython", "pytest", "hypothesis", "mypy", "setuptools"),
    *("sklearn", "statsmodels", "openpyxl", "readline", "hf_xet", "PySide6.QtNetwork"),
    *(f"scipy.{name}" for name in ("fft", "integrate", "interpolate", "ndimage", "optimize", "signal", "stats")),
    *(f"pyarrow.{name}" for name in ("flight", "substrait", "tests", "dataset", "acero", "orc", "parquet.encryption")),
)
_UNUSED_FILES = re.compile(
    r"pyarrow.(include|src|tests).|pyarrow._(flight|substrait|s3fs|gcsfs|azurefs|hdfs|orc|dataset|acero|parquet_enc)"
    r"|arrow_(python_)?(flight|s3|gcs|azure|parquet_encryption)|libarrow_python\.so(\.\d+\.\d+\.\d+)?$"
    r"|Qt.translations|plugins.(egldeviceintegrations|generic)|libq(gtk3|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)|EglF"
    r"|mpl-data.(sample_data|images)"
)
# Stripping would damage a library that its wheel has patched, so only these large ones lose their symbols.
_STRIPPED = ("libpython*", "python*/lib-dynload/*", "typst/*.so", "kiwisolver/*.so", "fontTools/**/*.so")


def used_files(files: list[Entry]) -> list[Entry]:
    return [each for each in files if not _UNUSED_FILES.search(each[0])]


def used_binaries(binaries: list[Entry]) -> list[Entry]:
    """On Linux, it also drops the system's libraries that only the unused files needed."""
    binaries = used_files(binaries)
    if sys.platform != "linux":
        return binaries
    of_system = {name for name, _, kind in binaries if kind == "BINARY" and "/" not in name and "python" not in name}
    needed = {Path(name).name for each in binaries if each[0] not in of_system for name, _ in get_imports(each[1])}
    return [each for each in binaries if each[0] not in of_system - needed]


def strip_symbols(folder: Path) -> None:
    if sys.platform == "linux" and shutil.which("strip"):
        subprocess.run(
            ["strip", "--strip-unneeded", *(file for each in _STRIPPED for file in folder.glob(each))], check=True
        )
