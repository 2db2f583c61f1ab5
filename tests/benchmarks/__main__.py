"""python -m tests.benchmarks [NAME...] prints the table of docs/performance.md. The window's rows need a display."""

import importlib
import subprocess
import sys

_PARTS = {
    "window": ("start", "large_photos", "threshold", "boxes", "mask_drags", "verdicts", "protocol", "freezes"),
    "headless": ("coco", "tables", "commands", "reports", "masks", "slicing", "growth"),
}
_MODULES = {name: module for module, names in _PARTS.items() for name in names}


def main(names):
    if len(names) == 1:
        for row in getattr(importlib.import_module(f"tests.benchmarks.{_MODULES[names[0]]}"), names[0])():
            print(row, flush=True)
        return
    print("| Work; what it is held against | Ours | That | Ratio |\n|---|--:|--:|--:|", flush=True)
    for name in names or _MODULES:
        subprocess.run([sys.executable, "-m", "tests.benchmarks", name], check=True)


main(sys.argv[1:])
