"""The actions of ASP.NET's controllers, with what they inherit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from thrice.extractor.linking.referents import Symbol
from thrice.extractor.services.network import Network, with_arguments
from thrice.extractor.services.paths import HOLE


class Traits(Struct, frozen=True):
    """What a class's or a method's declaration says.

    A pair is `is` and a quality, `mark` and an attribute, `verb` and a method, `route METHOD` and
    a template, or `Area` or `ActionName` and its value.
    """

    symbol: Symbol
    line: int
    pairs: list[tuple[str, str]]

    def values(self, kind: str) -> list[str]:
        return [value for it, value in self.pairs if it == kind]

    def routes(self) -> list[tuple[str, str]]:
        """Each template, after its own method if it has one."""
        return [(kind[6:], it) for kind, it in self.pairs if kind.startswith("route ")]


class Action(Struct, frozen=True):
    controller: Symbol
    prefixes: list[str]
    # The declaration that runs, and the nearest one that has routes or verbs.
    method: Traits
    routed: Traits
    # The values of `controller`, `action` and `area`.
    tokens: dict[str, str]


def actions(network: Network) -> Iterator[Action]:
    # The parts of a partial class share their leading part's id.
    parts, whole = defaultdict[str, list[Traits]](list), dict[str, str]()
    for part in _declared(network, "controller"):
        symbol, leading = part.symbol, None
        if "partial" in part.values("is"):
            leading = network.symbol(symbol.module, symbol.definition.bases[0])
        whole[symbol.id] = whole[(leading or symbol).id] = (leading or symbol).id
        parts[whole[symbol.id]].append(part)
    methods = defaultdict[str, list[Traits]](list)
    for method in _declared(network, "action"):
        holder = network.linker.symbol(method.symbol.module, method.symbol.definition.parent)
        methods[whole.get(holder.id, "")].append(method)
    for key, own in parts.items():
        above = (whole.get(it.id, "") for part in own for it in network.lineage(part.symbol))
        keys = [it for it in dict.fromkeys([key, *above]) if it in parts]
        classes = [
            Traits(parts[it][0].symbol, 0, [pair for part in parts[it] for pair in part.pairs])
            for it in keys
        ]
        yield from _of_controller(classes, [methods[it] for it in keys])


def _declared(network: Network, kind: str) -> Iterator[Traits]:
    own = defaultdict[str, set[tuple[str, str]]](set)
    for module, note in network.notes("aspnet", "attribute"):
        name, verb, template = network.texts(module, note)
        own[f"own {name}"].add((verb, template))

    def as_route(kind: str, given: str) -> tuple[str, str]:
        """An attribute of the repository's own, as the route that it stands for."""
        if kind not in own:
            return kind, given
        verb, template = min(own[kind]) if len(own[kind]) == 1 else ("", HOLE)
        return f"route {verb}", with_arguments(template, [given])

    for module, note in network.notes("aspnet", kind):
        symbol = network.linker.named(network.linker.resolve(module, note.term))
        if isinstance(symbol, Symbol) and (kind == "controller" or symbol.definition.parent >= 0):
            texts = network.texts(module, note)
            yield Traits(symbol, note.line, list(map(as_route, texts[::2], texts[1::2])))


def _of_controller(classes: list[Traits], methods: list[list[Traits]]) -> Iterator[Action]:
    """Both lists start at the class itself, and go on through its bases."""
    controller, modifiers = classes[0].symbol, set(classes[0].values("is"))
    name = controller.definition.name
    marks = {mark for it in classes for mark in it.values("mark")}
    if "public" not in modifiers or modifiers & {"abstract", "generic", "static"}:
        return
    if "NonController" in marks or not ("Controller" in marks or name.endswith("Controller")):
        return
    prefixes = next(([path for _, path in it.routes()] for it in classes if it.routes()), [])
    area = next((area for it in classes for area in it.values("Area")), "")
    for versions in _overridden(methods):
        method = versions[0]
        routed = next((it for it in versions if it.routes() or it.values("verb")), method)
        is_hidden = any("NonAction" in it.values("mark") for it in versions)
        # An override of a method outside the repository is the framework's, such as a filter.
        is_foreign = "override" in versions[-1].values("is") and not routed.routes()
        if is_hidden or is_foreign or {"static", "generic", "abstract"} & set(method.values("is")):
            continue
        # Other frameworks have controllers too, so a name alone is not enough.
        if "Controller" in marks or prefixes or routed.routes() or routed.values("verb"):
            usual = method.symbol.definition.name.removesuffix("Async")
            action = next((alias for it in versions for alias in it.values("ActionName")), usual)
            tokens = {"controller": name.removesuffix("Controller"), "action": action, "area": area}
            if action != "Dispose":
                yield Action(controller, prefixes, method, routed, tokens)


def _overridden(methods: list[list[Traits]]) -> list[list[Traits]]:
    """Each method, followed by those that it overrides."""
    found: list[list[Traits]] = []
    waiting = defaultdict[str, list[list[Traits]]](list)
    for declared in methods:
        placed = []
        for method in declared:
            below = waiting[method.symbol.definition.name]
            versions = below.pop(0) if below else []
            found += [] if versions else [versions]
            versions.append(method)
            placed.append(versions)
        for versions in placed:
            if "override" in versions[-1].values("is"):
                waiting[versions[-1].symbol.definition.name].append(versions)
    return found
