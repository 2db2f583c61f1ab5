"""One small set of predictions, and ways to write and to open it."""

import gzip
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.files import open_study, write
from workbench.core.options import Role
from workbench.core.reading_errors import Question

CLASSES = np.array(["cat", "dog", "eel"])
TRUTH = np.array([0, 1, 2, 0, 1, 2])
SHARES = np.array([[6, 1, 1], [1, 5, 2], [1, 3, 4], [2, 5, 1], [1, 6, 1], [2, 1, 5]]) / 8
PREDICTED = SHARES.argmax(axis=1)
LOG_LOSS = -np.log(SHARES[np.arange(6), TRUTH]).mean()
FRAME = pd.DataFrame({"y_true": CLASSES[TRUTH], **{f"prob_{name}": SHARES[:, i] for i, name in enumerate(CLASSES)}})


def opened(folder, files, *columns, **options):
    """Spaces in a text part its lines. A file named truth is given as --truth, and columns as for --column."""
    paths = {name.partition(".")[0]: write(folder, name, _lines(content)) for name, content in files.items()}
    said = tuple((Role(role), name) for role, _, name in (column.partition("=") for column in columns))
    truth = paths.pop("truth", None)
    return open_study(list(paths.values()), truth=truth, columns=said, **options)


def question_of(folder, files, *columns, **options):
    with pytest.raises(Question) as asked:
        opened(folder, files, *columns, **options)
    return asked.value


def offered(folder, files, *columns, **options):
    """Returns the options of each reading that is offered, as one text."""
    readings = question_of(folder, files, *columns, **options).readings
    return [" ".join(f"{option.value}" for option in reading.options) for reading in readings]


def _lines(content):
    return content.replace(" ", "\n") if isinstance(content, str) and "\n" not in content else content


def _into_file(save):
    def writer(path):
        with path.open("wb") as file:
            save(file)

    return writer


def _stream(file):
    table = pa.Table.from_pandas(FRAME)
    with pa.ipc.new_stream(file, table.schema) as stream:
        stream.write(table)


WRITERS = {
    "p.csv": FRAME.to_csv,
    "p.tsv": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "p.txt": lambda path: path.write_text(FRAME.to_string()),
    "p.csv.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_csv().encode(), mtime=0)),
    "p.parquet": lambda path: FRAME.astype({"y_true": "category"}).iloc[[3, 1, 0, 2, 5, 4]].to_parquet(path),
    "p.feather": FRAME.to_feather,
    "p.arrow": _into_file(_stream),
    "p.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    **{
        f"{shape}.json": lambda path, shape=shape: FRAME.to_json(path, orient=shape)
        for shape in ("records", "columns", "index", "split", "table")
    },
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"))),
    "p.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "p.npy": lambda path: np.save(path, FRAME.to_records(index=False, column_dtypes={"y_true": "U3"})),
    "p.npz": lambda path: np.savez_compressed(path, labels=TRUTH, probs=SHARES, classes=CLASSES),
}


def written(folder, name):
    WRITERS[name](folder / name)
    return folder / name
