"""Adding metadata in the window keeps the open work."""

from PySide6.QtWidgets import QFileDialog

from tests.files import SCORED, write

CAMERAS = "file_name,camera\n1.png,front\n2.png,rear\n"


def test_a_dropped_table_that_joins_is_metadata_and_is_saved_by_a_relative_path(pets):
    pets.drop(write(pets.folder, "old.csv", "image_id,lens\n1,wide\n"))
    pets.drop(path := write(pets.folder, "cameras.csv", CAMERAS))
    assert [each.name for each in pets.workspace.result.run.dataset.image_columns] == ["camera"]
    assert (pets.workspace.result.thresholding.threshold, pets.workspace.state.imports.metadata) == (0.5, path)
    pets.command("Save the workspace as…")
    pets.name_file("work")
    pets.settle()
    assert '"metadata": "./cameras.csv"' in pets.workspace.home.read_text()


def test_a_dropped_table_of_predictions_opens_as_a_run(pets):
    pets.drop(write(pets.folder, "p.csv", SCORED))
    assert (pets.workspace.study.task, pets.workspace.state.imports.metadata) == ("binary", None)


def test_the_menu_says_why_metadata_does_not_join(pets, monkeypatch):
    path, errors = write(pets.folder, "cameras.csv", "file_name,camera\nx.png,front\n"), []
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    pets.workspace.failed.connect(lambda error, request: errors.append(str(error)))
    pets.command("Add metadata…")
    assert errors[0].startswith("Nothing in the metadata cameras.csv joins")
    assert (pets.workspace.study.task, pets.workspace.state.imports.metadata) == ("detection", None)
