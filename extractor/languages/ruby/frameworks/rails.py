"""Rails' routing language."""

from __future__ import annotations

import re

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.languages.ruby.frameworks.code import VERBS
from thrice.extractor.languages.ruby.frameworks.devise import routes_for
from thrice.extractor.languages.ruby.frameworks.machine import Machine, Message
from thrice.extractor.languages.ruby.frameworks.project import Project
from thrice.extractor.languages.ruby.frameworks.values import Name, Options, is_true, text, texts
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.linking.resolver import ancestors, join, parent_of
from thrice.extractor.reading.frameworks.records import ANY
from thrice.extractor.services.network import Key
from thrice.extractor.services.paths import HOLE

# Each action's place and methods.
_ACTIONS = {
    "index": ("collection", ("GET",)),
    "create": ("collection", ("POST",)),
    "new": ("new", ("GET",)),
    "edit": ("member", ("GET",)),
    "show": ("member", ("GET",)),
    "update": ("member", ("PATCH", "PUT")),
    "destroy": ("member", ("DELETE",)),
}
_PLACES = ("collection", "member", "new")
_INHERITED = ("controller", "action", "to", "via", "format", "shallow")
_OF_RESOURCE = ("as", "controller", "path", "only", "except", "param", "concerns")


class Resource(Struct, frozen=True):
    path: str
    member: str
    nested: str
    is_singular: bool


class Scope(Struct, frozen=True, kw_only=True):
    path: str = ""
    module: str = ""
    shallow_path: str = ""
    # `resources`, `resource`, `nested`, or a place such as `member` or `collection`.
    level: str = ""
    resource: Resource | None = None
    # Whether a resource around is shallow.
    in_shallow: bool = False
    options: Options = {}
    path_names: Options = {}
    limits: Options = {}


class Rails(Machine[Scope]):
    def __init__(self, project: Project, router: Key, module: str, is_api: bool) -> None:
        super().__init__(project, Scope(module=module))
        self._router, self._is_api = router, is_api
        self._concerns: dict[str, object] = {}

    def receive(self, message: Message) -> None:
        name, scope, block = message.name, self.scope, message.block
        if name in VERBS or name in ("match", "root"):
            self._match(message)
        elif name in ("resources", "resource"):
            for it in message.arguments:
                self._resource(message, text(it))
        elif name == "namespace":
            title = text(message.first)
            options: Options = {"module": title, "path": title} | message.options
            options.setdefault("shallow_path", options["path"])
            self.run(block, _scoped(self._nested(scope), options))
        elif name == "scope":
            path = {"path": "/".join(texts(message.arguments))} if message.arguments else {}
            self.run(block, _scoped(scope, message.options | path))
        elif name in ("controller", "shallow"):
            self.run(block, _scoped(scope, {name: message.first or True}))
        elif name == "defaults":
            self.run(block, _scoped(scope, {"defaults": message.options}))
        elif name in _PLACES:
            self.run(block, self._placed(scope, name))
        elif name == "nested":
            self.run(block, self._nested(scope))
        elif name == "concern":
            self._concerns[text(message.first)] = block or [None, *message.arguments][-1]
        elif name == "concerns":
            self._use_concerns(message.arguments, scope, message.options)
        elif name == "draw":
            self._draw(text(message.first), message.module)
        elif name == "mount":
            self._mount(message)
        elif name == "devise_for":
            for it in texts(message.arguments):
                for methods, own, to in routes_for(self.project, it, message.options, scope.module):
                    self._route(message, Scope(path=scope.path), own, {"to": to}, methods)
        else:
            # Constraints, and gems' guards such as `authenticate`, leave paths alone.
            self.run(block, scope)

    def _use_concerns(self, names: object, scope: Scope, options: Options) -> None:
        for name in texts(names):
            self.run(self._concerns.get(name), scope, [options])

    def _draw(self, name: str, near: Module) -> None:
        scripts, folders = self.project.scripts, ancestors(parent_of(near.path))
        paths = (
            join(it, f"{inside}/{name}.rb")
            for it in folders
            for inside in ("routes", "config/routes")
        )
        for module, code in next((scripts[it] for it in paths if it in scripts), ()):
            self.start(module, code)

    def _mount(self, message: Message) -> None:
        application, path = message.first, message.options.get("at")
        if not message.arguments:
            pairs = (it for it in message.options.items() if not isinstance(it[0], Name))
            application, path = next(pairs, (None, None))
        scope = self._default_place(self.scope)
        whole, key = f"{scope.path}/{text(path)}", self.project.key(application)
        if key is not None and key in self.project.routers:
            self.project.mount(self._router, key, whole, message.module)
        elif path is not None:
            methods = _methods(message.options.get("via", "all"))
            self._serve(message, methods, whole, self._rack_handler(application))

    def _resource(self, message: Message, name: str) -> None:
        is_singular, inflector = message.name == "resource", self.project.inflector
        options, scope = message.options, self.scope
        if options.get("shallow") is True:
            scope = _scoped(scope, {"shallow": True})
        others = {key: value for key, value in options.items() if key not in _OF_RESOURCE}
        scope = _scoped(self._nested(scope), others)
        path, title = text(_given(options, "path", name)), text(_given(options, "as", name))
        parameter = text(_given(options, "param", "id"))
        if is_singular:
            resource = Resource(path, path, path, True)
        else:
            nested = f"{inflector.singular(title)}_{parameter}".replace(HOLE, "parent")
            resource = Resource(path, f"{path}/:{parameter}", f"{path}/:{nested}", False)
        controller = _given(options, "controller", inflector.plural(name) if is_singular else name)
        scope = replace(
            _scoped(scope, {"controller": controller}),
            level=message.name,
            resource=resource,
            in_shallow=scope.in_shallow or is_true(scope.options.get("shallow")),
        )
        self.run(message.block, scope)
        self._use_concerns(options.get("concerns"), scope, {})
        for action in self._actions(options if _limits(options) else scope.limits, is_singular):
            place, methods = _ACTIONS[action]
            self._route(message, self._placed(scope, place), Name(action), {}, list(methods))

    def _actions(self, limits: Options, is_singular: bool) -> list[str]:
        only, left_out = texts(limits.get("only")), texts(limits.get("except"))
        if limits.get("only") is None:
            only = [it for it in _ACTIONS if not (self._is_api and it in ("new", "edit"))]
        left_out += ["index"] * is_singular
        return [it for it in _ACTIONS if it in only and it not in left_out]

    def _placed(self, scope: Scope, place: str) -> Scope:
        resource = scope.resource
        if resource is None:
            return scope
        above, own = scope.path, resource.path
        if place == "member":
            above, own = scope.shallow_path if _is_shallow(scope) else above, resource.member
        elif place == "new":
            own += f"/{text(scope.path_names.get('new', 'new'))}"
        return replace(scope, path=f"{above}/{own}", level=place)

    def _nested(self, scope: Scope) -> Scope:
        if scope.resource is None or scope.level not in ("resources", "resource"):
            return scope
        above = scope.shallow_path if _is_shallow(scope) and scope.in_shallow else scope.path
        return replace(scope, path=f"{above}/{scope.resource.nested}", level="nested")

    def _default_place(self, scope: Scope) -> Scope:
        return self._placed(scope, "member") if scope.level == "resource" else self._nested(scope)

    def _match(self, message: Message) -> None:
        options, paths, scope = dict(message.options), message.arguments, self.scope
        via = _given(options, "via", scope.options.get("via"))
        methods = _methods(message.name if message.name in VERBS else via)
        if message.name == "root":
            options |= {"to": paths[0]} if paths else {}
            paths, methods = ["/"], _methods(options.get("via", "get"))
            if scope.level == "resources":
                scope = self._placed(scope, "collection")
        elif not paths:
            paths = [it for it in options if not isinstance(it, Name)][:1]
            for to in [options[it] for it in paths]:
                is_controller = isinstance(to, str) and "#" not in to
                options[
                    "action" if isinstance(to, Name) else "controller" if is_controller else "to"
                ] = to
        place = text(options.get("on"))
        scope = self._placed(scope, place) if place in _PLACES else self._default_place(scope)
        for path in paths:
            self._route(message, scope, path, options, methods)

    def _route(
        self, message: Message, scope: Scope, path: object, options: Options, methods: list[str]
    ) -> None:
        word = own = text(path)
        if isinstance(path, Name):
            is_canonical = scope.level in _PLACES and word in _ACTIONS and word != "edit"
            own = "" if is_canonical else text(scope.path_names.get(word, word))
            own = text(_given(options, "path", own))
        if own == HOLE or self.steps < 0:
            return
        whole = f"{scope.path}/{own}"
        if _given(options, "format", scope.options.get("format")) is True:
            whole = f"{whole.rstrip('/')}.:format"
        self._serve(message, methods, whole, self._handler(message.module, scope, word, options))

    def _handler(self, module: Module, scope: Scope, word: str, options: Options) -> Symbol | None:
        given = scope.options | _defaults(options) | options
        to, controller, action = (given.get(it) for it in ("to", "controller", "action"))
        plain = word.removesuffix("(.:format)").removeprefix("/").replace("-", "_")
        if to is not None and not isinstance(to, str):
            return self._rack_handler(to)
        if to is not None:
            controller, action = to.split("#", 1) if "#" in to else (controller, to)
        elif action is None and re.fullmatch(r"[\w/]+", plain):
            controller, action = plain.rsplit("/", 1) if "/" in plain else (controller, plain)
        name = text(controller)
        name = name[1:] if name.startswith("/") else f"{scope.module}/{name}".lstrip("/")
        found = self.project.controller(name, module)
        return found and self.project.network.member(found, text(action))

    def _rack_handler(self, application: object) -> Symbol | None:
        found = self.project.symbol(application)
        return found and (self.project.network.member(found, "call") or found)

    def _serve(
        self, message: Message, methods: list[str], path: str, handler: Symbol | None
    ) -> None:
        place = (message.module, message.line)
        if self.steps > 0:
            self.steps -= self.project.serve("rails", place, self._router, methods, path, handler)


def _given(options: Options, key: str, default: object) -> object:
    return default if options.get(key) is None else options[key]


def _limits(options: Options) -> Options:
    return {it: options[it] for it in ("only", "except") if options.get(it) is not None}


def _defaults(options: Options) -> Options:
    defaults = options.get("defaults")
    held = defaults if isinstance(defaults, dict) else {}
    return {it: held[it] for it in ("controller", "action") if it in held}


def _is_shallow(scope: Scope) -> bool:
    is_plural = scope.resource is not None and not scope.resource.is_singular
    return is_plural and is_true(scope.options.get("shallow"))


def _methods(via: object) -> list[str]:
    return [it.upper() if it.isalpha() and it != "all" else ANY for it in texts(via)] or [ANY]


def _scoped(scope: Scope, options: Options) -> Scope:
    if not options:
        return scope
    path, shallow = text(options.get("path")), text(options.get("shallow_path"))
    if "shallow_path" not in options and scope.level != "nested":
        shallow = path
    module, names = text(options.get("module")), options.get("path_names")
    inherited = {it: options[it] for it in _INHERITED if it in options}
    return replace(
        scope,
        path=f"{scope.path}/{path}" if path else scope.path,
        shallow_path=f"{scope.shallow_path}/{shallow}" if shallow else scope.shallow_path,
        module=f"{scope.module}/{module}" if module else scope.module,
        options=scope.options | _defaults(options) | inherited,
        path_names=scope.path_names | names if isinstance(names, dict) else scope.path_names,
        limits=_limits(options) or scope.limits,
    )
