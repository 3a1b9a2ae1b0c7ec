"""Find the cycles in a graph of files, packages or components, each with a witness."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

from thrice.extractor.model.facts import Fact, ImportFact, ModuleFact
from thrice.extractor.model.findings import Finding, WitnessStep, finding_id

# For each file or package, what it imports, and the first import that does so.
Graph = Mapping[str, Mapping[str, Fact]]


def find_cycles(modules: Iterable[ModuleFact], imports: Sequence[ImportFact]) -> list[Finding]:
    graphs = import_graphs(modules, imports)
    return [finding for kind, graph in graphs.items() for finding in _cycles(kind, graph)]


def import_graphs(modules: Iterable[ModuleFact], imports: Sequence[ImportFact]) -> dict[str, Graph]:
    """The graph that each kind of cycle is looked for in."""
    packages = {module.file: module.package for module in modules}
    # Some imports lead to a whole package.
    packages |= {package: package for package in packages.values()}
    by_file: dict[str, dict[str, Fact]] = {}
    by_package: dict[str, dict[str, Fact]] = {}
    for fact in imports:
        if fact.type_only or fact.target is None or fact.target == fact.file:
            continue
        by_file.setdefault(fact.file, {}).setdefault(fact.target, fact)
        source, target = packages[fact.file], packages.get(fact.target)
        # A test beside the code may import anything without tying its package to it.
        if target is not None and source != target and not fact.test:
            by_package.setdefault(source, {}).setdefault(target, fact)
    return {"file_cycle": by_file, "package_cycle": by_package}


def cycles_in(graph: Graph) -> list[tuple[str, ...]]:
    """The largest groups whose members all reach one another."""
    return sorted(tuple(sorted(group)) for group in _components(graph) if len(group) > 1)


def _cycles(kind: str, graph: Graph) -> list[Finding]:
    return [
        Finding(
            id=finding_id(kind, *members),
            kind=kind,
            members=members,
            witness=_shortest_path(graph, members, members[0], members[0]),
        )
        for members in cycles_in(graph)
    ]


def _components(graph: Mapping[str, Iterable[str]]) -> Iterator[list[str]]:
    """Tarjan's strongly connected components, with a stack of our own for long chains."""
    order: dict[str, int] = {}
    # Only nodes that are not yet in a component have an entry here.
    low: dict[str, int] = {}
    waiting: list[str] = []
    for start in graph:
        path = [] if start in order else [(start, iter(graph[start]))]
        while path:
            node, targets = path[-1]
            if node not in order:
                order[node] = low[node] = len(order)
                waiting.append(node)
            for target in targets:
                if target not in order:
                    path.append((target, iter(graph.get(target, ()))))
                    break
                if target in low:
                    low[node] = min(low[node], order[target])
            else:
                path.pop()
                if low[node] < order[node]:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                group = []
                while node in low:
                    group.append(waiting.pop())
                    del low[group[-1]]
                yield group


def cycle_through(
    graph: Graph, members: tuple[str, ...], source: str, target: str
) -> tuple[WitnessStep, ...]:
    """A shortest cycle among the members that begins with this edge."""
    return (_step(graph, source, target), *_shortest_path(graph, members, target, source))


def tour_of(graph: Graph, members: tuple[str, ...]) -> tuple[WitnessStep, ...]:
    """A round trip through every member, which therefore holds a step that made the cycle grow."""
    steps: list[WitnessStep] = []
    for member in (*members[1:], members[0]):
        if member == members[0] or all(it.target != member for it in steps):
            steps += _shortest_path(
                graph, members, steps[-1].target if steps else members[0], member
            )
    return tuple(steps)


def _shortest_path(
    graph: Graph, members: tuple[str, ...], start: str, end: str
) -> tuple[WitnessStep, ...]:
    """At least one step, so from a member to itself it is a cycle."""
    inside = set(members)
    came_from: dict[str, str] = {}
    queue = deque([start])
    while end not in came_from:
        node = queue.popleft()
        for target in sorted(graph[node]):
            if target in inside and target not in came_from:
                came_from[target] = node
                queue.append(target)
    steps: list[WitnessStep] = []
    target = end
    while not steps or target != start:
        steps.append(_step(graph, came_from[target], target))
        target = came_from[target]
    return tuple(reversed(steps))


def _step(graph: Graph, source: str, target: str) -> WitnessStep:
    fact = graph[source][target]
    return WitnessStep(source=source, target=target, file=fact.file, line=fact.line)
