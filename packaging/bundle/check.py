"""Tries a built bundle as a user would: from another folder, with no Python on the PATH."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_TRIALS = (
    *(f"export --sample detection --figure image --out image.{suffix}" for suffix in ("png", "svg", "pdf", "tiff")),
    "export --sample multiclass --figure rows --out rows.csv",
    "report --sample regression --out report.pdf",
    "report --sample ranking --out report.html",
    "evaluate --sample binary --intervals --require roc_auc>=0.9",
    # These need the parts of SciPy and Arrow that the bundle keeps.
    "evaluate --sample multiclass --find-slices --intervals",
    "export --sample binary --figure features --out features.png",
    "export --sample binary --figure corrected-truth --out truth.parquet",
    "evaluate truth.parquet",
)


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | {"PATH": ""}
    with tempfile.TemporaryDirectory() as folder:
        for trial in _TRIALS:
            subprocess.run(
                [program, *trial.split()], cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL
            )
        for file in sorted(Path(folder).iterdir()):
            print(f"{file.name}: {file.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
