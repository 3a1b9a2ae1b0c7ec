"""Grape's routing language. A mounted API takes its prefix and version from the one above."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.languages.ruby.frameworks.code import VERBS
from thrice.extractor.languages.ruby.frameworks.machine import Machine, Message
from thrice.extractor.languages.ruby.frameworks.project import Project, cost_of
from thrice.extractor.languages.ruby.frameworks.values import UNKNOWN, Name, listed, text, texts
from thrice.extractor.linking.referents import Symbol
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.records import ANY
from thrice.extractor.services.paths import HOLE

_NAMESPACES = ("namespace", "resource", "resources", "group", "segment")


class Scope(Struct, frozen=True, kw_only=True):
    apis: tuple[Symbol, ...] = ()
    mount_path: str = ""
    prefix: str = ""
    versions: tuple[str, ...] = ("",)
    namespace: str = ""


class Grape(Machine[Scope]):
    def __init__(self, project: Project, root: Symbol) -> None:
        super().__init__(project, Scope())
        self._router = (root.id, "")
        self.mounted: set[str] = set()
        self.routes: list[tuple[Message, list[str], str, Symbol]] = []
        self._enter(root, "")

    def serve(self) -> None:
        for message, methods, path, api in self.routes:
            self.project.serve(
                "grape", (message.module, message.line), self._router, methods, path, api
            )

    def receive(self, message: Message) -> None:
        name, scope, first = message.name, self.scope, message.first
        if name in VERBS or name == "route":
            self._route(message)
        elif name in _NAMESPACES or name == "route_param":
            own = ":" * (name == "route_param") + text(first)
            self.run(message.block, replace(scope, namespace=f"{scope.namespace}/{own}"))
        elif name == "prefix" and message.arguments:
            self.scope = replace(scope, prefix=text(first))
        elif name == "version" and message.arguments:
            in_path = message.options.get("using", "path") == "path"
            inner = replace(scope, versions=tuple(texts(message.arguments)) if in_path else ("",))
            self.run(message.block, inner)
            self.scope = inner if message.block is None else scope
        elif name == "mount":
            pairs = [it for it in message.options.items() if not isinstance(it[0], Name)]
            for application, path in [(first, "")] if message.arguments else pairs:
                self._mount(application, text(path))
                if application is UNKNOWN:
                    above = "/".join(
                        (scope.mount_path, scope.prefix, *scope.versions, scope.namespace)
                    )
                    self.project.network.add_lost_mount(
                        message.module, self._router, above + text(path)
                    )
        else:
            self.run(message.block, scope)

    def _mount(self, application: object, path: str) -> None:
        api, above = self.project.symbol(application), self.scope.apis
        if api and len(above) < limits.MOUNT_DEPTH and api.id not in (it.id for it in above):
            self.mounted.add(api.id)
            self._enter(api, path)

    def _enter(self, api: Symbol, path: str) -> None:
        outer = self.scope
        self.scope = replace(
            outer, apis=(*outer.apis, api), mount_path=f"{outer.mount_path}/{path}"
        )
        for module, code in self.project.bodies.get(api.id, ()):
            self.start(module, code)
        self.scope = outer

    def _route(self, message: Message) -> None:
        scope, arguments, names = self.scope, message.arguments, [message.name]
        if message.name == "route":
            names, arguments = texts(message.first), arguments[1:]
        methods = [it.upper() if it.isalpha() else ANY for it in names]
        for path in map(text, listed(arguments[0] if arguments else None) or [""]):
            for version in scope.versions if path != HOLE else ():
                whole = "/".join((scope.mount_path, scope.prefix, version, scope.namespace, path))
                if self.steps < 0:
                    return
                self.steps -= (len(methods) + 1) * cost_of(whole)
                self.routes.append((message, methods, whole, scope.apis[-1]))
