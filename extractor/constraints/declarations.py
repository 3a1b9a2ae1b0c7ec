"""Components and rules. They are public as facts: docs/graph/facts.md describes each."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256
from itertools import combinations, product
from typing import Literal

from msgspec import Struct, json

from thrice.extractor.constraints.providers import Provider
from thrice.extractor.model.facts import Fact
from thrice.extractor.model.receipt import Mistake
from thrice.extractor.support.globs import matches_path

RuleKind = Literal["layers", "forbid", "allow_only", "no_cycles"]

_SEPARATORS = (".", "/", "::", "\\")


class ComponentFact(Fact, frozen=True):
    name: str
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    external: tuple[str, ...] = ()

    def holds(self, path: str) -> bool:
        return any(selects(it, path) for it in self.paths) and not any(
            selects(it, path) for it in self.exclude
        )

    def package_of(self, specifier: str) -> str | None:
        """The one of its outside packages that an import names, or names a part of."""
        for package in self.external:
            rest = specifier.removeprefix(package)
            if rest != specifier and (not rest or rest.startswith(_SEPARATORS)):
                return package
        return None


class RuleFact(Fact, frozen=True):
    name: str
    rule_kind: RuleKind
    reason: str
    sources: tuple[str, ...] = ()
    # Those that are forbidden, allowed, or to be free of cycles.
    components: tuple[str, ...] = ()
    layers: tuple[tuple[str, ...], ...] = ()
    include_tests: bool = False

    def governed(self) -> tuple[str, ...]:
        """The components whose dependencies it limits."""
        return self.sources or self.components or tuple(it for tier in self.layers for it in tier)

    def named(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.governed(), *self.components)))

    def summary(self) -> str:
        sources, others = ", ".join(self.sources), ", ".join(self.components)
        return {
            "layers": " > ".join(map(" | ".join, self.layers)),
            "forbid": f"{sources} may not use {others}",
            "allow_only": f"{sources} may use {f'only {others}' if others else 'nothing else'}",
            "no_cycles": f"no cycle among {others}",
        }[self.rule_kind]

    def told_apart(self) -> list[tuple[str, str]]:
        """The pairs of components that must share no file, for it to have one meaning."""
        if self.rule_kind == "forbid":
            return [(a, b) for a, b in product(self.sources, self.components) if a != b]
        return [] if self.sources else list(combinations(self.governed(), 2))


class Declarations(Struct, frozen=True, kw_only=True):
    """All that is sound in the config and the intent pages, and the mistakes in the rest."""

    files: list[str] = []
    components: dict[str, ComponentFact] = {}
    rules: list[RuleFact] = []
    providers: list[Provider] = []
    mistakes: list[Mistake] = []


def selects(selector: str, path: str) -> bool:
    """Whether a path is, or lies below, what a selector names. Its brackets may be a name's."""
    if selector == "." or f"{path}/".startswith(f"{selector}/"):
        return True
    if "*" not in selector and "?" not in selector:
        return False
    globs, parts = selector.replace("[", "[[]").split("/"), path.split("/")
    return matches_path(globs, parts) or matches_path([*globs, "**"], parts)


def rule_digests(components: Iterable[ComponentFact], rules: Iterable[RuleFact]) -> dict[str, str]:
    """What each rule means. Its place, its reason and the order of its lists do not count."""
    selectors = {
        it.name: [sorted(part) for part in (it.paths, it.exclude, it.external)] for it in components
    }

    def digest(rule: RuleFact) -> str:
        lists = (rule.sources, rule.components, *rule.layers)
        meaning = [[(name, selectors[name]) for name in sorted(names)] for names in lists]
        return sha256(json.encode((rule.rule_kind, rule.include_tests, meaning))).hexdigest()[:16]

    return {it.name: digest(it) for it in rules}
