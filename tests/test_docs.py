import re
import shlex
from pathlib import Path

import pytest

from tests.files import SCORED, evaluate_text, write, write_pets
from tests.workspace.test_workspace_files import save
from workbench.core.options import Task
from workbench.metrics.registry import METRICS
from workbench.tasks.registry import task_named
from workbench.ui.window import application
from workbench.workspace.opening import open_request

DOCS = Path(__file__).parent.parent / "docs"
PAGES = [*sorted(DOCS.parent.glob("*.md")), *sorted(DOCS.glob("*.md"))]


def examples(language):
    blocks = (re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL) for page in PAGES)
    return [block for own in blocks for block in own]


@pytest.fixture
def as_a_reader(tmp_path, monkeypatch):
    """In a folder with the files that the pages name. In place of a window, the request is only opened."""
    for name in ("predictions", "old", "new"):
        write(tmp_path, f"{name}.csv", SCORED)
    for path, name in zip(write_pets(tmp_path), ("results.json", "instances.json"), strict=True):
        path.rename(tmp_path / name)
    write_pets(tmp_path / "my-project")
    save(tmp_path, [tmp_path / "old.csv"])[1].rename(tmp_path / "review.workbench")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(application, "show_window", lambda request, scratch=None: open_request(request))
    return tmp_path


@pytest.mark.parametrize("block", examples("sh"), ids=lambda block: block.splitlines()[0])
def test_the_commands_in_the_docs_run(as_a_reader, workbench, block):
    for line in block.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        code, _, error = workbench(*arguments)
        assert (program, code) == ("workbench", 0), error


@pytest.mark.filterwarnings("ignore:Implicitly cleaning up")
def test_the_python_in_the_docs_runs(as_a_reader):
    (example,) = examples("python")
    exec(example, {})
    assert (as_a_reader / "roc.pdf").exists()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_picture_is_shown():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [picture.name for picture in DOCS.glob("pictures/*") if f"pictures/{picture.name}" not in text] == []


def test_every_metric_is_explained_as_in_its_tooltip():
    page = (DOCS / "metrics.md").read_text(encoding="utf-8")
    assert [
        key for key, metric in METRICS.items() if f"| `{key}` | {metric.name} | {metric.meaning} |" not in page
    ] == []


def test_the_table_of_figures_is_that_of_the_tasks():
    page = (DOCS / "command-line.md").read_text(encoding="utf-8")
    table = page.partition("| Task | `--figure` |")[2].partition("\n\n")[0]
    rows = [line.lower().split("|")[1:3] for line in table.splitlines()[2:]]
    named = {task: set() for task in Task}
    for tasks, figures in rows:
        figures, _, only_multiclass = figures.partition("; for multiclass,")
        for task in Task if tasks.strip() == "all" else re.findall(r"\w+", tasks):
            named[task].update(re.findall(r"[\w-]+", figures.replace("and as csv only", "")))
        named["multiclass"].update(only_multiclass.split())
    assert named == {name: {each.name for each in task_named(name).figures if each.is_exported} for name in Task}


def test_the_smallest_files_open_as_their_tasks(tmp_path):
    page = (DOCS / "tables.md").read_text(encoding="utf-8")
    files = re.findall(r"^\| (\w+) \| (`\S+` \| `[^|]+`) \|", page, re.MULTILINE)
    tasks = {name.lower(): evaluate_text(tmp_path, "\n".join(text.split("`")[1::2])).task for name, text in files}
    assert tasks == {task: task for task in Task if task not in (Task.DETECTION, Task.SEGMENTATION)}
