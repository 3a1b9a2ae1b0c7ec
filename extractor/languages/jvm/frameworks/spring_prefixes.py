"""The prefixes that `addPathPrefix` gives to some of Spring's controllers."""

from __future__ import annotations

from thrice.extractor.languages.jvm.frameworks.settings import module_of
from thrice.extractor.languages.jvm.frameworks.spring_composed import Composed
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.linking.resolver import parent_of
from thrice.extractor.reading.frameworks.records import Note
from thrice.extractor.services.network import Network, is_test
from thrice.extractor.services.paths import HOLE


class PathPrefixes:
    def __init__(self, network: Network, composed: Composed) -> None:
        self._network = network
        self._composed = composed
        self._rules = [it for it in network.notes("spring", "prefix") if not is_test(it[0])]
        self._spring_marks: dict[str, set[str]] = {}
        for controller, (name,) in network.notes_on("spring", "controller"):
            self._spring_marks.setdefault(controller.id, set()).add(name)
        for annotation, (name,) in network.notes_on("spring", "stereotype"):
            self._spring_marks.setdefault(annotation.id, set()).add(name)

    def of(self, controller: Symbol) -> str:
        """As in Spring, the first rule that fits counts."""
        home = module_of(controller.module.path)
        own = [it for it in self._rules if module_of(it[0].path) == home]
        for module, note in own or self._rules:
            prefix, test, name = self._network.paths(module, note)
            fits = self._fits(controller, module, note, test, name)
            if fits is not False:
                is_sure = fits and (own or len({module_of(it.path) for it, _ in self._rules}) == 1)
                return prefix if is_sure else HOLE
        return ""

    def _fits(
        self, controller: Symbol, module: Module, note: Note, test: str, name: str
    ) -> bool | None:
        network, folder = self._network, f"/{parent_of(controller.module.path)}/"
        named = (network.key(module, note.router) or ("", ""))[0] if note.router else ""
        if test == "forAnyHandlerType":
            return True
        if test == "forBasePackage" and HOLE not in name:
            return f"/{name.strip('.').replace('.', '/')}/" in folder
        if test == "forBasePackageClass" and named:
            return folder.startswith(f"/{parent_of(named.partition(':')[0])}/")
        if test == "forAssignableType" and named:
            return any(it.id == named for it in network.lineage(controller))
        if test not in ("forAnnotation", "isAnnotationPresent"):
            return None
        marks = [controller.id, *self._composed.annotations(controller.id)]
        if named:
            return named in marks
        if name == "Controller" and test == "forAnnotation":
            return True
        written = {it for mark in marks for it in self._spring_marks.get(mark, ())}
        return name in written if name.endswith("Controller") else None
