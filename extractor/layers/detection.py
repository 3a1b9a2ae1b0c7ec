"""Weigh the evidence for each taxonomy, and hold the dependencies against its order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from posixpath import commonpath

from msgspec import Struct

from thrice.extractor.layers.dependencies import Use, dependencies, external_names
from thrice.extractor.layers.projects import Application, applications, folder_of
from thrice.extractor.layers.report import Architecture, Report, Violation, violation_id
from thrice.extractor.layers.survey import Survey
from thrice.extractor.layers.taxonomy import Taxonomy

# An application counts if it has a tenth of the repository's source, or this many files in layers.
_LARGE = 100
# Two layers swap if this many dependencies go against the order, and as many for each with it.
_PLAINLY = 5
_PUNCTUATION = "\"':"


class _Edge(Struct, frozen=True, gc=False):
    file: str
    layer: str
    target: str
    target_layer: str
    use: Use


class _Match(Struct, frozen=True, kw_only=True):
    taxonomy: Taxonomy
    architecture: Architecture
    files: Set[str]
    violations: list[Violation]


def detect(survey: Survey) -> Report:
    matches = [
        match
        for taxonomy in survey.taxonomies
        for application in applications(taxonomy, survey)
        if (match := _match(taxonomy, application, survey))
    ]
    kept = [it for it in matches if not any(_replaces(other, it) for other in matches)]
    kept.sort(key=lambda it: (it.taxonomy.only_a_layout, -len(it.files)))
    # Two architectures can object to one dependency. The first speaks for both.
    violations = {(it.file, it.target): it for match in reversed(kept) for it in match.violations}
    return Report(
        pattern=kept[0].architecture.pattern if kept else None,
        architectures=tuple(match.architecture for match in kept),
        violations=tuple(violations[pair] for pair in sorted(violations)),
    )


def _replaces(one: _Match, other: _Match) -> bool:
    shared = other.taxonomy.name in one.taxonomy.replaces and len(one.files & other.files)
    return 2 * shared > min(len(one.files), len(other.files))


def _match(taxonomy: Taxonomy, application: Application, survey: Survey) -> _Match | None:
    markers = list(_markers(taxonomy, application, survey))
    if taxonomy.has_framework and not markers:
        return None
    layers = _layers(taxonomy, application, survey)
    sizes = Counter(layers.values())
    if (
        any(sizes.keys().isdisjoint(group) for group in taxonomy.requires)
        or len(layers) < taxonomy.least_share * len(application)
        or (10 * len(application) < len(survey.sources) and len(layers) < _LARGE)
    ):
        return None
    edges = list(_edges(layers, survey))
    order = _order(taxonomy, edges)
    tier = {layer: number for number, names in enumerate(order) for layer in names}
    ordered = [it for it in edges if it.layer in tier and it.target_layer in tier]
    inward = sum(tier[it.layer] < tier[it.target_layer] for it in ordered)
    outward = [it for it in ordered if tier[it.layer] > tier[it.target_layer]]
    if not taxonomy.has_framework and inward < max(1, len(outward)):
        return None
    evidence = [
        *markers,
        f"{len(layers)} of {len(application)} source files are in its layers",
        f"{inward} of {inward + len(outward)} dependencies between tiers point inward",
    ]
    if order != taxonomy.order:
        evidence.append("{1} depends on {0}, so they change places".format(*taxonomy.may_swap))
    present = [tuple(layer for layer in names if layer in sizes) for names in order]
    architecture = Architecture(
        pattern=taxonomy.name,
        root=commonpath(sorted({application[path] for path in layers})) or ".",
        evidence=tuple(evidence),
        layers=dict(sorted(sizes.items())),
        order=tuple(filter(None, present)),
        unordered=tuple(sorted(sizes.keys() - tier.keys())),
        inward_count=inward,
        violation_count=len(outward),
    )
    violations = [_violation(taxonomy, edge) for edge in outward]
    return _Match(
        taxonomy=taxonomy, architecture=architecture, files=layers.keys(), violations=violations
    )


def _markers(taxonomy: Taxonomy, application: Application, survey: Survey) -> Iterator[str]:
    """The first sign of the framework of each sort: a file, a dependency and an import."""
    roots = set(application.values())
    endings = tuple(taxonomy.marker_files)
    for path in survey.files if endings else ():
        if path.endswith(endings) and any(_is_marker(path, name, roots) for name in endings):
            yield f"{path} is there"
            break
    named = (
        f"{path} names {text.strip(_PUNCTUATION)}"
        for path, content in survey.manifests.items()
        if path.endswith(tuple(taxonomy.manifests)) and folder_of(path) in roots
        for text in taxonomy.depends_on
        if text.encode() in content
    )
    starts = tuple(taxonomy.imports)
    imported = (
        f"{path} imports {min(found)}"
        for path in (application if starts else ())
        if (found := [it for it in external_names(path, survey) if it.startswith(starts)])
    )
    yield from filter(None, (next(named, None), next(imported, None)))


def _is_marker(path: str, name: str, roots: Set[str]) -> bool:
    # A marker that starts with a dot is the end of a name, and can be anywhere.
    return path.endswith(name) and (name[0] == "." or path.removesuffix(name) in roots)


def _layers(taxonomy: Taxonomy, application: Application, survey: Survey) -> dict[str, str]:
    by_imports = any(rule.imports for rule in taxonomy.rules)
    layers = {}
    for path, root in application.items():
        if taxonomy.by_project:
            inside = root[:-1].rpartition("/")[2]
        else:
            # The folder of a joined project can name its layer, as `core/data` does.
            inside = path[0 if taxonomy.joined else len(root) : path.rfind(".")]
        imports = external_names(path, survey) if by_imports else set()
        layer = taxonomy.layer_of(f"^/{inside.lower()}$", imports)
        if layer is not None:
            layers[path] = layer
    return layers


def _edges(layers: Mapping[str, str], survey: Survey) -> Iterator[_Edge]:
    """One for each two files in different layers of which the first uses the second."""
    # A package stands for its first file.
    packages = {folder_of(path): path for path in sorted(layers, reverse=True)}
    for path, layer in layers.items():
        for used, use in dependencies(path, survey).items():
            target = packages.get(used, used)
            if layers.get(target, layer) != layer:
                yield _Edge(path, layer, target, layers[target], use)


def _order(taxonomy: Taxonomy, edges: Sequence[_Edge]) -> Sequence[Sequence[str]]:
    if not taxonomy.may_swap:
        return taxonomy.order
    outer, inner = taxonomy.may_swap
    counts = Counter((edge.layer, edge.target_layer) for edge in edges)
    if counts[inner, outer] < _PLAINLY * max(1, counts[outer, inner]):
        return taxonomy.order
    swapped = {outer: inner, inner: outer}
    return [[swapped.get(layer, layer) for layer in names] for names in taxonomy.order]


def _violation(taxonomy: Taxonomy, edge: _Edge) -> Violation:
    return Violation(
        id=violation_id(edge.file, edge.target),
        pattern=taxonomy.name,
        file=edge.file,
        line=edge.use.line,
        layer=edge.layer,
        target=edge.target,
        target_layer=edge.target_layer,
        name=edge.use.name,
    )
