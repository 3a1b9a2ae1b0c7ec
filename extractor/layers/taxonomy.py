"""The taxonomies of taxonomies.toml, and a cheap test of which may apply to a repository."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence, Set

from msgspec import Struct

from thrice.extractor.layers.vocabulary import (
    ADAPTER,
    DOMAIN,
    HANDLER,
    INNER,
    OUTER,
    folder_meaning,
)

TAXONOMIES_FILE = os.path.join(os.path.dirname(__file__), "taxonomies.toml")


class Rule(Struct, frozen=True, kw_only=True):
    """Puts a file in a layer if one of `paths` or `imports` fits."""

    layer: str
    # Parts of `^/folder/name$`: the path within the project, in lower case and without its suffix.
    paths: Sequence[str] = ()
    # What the file takes from outside the repository: `specifier` or `specifier.name`.
    imports: Sequence[str] = ()
    # If there are any, the path must have one of these parts too.
    within: Sequence[str] = ()


class Taxonomy(Struct, frozen=True, kw_only=True):
    name: str
    suffixes: Sequence[str]
    # Endings of the names of files that make their folder a project.
    manifests: Sequence[str] = ()
    # Whether all projects are parts of one application, as Gradle modules and Rails engines are.
    joined: bool = False
    # Whether a file's ring comes from the name of its project, and not from its path.
    by_project: bool = False
    # Any one of these three shows the framework: a path within a project, text in its manifest,
    # or the start of an import. A taxonomy that lists none needs its dependencies to point inward.
    marker_files: Sequence[str] = ()
    depends_on: Sequence[str] = ()
    imports: Sequence[str] = ()
    # Text that some manifest has wherever `imports` can fit. It spares a look at the facts.
    clue: str = ""
    # Files that only the framework's own repository has.
    own_source: Sequence[str] = ()
    # A project is a library if a manifest has one of the first texts and none of the second, and
    # the project has none of these files.
    published_by: Sequence[str] = ()
    started_by: Sequence[str] = ()
    entry_files: Sequence[str] = ()
    # Whether code in a project's own folder publishes it, as a Go module's root package does.
    root_is_imported: bool = False
    # Tiers of layers, outermost first. A layer that is in none may use, and be used by, any.
    order: Sequence[Sequence[str]]
    # Two layers that change places where the code plainly has them the other way round.
    may_swap: Sequence[str] = ()
    # A layer of each group must have files.
    requires: Sequence[Sequence[str]]
    # How much of the project's source must be in some layer.
    least_share: float = 0.0
    # Taxonomies that say less about the same files.
    replaces: Sequence[str] = ()
    # Whether it is listed after any other architecture, however many files it has.
    only_a_layout: bool = False
    # The first that fits decides. They suit a framework, whose manual says where files go.
    rules: Sequence[Rule] = ()
    # In place of rules, the layer for each ring. rings.py finds those by words and dependencies.
    rings: Mapping[str, str] = {}

    @property
    def has_framework(self) -> bool:
        return bool(self.marker_files or self.depends_on or self.imports)

    def layer_of(self, path: str, imports: Set[str]) -> str | None:
        for rule in self.rules:
            if rule.within and not any(part in path for part in rule.within):
                continue
            for part in rule.paths:
                if part in path:
                    return rule.layer
            if not imports.isdisjoint(rule.imports):
                return rule.layer
        return None


def load_taxonomies() -> list[Taxonomy]:
    with open(TAXONOMIES_FILE, "rb") as stream:
        tables = tomllib.load(stream)["taxonomy"]
    return [
        Taxonomy(rules=[Rule(**it) for it in table.pop("rule", ())], **table) for table in tables
    ]


def candidates(
    taxonomies: Iterable[Taxonomy], files: Sequence[str], manifests: Mapping[str, bytes]
) -> list[Taxonomy]:
    """Those that paths and manifests do not rule out. It only searches joined texts."""
    by_suffix: dict[str, list[str]] = {}
    for path in files:
        by_suffix.setdefault(path[path.rfind(".") :], []).append(path)
    listing = _joined(files)
    return [
        it
        for it in taxonomies
        if (sources := [path for suffix in it.suffixes for path in by_suffix.get(suffix, ())])
        and _may_have_framework(it, listing, manifests)
        and (_may_have_rings(it, sources) if it.rings else _may_have_layers(it, sources))
    ]


def _joined(paths: Iterable[str]) -> str:
    return "\n/" + "\n/".join(paths) + "\n"


def _may_have_framework(taxonomy: Taxonomy, listing: str, manifests: Mapping[str, bytes]) -> bool:
    if not taxonomy.has_framework:
        return True
    if any(f"\n/{name}\n" in listing for name in taxonomy.own_source):
        return False
    if any(f"{name}\n" in listing for name in taxonomy.marker_files):
        return True
    endings = tuple(taxonomy.manifests)
    declared = b"".join(text for path, text in manifests.items() if path.endswith(endings))
    if taxonomy.imports and (not declared or taxonomy.clue.encode() in declared):
        return True
    return any(text.encode() in declared for text in taxonomy.depends_on)


def _may_have_rings(taxonomy: Taxonomy, sources: Sequence[str]) -> bool:
    folders = {path[: path.rfind("/") + 1] for path in sources}
    names = {name for it in folders for name in it.replace(".", "/").split("/")}
    meanings = [it for it in map(folder_meaning, names) if it]
    hinted = {it.rings[0] for it in meanings}
    is_named = any(it.is_name and it.rings[0] in INNER for it in meanings)
    if taxonomy.has_framework or is_named:
        return not OUTER.isdisjoint(hinted)
    return hinted >= {DOMAIN, ADAPTER, HANDLER}


def _may_have_layers(taxonomy: Taxonomy, sources: Sequence[str]) -> bool:
    listing = _joined(sources).lower()
    by_imports = {rule.layer for rule in taxonomy.rules if rule.imports}
    return all(
        any(
            part.removeprefix("^").replace("$", ".") in listing
            for rule in taxonomy.rules
            if rule.layer in group
            for part in rule.paths
        )
        for group in taxonomy.requires
        if by_imports.isdisjoint(group)
    )
