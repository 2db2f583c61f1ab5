"""Messages name no flag. Their advice is data, which the command, Python and the window each word."""

import ast
import re
from pathlib import Path

import pytest

import workbench
from tests.readers.tables.tables import opened
from workbench.core.errors import InputError
from workbench.core.remedies import as_flags, as_keywords

FLAG = re.compile(r"(?<![-\w])--[a-z]")


def test_only_the_command_line_writes_flags():
    package, found = Path(workbench.__file__).parent, []
    for path in package.rglob("*.py"):
        name = path.relative_to(package).as_posix()
        if name.startswith("cli/") or name == "core/remedies.py":
            continue
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        literals = (node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
        found += [f"{name}:{node.lineno}" for node in literals if FLAG.search(str(node.value))]
    assert found == []


@pytest.mark.parametrize(
    ("files", "flags", "keywords"),
    [
        ({"p.csv": "my went,left,xgb\n1,1,.9\n0,1,.2\n1,0,.1\n"}, "--column 'truth=my went'", "truth=my went"),
        ({"p.csv": "id,score a,.9", "truth.csv": "id,label b,1"}, "--column id=", "column='id='"),
        ({"p.csv": "filename,class,score,xmin,ymin,xmax,ymax a,b,.5,1,1,9,9"}, "--truth ANN", "truth='ANN"),
        ({"p.csv": "y_true,y_pred\né,é\n".encode("cp1252")}, "--encoding", "encoding="),
    ],
    ids=["columns", "join", "incomplete", "encoding"],
)
def test_an_error_is_whole_in_each_wording(files, flags, keywords, tmp_path):
    with pytest.raises(InputError) as refusal:
        opened(tmp_path, files)
    error = refusal.value
    assert flags in str(error) == error.worded(as_flags)
    assert keywords in error.worded(as_keywords)
    assert not FLAG.search(error.worded(as_keywords))
