import stat
import sys
from pathlib import Path

import pytest

import workbench as library
from tests.evaluation.reviews import corrections_file
from tests.files import SCORED, write, write_pets
from workbench.core.errors import InputError, writing
from workbench.utils.atomic_write import atomic_write
from workbench.utils.progress import no_progress
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request
from workbench.workspace.saving import save_workspace

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes, and restricts links")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "arguments",
    [
        "p.csv --figure rows --out new/../p.csv",
        "rows.csv --figure all --format csv --out new/..",
        "indices.csv --names names.csv --figure rows --out names.csv",
        "p.csv --truth unneeded.csv --figure rows --out unneeded.csv",
        "parts --figure rows --out parts/new/../more.csv",
        "found.json --truth labels --figure rows --out labels/boxes.csv",
        "found.json truth.json --figure photos --out images/new/..",
        "found.json truth.json --figure pr --out images/new/../2.png",
    ],
)
def test_no_export_changes_an_input(workbench, tmp_path, monkeypatch, arguments):
    write_pets(tmp_path)
    for name in ("p.csv", "rows.csv", "parts/part-0.csv"):
        write(tmp_path, name, SCORED)
    write(tmp_path, "unneeded.csv", "y_true\n1\n1\n1\n0\n0\n0\n0\n")
    write(tmp_path, "indices.csv", "y_true,y_pred\n0,0\n1,2\n2,2\n")
    write(tmp_path, "names.csv", "cat\ndog\neel\n")
    boxes = "1.png,1,10,10,50,50\n2.png,2,10,10,50,50\n"
    write(tmp_path, "labels/boxes.csv", f"filename,class,xmin,ymin,xmax,ymax\n{boxes}")
    before = contents(tmp_path)
    monkeypatch.chdir(tmp_path)
    code, _, error = workbench("export", *arguments.split())
    assert (code, "never written to" in error) == (2, True), error
    assert contents(tmp_path) == before


@posix_only
def test_a_link_to_an_input_is_refused(workbench, tmp_path):
    (tmp_path / "link.csv").symlink_to(path := write(tmp_path, "p.csv", SCORED))
    assert workbench("export", path, "--figure", "rows", "--out", tmp_path / "link.csv")[0] == 2
    assert path.read_text() == SCORED


def test_a_write_protected_file_stays(tmp_path):
    (path := write(tmp_path, "kept.csv", "old")).chmod(0o444)
    with pytest.raises(InputError, match="write-protected"), writing(path), atomic_write(path) as draft:
        draft.write_text("new")
    assert contents(tmp_path) == {path: b"old"}


@posix_only
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (path := write(tmp_path, "real/a.csv", "old")).chmod(0o660)
    (link := tmp_path / "link.csv").symlink_to(path)
    with writing(link), atomic_write(link) as draft:
        assert draft.parent == path.parent
        draft.write_text("new")
    assert (link.is_symlink(), path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (True, "new", 0o660)


def test_a_new_file_has_the_usual_mode(tmp_path):
    with atomic_write(tmp_path / "a.csv") as draft:
        draft.write_text("new")
    assert (tmp_path / "a.csv").stat().st_mode == write(tmp_path, "b.csv", "").stat().st_mode


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = write(tmp_path, "a.csv", "old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path):
        raise KeyboardInterrupt
    assert contents(tmp_path) == {path: b"old"}


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("c.json", "export --figure corrections"),
        ("c.json", "export --figure corrected-truth"),
        ("c.csv", "export --figure rows"),
        ("c.html", "report"),
    ],
)
@pytest.mark.parametrize("in_workspace", [False, True])
def test_no_export_replaces_the_corrections(workbench, tmp_path, name, command, in_workspace):
    paths = write_pets(tmp_path)
    if in_workspace:
        opened = open_request(Request.of(paths))
        paths = [tmp_path / "w.workbench"]
        save_workspace(opened.state, opened.study, paths[0], no_progress)
    file = corrections_file(tmp_path, {"action": "exclude", "image": "3.png"}).rename(tmp_path / name)
    before = contents(tmp_path)
    code, _, error = workbench(*command.split(), *paths, "--corrections", file, "--out", file)
    assert (code, "never written to" in error) == (2, True), error
    assert contents(tmp_path) == before


def test_a_report_from_python_does_not_replace_the_corrections(tmp_path):
    file = corrections_file(tmp_path).rename(tmp_path / "c.html")
    result = library.evaluate(write(tmp_path, "p.csv", SCORED), corrections=file)
    with pytest.raises(library.InputError, match="never written to"):
        result.report(file)


@pytest.fixture(params=["all", "photos"])
def fill_folder(request, workbench, tmp_path):
    """Returns an export that makes up its files' names, and the name of the last of them."""
    paths = write_pets(tmp_path)

    def run(*options):
        wanted = ["--figure", request.param, "--format", "csv", "--out", tmp_path / "out"]
        code, _, error = workbench("export", *paths, *wanted, *options)
        return code, error

    return run, "pr.csv" if request.param == "all" else "2-1-boxes.png"


def test_a_made_up_name_does_not_replace_the_user_s_file(fill_folder, tmp_path):
    export, name = fill_folder
    write(tmp_path, f"out/{name}", "mine")
    before = contents(tmp_path)
    code, error = export()
    assert (code, name in error, contents(tmp_path)) == (2, True, before)


def test_an_export_replaces_its_own_files_until_they_are_changed(fill_folder, tmp_path):
    export, name = fill_folder
    assert [export()[0], export("--iou", "0.7")[0], export()[0]] == [0, 0, 0]
    with (tmp_path / "out" / name).open("ab") as file:
        file.write(b"my remark")
    before = contents(tmp_path)
    assert (export()[0], contents(tmp_path)) == (2, before)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_interrupted_export_can_be_repeated(fill_folder, monkeypatch, is_replaced):
    export, name = fill_folder
    export()
    replace = Path.replace

    def stopping(draft, target):
        if target.name != name or is_replaced:
            replace(draft, target)
        if target.name == name:
            raise OSError("stopped")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stopping)
        assert export("--iou", "0.7")[0] == 2
    assert export()[0] == 0
