"""Keep what detection needs of the facts as they pass, and nothing if no taxonomy may apply."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from thrice.extractor.layers.taxonomy import Taxonomy, candidates, load_taxonomies
from thrice.extractor.model.facts import Fact, ImportFact, ModuleFact, ReferenceFact, SymbolFact

NAMESPACE_KINDS = ("module", "namespace")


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

    def add(self, module: ModuleFact, facts: Sequence[Fact]) -> None:
        """Take one file's facts, in the order of their lines."""
        path = module.file
        (self.tests if module.test else self.sources).add(path)
        if module.test or not path.endswith(self._suffixes):
            return
        own = f"{path}:"
        first = {
            (fact.target, fact.kind == "inheritance"): fact
            for fact in reversed(facts)
            # A Go type can satisfy an interface that it has never heard of.
            if type(fact) is ReferenceFact and fact.kind != "implementation"
        }
        self.uses[path] = [it for it in reversed(first.values()) if not it.target.startswith(own)]
        self.namespaces.update(
            fact.id
            for fact in facts
            if type(fact) is SymbolFact and fact.symbol_kind in NAMESPACE_KINDS
        )
        self.imports[path] = [fact for fact in facts if type(fact) is ImportFact]
