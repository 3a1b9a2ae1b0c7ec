"""Keep what detection needs of the facts as they pass, and nothing if no taxonomy may apply."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from thrice.extractor.layers.taxonomy import Taxonomy, candidates, load_taxonomies
from thrice.extractor.model.facts import Fact, ImportFact, ModuleFact, ReferenceFact, SymbolFact

NAMESPACE_KINDS = ("module", "namespace")
_INTERFACE_KINDS = frozenset({"interface", "protocol", "trait"})
_CONCRETE_KINDS = frozenset({"class", "struct", "object", "function"})


class Survey:
    def __init__(
        self,
        files: Sequence[str],
        manifests: Mapping[str, bytes],
        taxonomies: Iterable[Taxonomy] | None = None,
    ) -> None:
        self.files = files
        self.manifests = manifests
        known = load_taxonomies() if taxonomies is None else taxonomies
        self.taxonomies = candidates(known, files, manifests)
        self._suffixes = tuple(suffix for it in self.taxonomies for suffix in it.suffixes)
        self.sources: set[str] = set()
        self.tests: set[str] = set()
        self.namespaces: set[str] = set()
        self.imports: dict[str, list[ImportFact]] = {}
        # For each file, the first use of each symbol of another file, and the first as a base.
        self.uses: dict[str, list[ReferenceFact]] = {}
        # For each file, the types that its own extend or implement.
        self.bases: dict[str, set[str]] = {}
        self.with_interfaces: set[str] = set()
        self.only_interfaces: set[str] = set()

    def add(self, module: ModuleFact, facts: Sequence[Fact]) -> None:
        """Take one file's facts, in the order of their lines."""
        path = module.file
        (self.tests if module.test else self.sources).add(path)
        if module.test or not path.endswith(self._suffixes):
            return
        own = f"{path}:"
        first: dict[tuple[str, bool], ReferenceFact] = {}
        imports, kinds = self.imports.setdefault(path, []), set()
        for fact in facts:
            if type(fact) is ReferenceFact and not fact.target.startswith(own):
                if fact.kind in ("inheritance", "implementation"):
                    self.bases.setdefault(path, set()).add(fact.target)
                # A Go type can satisfy an interface that it has never heard of.
                if fact.kind != "implementation":
                    first.setdefault((fact.target, fact.kind == "inheritance"), fact)
            elif type(fact) is SymbolFact:
                kinds.add(fact.symbol_kind)
                if fact.symbol_kind in NAMESPACE_KINDS:
                    self.namespaces.add(fact.id)
            elif type(fact) is ImportFact:
                imports.append(fact)
        self.uses[path] = list(first.values())
        if not kinds.isdisjoint(_INTERFACE_KINDS):
            self.with_interfaces.add(path)
            if kinds.isdisjoint(_CONCRETE_KINDS):
                self.only_interfaces.add(path)
