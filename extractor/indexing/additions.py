"""What a repository's declarations and providers add to its index. Most have neither."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import merge
from itertools import groupby

from msgspec.structs import replace

from thrice.extractor.constraints.breaches import RuleChecker
from thrice.extractor.constraints.loading import load_declarations
from thrice.extractor.linking.emit import LinkedFile
from thrice.extractor.linking.resolver import parent_of
from thrice.extractor.model.facts import Fact, ImportFact, ModuleFact
from thrice.extractor.model.findings import Finding
from thrice.extractor.model.receipt import Mistake, ProviderRun
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources.config import Config
from thrice.extractor.sources.inventory import Inventory


class Additions:
    def __init__(
        self,
        root: bytes,
        inventory: Inventory,
        readings: Mapping[str, Reading | None],
        config: Config | None,
        allow_providers: bool | None,
    ) -> None:
        self._declared = declared = load_declarations(root, inventory, config)
        self._checker = RuleChecker(declared, readings)
        self._facts: list[Fact] = [*declared.components.values(), *declared.rules]
        self._runs: list[ProviderRun] = []
        if declared.providers:
            from thrice.extractor.providers.running import run_providers

            provided, self._runs = run_providers(
                root, declared.providers, readings, allow_providers
            )
            self._facts += provided

    def merged_with(self, files: Iterable[LinkedFile]) -> Iterator[LinkedFile]:
        """The linked files with the added facts among theirs, still by file and then by line."""
        both = merge(files, self._added_files(), key=_path_of)
        for _, group in groupby(both, key=_path_of):
            file, *more = group
            for added in more:
                facts = sorted([*file.facts, *added.facts[1:]], key=lambda it: it.line)
                file = replace(file, facts=facts, imports=[*file.imports, *added.imports])
            yield file

    def paths(self) -> list[str]:
        """The files that have added facts."""
        return [it.file for it in self._facts]

    def has_rules(self) -> bool:
        return bool(self._declared.rules)

    def findings(self, files: Iterable[tuple[ModuleFact, Sequence[Fact]]]) -> list[Finding]:
        for module, facts in files:
            self._checker.add(module, facts)
        return self._checker.findings()

    def notes(self) -> tuple[tuple[Mistake, ...], tuple[ProviderRun, ...]]:
        """For the receipt."""
        return tuple(self._declared.mistakes), tuple(self._runs)

    def _added_files(self) -> Iterator[LinkedFile]:
        """Each begins with a module fact, since every reader of facts counts on one."""
        ordered = sorted(self._facts, key=lambda it: (it.file, it.line))
        for path, group in groupby(ordered, key=lambda it: it.file):
            facts = list(group)
            module = ModuleFact("module", facts[0].language, path, 1, path, parent_of(path) or ".")
            imports = [it for it in facts if isinstance(it, ImportFact)]
            yield LinkedFile(module=module, imports=imports, facts=[module, *facts], references={})


def _path_of(file: LinkedFile) -> str:
    return file.module.file
