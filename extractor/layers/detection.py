"""Weigh the evidence for each taxonomy, and hold the dependencies against its order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from posixpath import commonpath

from msgspec import Struct

from thrice.extractor.layers.dependencies import Use, external_names, files_used
from thrice.extractor.layers.libraries import is_a_library
from thrice.extractor.layers.placing import place
from thrice.extractor.layers.projects import Application, applications, folder_of, own_code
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
    is_tentative: bool


def detect(survey: Survey) -> Report:
    code = own_code(survey) if survey.taxonomies else 0
    matches = [
        match
        for taxonomy in survey.taxonomies
        for application in applications(taxonomy, survey, code)
        if (match := _match(taxonomy, application, survey, code))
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
    replaces = other.taxonomy.name in one.taxonomy.replaces and not one.is_tentative
    # Rings that nobody named say less than a framework does.
    is_framework = one.taxonomy.has_framework and not one.taxonomy.only_a_layout
    replaces |= other.is_tentative and is_framework
    return replaces and 2 * len(one.files & other.files) > min(len(one.files), len(other.files))


def _match(
    taxonomy: Taxonomy, application: Application, survey: Survey, code: int
) -> _Match | None:
    markers = list(_markers(taxonomy, application, survey))
    if taxonomy.has_framework and not markers:
        return None
    if is_a_library(taxonomy, application, survey):
        return None
    placed = place(taxonomy, application, survey)
    layers = placed.layers
    sizes = Counter(layers.values())
    if (
        any(sizes.keys().isdisjoint(group) for group in taxonomy.requires)
        or len(layers) < taxonomy.least_share * len(application)
        or (10 * len(application) < code and len(layers) < _LARGE)
    ):
        return None
    edges = list(_edges(layers, survey))
    order = _order(taxonomy, edges)
    tier = {layer: number for number, names in enumerate(order) for layer in names}
    ordered = [it for it in edges if it.layer in tier and it.target_layer in tier]
    inward = sum(tier[it.layer] < tier[it.target_layer] for it in ordered)
    outward = [it for it in ordered if tier[it.layer] > tier[it.target_layer]]
    evidence = [
        *markers,
        f"{len(layers)} of {len(application)} source files are in its layers",
        f"{inward} of {inward + len(outward)} dependencies between tiers point inward",
        *placed.evidence,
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
        taxonomy=taxonomy,
        architecture=architecture,
        files=layers.keys(),
        violations=violations,
        is_tentative=placed.is_tentative,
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


def _edges(layers: Mapping[str, str], survey: Survey) -> Iterator[_Edge]:
    """One for each two files in different layers of which the first uses the second."""
    for path, target, use in files_used(layers, survey):
        if layers[path] != layers[target]:
            yield _Edge(path, layers[path], target, layers[target], use)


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
