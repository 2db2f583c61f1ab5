"""What the import contracts cannot say."""

from graphlib import TopologicalSorter

import grimp

from tests.files import python


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("workbench", cache_dir=None)
    # The package itself only hands on the names of `api`, when they are first asked for.
    imports = {module: graph.find_modules_directly_imported_by(module) - {"workbench"} for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules) > 100


def test_the_start_page_needs_none_of_the_slow_libraries(tmp_path):
    script = "import sys, workbench.cli.commands, workbench.ui.window.application; print(*sys.modules)"
    assert not {"pyarrow", "pandas", "pyqtgraph", "matplotlib"} & set(python(script, tmp_path).split())
