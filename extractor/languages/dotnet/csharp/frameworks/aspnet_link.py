"""Give ASP.NET's actions their paths, and follow route groups into the methods that take them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from thrice.extractor.languages.dotnet.csharp.frameworks.actions import Action, actions
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.linking.resolver import ancestors, parent_of
from thrice.extractor.reading.frameworks.records import ANY, TRIMMED
from thrice.extractor.services.network import Key, LinkedEndpoint, LinkedMount, Network, is_test
from thrice.extractor.services.paths import HOLE, join

_TOKEN = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)
_PLACE = re.compile(r"\{(controller|action|area)\b([^{}]*+)\}", re.IGNORECASE)

_Setting = TypeVar("_Setting")
# A conventional route's pattern, and the tokens that it fixes.
_Convention = tuple[str, dict[str, str]]


def link(network: Network) -> None:
    projects = {parent_of(it) for it in network.repository.manifests if it.endswith(".csproj")}

    def project(module: Module) -> str:
        return next((it for it in ancestors(parent_of(module.path)) if it in projects), "")

    conventions = defaultdict[str, list[_Convention]](list)
    for module, note in network.notes("aspnet", "convention"):
        pattern, *texts = network.texts(module, note)
        fixed = dict(zip(texts[::2], texts[1::2], strict=True))
        conventions[project(module)].append((pattern, fixed))
    # What the controllers are mapped on, and what goes before all paths or those of actions.
    mapped, bases = (
        defaultdict[str, list[Key | None]](list),
        defaultdict[str, list[list[str]]](list),
    )
    for module, note in network.notes("aspnet", "controllers"):
        if not is_test(module):
            mapped[project(module)].append(network.key(module, note.router))
    for module, note in network.notes("aspnet", "base"):
        if not is_test(module):
            bases[project(module)].append(network.paths(module, note))

    def context(served: LinkedEndpoint) -> str:
        home = project(served.module)
        own = bases.get(home, []) if home in mapped else _of_project(bases, home)
        found = {text for text, *only in own if served.hint == "action" or not only}
        return found.pop() if len(found) == 1 else HOLE * bool(found)

    for action in actions(network):
        handler, line = action.method.symbol, action.method.line
        home = project(action.controller.module)
        network.endpoints += [
            LinkedEndpoint(
                "aspnet",
                handler.module,
                line,
                it.upper(),
                path,
                key,
                handler,
                TRIMMED,
                hint="action",
            )
            for it, path in _routes(action, conventions[home])
            for key in _of_project(mapped, home) or [None]
        ]
    network.endpoints = [
        replace(it, path=_plain(it.path), context=context(it)) if it.framework == "aspnet" else it
        for it in network.endpoints
    ]
    _pass_groups(network)


def _of_project(settings: Mapping[str, list[_Setting]], project: str) -> list[_Setting]:
    """A library has no settings of its own, so it runs under those of the only application."""
    return settings.get(project) or (next(iter(settings.values())) if len(settings) == 1 else [])


def _plain(template: str) -> str:
    """Doubled braces only occur inside a constraint."""
    return re.sub(r"\{\{[^{}]*+\}\}", "", template)


def _routes(action: Action, conventions: list[_Convention]) -> Iterator[tuple[str, str]]:
    routes, verbs = action.routed.routes(), action.routed.values("verb")
    # A verb with no template belongs to each `Route`. If there is none, it is a route itself.
    selectors: list[tuple[str, str | None]] = [
        (verb, template) for own, template in routes for verb in ([own] if own else verbs or [ANY])
    ]
    if all(own for own, _ in routes):
        selectors += [(verb, None) for verb in verbs or [ANY] * (not routes)]
    for verb, template in selectors:
        if template is None and not action.prefixes:
            paths = (_conventional(action, *it) for it in conventions)
            yield from ((verb, path) for path in paths if path is not None)
            continue
        is_absolute = template is not None and template.startswith(("/", "~/"))
        for prefix in [""] if is_absolute else action.prefixes or [""]:
            path = join(prefix, template or "").removeprefix("~")
            yield verb, _TOKEN.sub(lambda it: action.tokens[it[1].lower()], path)


def _conventional(action: Action, pattern: str, fixed: dict[str, str]) -> str | None:
    places = {it[1].lower() for it in _PLACE.finditer(pattern)}
    for name, value in action.tokens.items():
        fits = bool(value) if name in places else fixed.get(name, "").lower() == value.lower()
        if not fits:
            return None
    if "given id" not in action.method.values("is"):
        pattern = pattern.removesuffix("/{id?}")
    return _PLACE.sub(lambda it: action.tokens[it[1].lower()], pattern)


def _pass_groups(network: Network) -> None:
    extensions = defaultdict[str, list[Symbol]](list)
    for module, note in network.notes("aspnet", "extension"):
        if function := _function(network, module, note.term):
            extensions[function.definition.name].append(function)
    makers = {
        function.id
        for module, note in network.notes("aspnet", "maker")
        if (function := _function(network, module, note.term))
    }
    for module, note in network.notes("aspnet", "result"):
        function, group = _function(network, module, note.term), network.key(module, note.router)
        if function is not None and group is not None and function.id in makers:
            network.mounts.append(LinkedMount((function.id, "group"), group))
    for module, note in network.notes("aspnet", "passed"):
        name, position, result = network.texts(module, note)
        parent, test = network.key(module, note.router) or ("", ""), is_test(module)
        function = _function(network, module, note.term)
        # The builder's interfaces are outside the repository, so the linker cannot match them.
        if function is None and result and len(extensions[name]) == 1:
            function = extensions[name][0]
        if function is not None:
            is_shifted = not result and position.startswith("+") and function in extensions[name]
            slot = f"#{int(position) + is_shifted}"
            network.mounts.append(LinkedMount(parent, (function.id, slot), test=test))
        if result:
            made = (function.id, "group") if function and function.id in makers else parent
            network.mounts.append(LinkedMount(made, (module.path, result)))


def _function(network: Network, module: Module, term: int) -> Symbol | None:
    found = network.linker.named(network.linker.resolve(module, term))
    return found if isinstance(found, Symbol) else None
