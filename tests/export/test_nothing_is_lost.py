import stat
import sys

import pytest

from tests.files import SCORED, write, write_pets
from workbench.core.errors import InputError, writing
from workbench.utils.atomic_write import atomic_write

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
