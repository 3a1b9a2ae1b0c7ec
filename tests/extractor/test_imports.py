"""The extractor's files import each other in no circle, not even for types or inside functions."""

from graphlib import TopologicalSorter

import grimp


def test_the_files_can_be_put_in_order() -> None:
    graph = grimp.build_graph("thrice.extractor", cache_dir=None)
    imports = {it: graph.find_modules_directly_imported_by(it) for it in graph.modules}
    # A circle raises an error that names its members.
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("thrice.extractor.model.facts") < order.index("thrice.extractor.__main__")
