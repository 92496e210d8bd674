"""The layout that docs/architecture.md specifies. `make lint` checks the import direction."""

import grimp
import networkx as nx

PACKAGES = ("bot", "cogs", "db", "readmodels", "render", "rules", "scenarios")


def test_no_modules_import_each_other_even_for_types():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = nx.DiGraph(
        {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    )
    assert [
        component for component in nx.strongly_connected_components(imports) if len(component) > 1
    ] == []
