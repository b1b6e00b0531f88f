"""What import-linter cannot see: it compares packages, and so misses a circle through an `__init__.py`."""

import grimp
import rustworkx


def test_no_module_imports_itself_through_others():
    imports, graph = grimp.build_graph("puzzlelab", cache_dir=None), rustworkx.PyDiGraph()
    node = {name: graph.add_node(name) for name in imports.modules}
    for name in node:
        graph.add_edges_from_no_data(
            [(node[name], node[each]) for each in imports.find_modules_directly_imported_by(name)]
        )
    circles = [
        sorted(graph[each] for each in group) for group in rustworkx.strongly_connected_components(graph)
    ]
    assert [circle for circle in circles if len(circle) > 1] == []
