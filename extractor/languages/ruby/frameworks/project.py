"""What the link hooks know of a repository's Ruby: its route code, settings and classes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import commonpath

from msgspec import json

from thrice.extractor.languages.ruby.frameworks.code import RACK, Code
from thrice.extractor.languages.ruby.frameworks.inflector import inflector_of
from thrice.extractor.languages.ruby.frameworks.values import Constant
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.records import TRIMMED
from thrice.extractor.services.network import Key, LinkedEndpoint, LinkedMount, Network, is_test

_DECODER = json.Decoder(Code)
_PARAMETER = re.compile(r"(\\?)([:*])([A-Za-z_]\w*+)")
_OPTIONAL = re.compile(r"\(([^()]*+)\)\??")
_VARIANTS = 32


class Project:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.inflector = inflector_of(network)
        self.scripts: dict[str, list[tuple[Module, Code]]] = defaultdict(list)
        self.helpers: dict[str, tuple[Module, Code]] = {}
        self.bodies: dict[str, list[tuple[Module, Code]]] = defaultdict(list)
        self.owners: dict[str, Symbol] = {}
        # The routers that some code gives routes to.
        self.routers: set[Key] = set()
        for module, _, code in self.notes("script"):
            self.scripts[module.path].append((module, code))
        for module, method, code in self.notes("helper"):
            if method is not None:
                self.helpers[method.id] = (module, code)
        for module, owner, code in self.notes("body"):
            if owner is not None:
                self.owners[owner.id] = owner
                self.bodies[owner.id].append((module, code))

    def notes(self, kind: str) -> Iterator[tuple[Module, Symbol | None, Code]]:
        for module, note in self.network.notes(RACK, kind):
            code = _DECODER.decode(str(note.texts[0][0]))
            yield module, self.network.symbol(module, note.term), code

    def symbol(self, value: object) -> Symbol | None:
        return (
            self.network.symbol(value.module, value.term) if isinstance(value, Constant) else None
        )

    def key(self, value: object) -> Key | None:
        """The router of a Rack application. One from a gem is known by its name."""
        if not isinstance(value, Constant):
            return None
        symbol = self.symbol(value)
        is_classic = value.written == "Sinatra::Application"
        return (symbol.id, "") if symbol and not is_classic else ("", value.written)

    def mount(self, parent: Key, child: Key, path: str, module: Module) -> None:
        self.network.mounts += [
            LinkedMount(parent, child, it, test=is_test(module)) for it in variants(path)
        ]

    def serve(
        self,
        framework: str,
        place: tuple[Module, int],
        router: Key,
        methods: Sequence[str],
        path: str,
        handler: Symbol | None,
        style: int = TRIMMED,
    ) -> int:
        """Add a route for each method and each form of the path, and give the cost in steps."""
        module, line = place
        served = [
            LinkedEndpoint(framework, module, line, method, it, router, handler, style)
            for it in (variants(path) if style in (0, TRIMMED) else [path])
            for method in methods
        ]
        self.network.endpoints += served
        return max(len(served), 1) * cost_of(path)

    def controller(self, name: str, near: Module) -> Symbol | None:
        """The class of `admin/users`. Case is ignored, so acronyms need not be known."""
        found = self._controllers.get(
            f"{name}controller".replace("_", "").replace("/", ".").lower(), ()
        )
        visible = [it for it in found if is_test(near) or not is_test(it.module)]
        if len(visible) == 1:
            return visible[0]
        return max(visible, key=lambda it: closeness(it.module, near), default=None)

    @cached_property
    def _controllers(self) -> dict[str, list[Symbol]]:
        found = defaultdict(list)
        for it in self.network.classes("ruby"):
            if it.definition.name.endswith("Controller"):
                found[it.definition.path.replace("_", "").lower()].append(it)
        for namesakes in found.values():
            # A file that only reopens a class comes after the one that declares it.
            namesakes.sort(key=lambda it: "<superclass>" not in (it.definition.members or ()))
        return found


def cost_of(path: str) -> int:
    """Counted in the interpreter's steps, so that its budget also bounds the output."""
    return 10 + len(path) // 4


def closeness(one: Module, other: Module) -> int:
    return len(commonpath([one.path, other.path]))


def superclass(network: Network, symbol: Symbol) -> tuple[Symbol | None, str]:
    """A class's superclass if the repository has it, and how that is written."""
    term = (symbol.definition.members or {}).get("<superclass>", 0)
    written = network.written(symbol.module, term).rpartition(" ")[2].partition(".")[0]
    return network.symbol(symbol.module, term), written.removeprefix("::")


def superclass_names(network: Network, symbol: Symbol) -> list[str]:
    names: list[str] = []
    current: Symbol | None = symbol
    while current is not None and len(names) < limits.MOUNT_DEPTH:
        current, written = superclass(network, current)
        names.append(written)
    return names


def variants(path: str) -> list[str]:
    """A path with and without each optional part. An optional format is no part of it."""
    path = re.sub(r"\(\.:format\)\??|\.\?:format\?", "", path)
    path = _PARAMETER.sub(
        lambda it: it[2] + it[3] if it[1] else f"{{{it[2].strip(':')}{it[3]}}}", path
    )
    pending, found = [path], dict[str, None]()
    for _ in range(_VARIANTS * _VARIANTS):
        if not pending or len(found) == _VARIANTS:
            break
        path = pending.pop()
        if part := _OPTIONAL.search(path):
            before, after = path[: part.start()], path[part.end() :]
            pending += dict.fromkeys((before + part[1] + after, before + after))
        else:
            found[path] = None
    return list(found)
