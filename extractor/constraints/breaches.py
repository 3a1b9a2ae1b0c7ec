"""Hold each file's dependencies against the rules."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from thrice.extractor.constraints.declarations import Declarations, RuleFact
from thrice.extractor.layers.dependencies import Use, dependencies
from thrice.extractor.layers.survey import Survey
from thrice.extractor.model.cycles import cycles_in, tour_of
from thrice.extractor.model.facts import Fact, ModuleFact
from thrice.extractor.model.findings import Finding, WitnessStep, finding_id
from thrice.extractor.model.language import language_of


class _Uses(Survey):
    """What every file uses, whatever its language."""

    def __init__(self) -> None:
        super().__init__([], {}, taxonomies=())
        self._suffixes = ("",)


class RuleChecker:
    """It takes each file's facts as they pass, and gives its findings once it has them all."""

    def __init__(self, declarations: Declarations, files: Container[str]) -> None:
        self._files = files
        self._components = declarations.components
        self._rules = declarations.rules
        # By whether tests count.
        self._uses = {it.include_tests: _Uses() for it in self._rules}
        self._holders = cache(self._holders_of)

    def add(self, module: ModuleFact, facts: Sequence[Fact]) -> None:
        language = language_of(module.file)
        for with_tests, uses in self._uses.items():
            counted = () if language and language.is_prose else facts
            if not with_tests:
                counted = [it for it in counted if not getattr(it, "test", False)]
            uses.add(replace(module, test=False), counted)

    def findings(self) -> list[Finding]:
        return [
            finding
            for rule in self._rules
            for finding in (self._cycles if rule.rule_kind == "no_cycles" else self._breaches)(rule)
        ]

    def _holders_of(self, path: str) -> frozenset[str]:
        return frozenset(name for name, it in self._components.items() if it.holds(path))

    def _edges(self, rule: RuleFact) -> Iterator[tuple[frozenset[str], frozenset[str], str, Use]]:
        """Each dependency of a governed file: the components at both ends, the target, the use."""
        uses, governed = self._uses[rule.include_tests], frozenset(rule.governed())
        outside = [it for name in rule.components if (it := self._components[name]).external]
        for path, imports in uses.imports.items():
            if sources := self._holders(path) & governed:
                # To open a namespace is no dependency, though its folder is the import's target.
                folders = {it.target for it in imports if it.target not in self._files}
                for target, use in dependencies(path, uses).items():
                    if target != path and target not in folders:
                        yield sources, self._holders(target), target, use
                for fact in (it for it in imports if it.resolution != "resolved"):
                    for component in outside:
                        specifiers = (fact.name, *(f"{fact.name}.{it}" for it in fact.names))
                        for package in filter(None, map(component.package_of, specifiers)):
                            yield sources, frozenset([component.name]), package, fact

    def _breaches(self, rule: RuleFact) -> list[Finding]:
        first: dict[tuple[str, str], Use] = {}
        for sources, targets, target, use in self._edges(rule):
            if any(_forbids(rule, source, targets) for source in sources):
                first.setdefault((use.file, target), use)
        return [
            Finding(
                id=finding_id("constraint_breach", rule.name, file, target),
                kind="constraint_breach",
                members=(file, target),
                witness=(WitnessStep(source=file, target=target, file=file, line=use.line),),
                rule=rule.name,
                reason=rule.reason,
            )
            for (file, target), use in sorted(first.items())
        ]

    def _cycles(self, rule: RuleFact) -> list[Finding]:
        graph: dict[str, dict[str, Use]] = {}
        for [source], targets, _, use in self._edges(rule):
            for target in targets.intersection(rule.components) - {source}:
                graph.setdefault(source, {}).setdefault(target, use)
        return [
            Finding(
                id=finding_id("constraint_cycle", rule.name, *members),
                kind="constraint_cycle",
                members=members,
                witness=tour_of(graph, members),
                rule=rule.name,
                reason=rule.reason,
            )
            for members in cycles_in(graph)
        ]


def _forbids(rule: RuleFact, source: str, targets: frozenset[str]) -> bool:
    """Whether a component may not use a file that lies in these components."""
    if source in targets:
        return False
    if rule.rule_kind == "layers":
        depth = next(at for at, tier in enumerate(rule.layers) if source in tier)
        return any(not targets.isdisjoint(tier) for tier in rule.layers[: depth + 1])
    return targets.isdisjoint(rule.components) == (rule.rule_kind == "allow_only")
