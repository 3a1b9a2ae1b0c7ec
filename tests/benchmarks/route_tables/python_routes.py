"""Print the route tables of the Flask, FastAPI or Starlette applications in the current folder.

It runs in an interpreter that has those frameworks. Every other library is inert.
"""

import ast
import builtins
import importlib
import os
import re
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from inspect import isfunction
from pathlib import Path
from types import ModuleType
from unittest.mock import MagicMock

import fastapi.routing
import flask
import starlette.applications
import starlette.config
import starlette.routing
import starlette.staticfiles

MAKING = re.compile(r"\b(?:Flask|FastAPI|Starlette)\(")
FALLIBLE = (
    ast.Assign,
    ast.AnnAssign,
    ast.If,
    ast.For,
    ast.With,
    ast.Expr,
    ast.FunctionDef,
    ast.AsyncFunctionDef,
    ast.ClassDef,
    ast.ImportFrom,
)


class Inert(type):
    """It can be extended and called, and as a decorator it changes nothing."""

    def __new__(cls, name="Inert", bases=(), members=None, **_):
        return super().__new__(cls, name, tuple(dict.fromkeys(bases))[:1], members or {})

    def __init__(cls, *_, **__):
        pass

    def __call__(cls, *given, **_):
        if len(given) == 1 and isfunction(given[0]):
            return given[0]
        if not cls.__bases__ or cls.__bases__ == (object,):
            return cls
        # A class of the application's, such as its settings, keeps its defaults and methods.
        cls.__getattr__ = lambda self, name: getattr(cls, name)
        return object.__new__(cls)

    def __getattr__(cls, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert()

    def __iter__(cls):
        return iter(())

    def __str__(cls):
        return ""

    def _same(cls, *_):
        return cls

    __getitem__ = __or__ = __ror__ = __add__ = __radd__ = __mul__ = __and__ = _same
    __enter__ = __exit__ = __setitem__ = __truediv__ = __lt__ = __gt__ = _same


class Absent:
    """Finds each module that the application imports and nothing else has."""

    def find_spec(self, name, path, target=None):
        frame = sys._getframe(1)
        while "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        is_own = frame.f_code.co_filename.startswith(str(Path.cwd()))
        return ModuleSpec(name, self, is_package=True) if is_own else None

    def create_module(self, spec):
        module = ModuleType(spec.name)
        module.__getattr__ = lambda name: getattr(Inert(), name)
        return module

    def exec_module(self, module):
        pass


class Forgiving(ast.NodeTransformer):
    """A statement that fails is skipped, and what it would have defined is inert."""

    def visit(self, node):
        self.generic_visit(node)
        is_future = getattr(node, "module", "") == "__future__"
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not isinstance(node, FALLIBLE) or is_future or is_docstring:
            return node
        names = [
            it.id
            for it in ast.walk(node)
            if type(getattr(it, "ctx", None)) is ast.Store and hasattr(it, "id")
        ]
        names = [node.name] if hasattr(node, "name") else names
        guard = ast.parse(f"try: 0\nexcept Exception: {' = '.join([*names, '_skipped_()'])}").body[
            0
        ]
        for it in ast.walk(guard):
            ast.copy_location(it, node)
        guard.body = [node]
        return guard


def skipped():
    frame = sys._getframe(1)
    print(
        f"skipped: {frame.f_code.co_filename}:{frame.f_lineno}: {sys.exception()!r}",
        file=sys.stderr,
    )
    return Inert()


def forgiving_code(self, source, path, **_):
    tree = ast.parse(source)
    return compile(
        Forgiving().visit(tree) if path.startswith(str(Path.cwd())) else tree, path, "exec"
    )


def plain_route(self, path, endpoint, *, methods=None, **_):
    """FastAPI's own would inspect each handler's types, which are inert."""
    self.path, self.endpoint, self.methods = path, endpoint, set(methods or ["GET"])


def setting(self, key, cast=None, default=None):
    return Inert() if default is None else default


def routes_of(application, prefix=""):
    if isinstance(application, flask.Flask):
        for rule in application.url_map.iter_rules():
            yield from ((it, rule.rule) for it in rule.methods if rule.endpoint != "static")
    for route in getattr(application, "routes", ()):
        if isinstance(route, starlette.routing.Mount):
            yield from routes_of(route, prefix + route.path)
        elif not getattr(route.endpoint, "__module__", "").startswith("fastapi"):
            own = [
                it
                for it in ("get", "post", "put", "patch", "delete")
                if hasattr(route.endpoint, it)
            ]
            methods = getattr(route, "methods", ["WEBSOCKET"]) or own
            yield from ((it, prefix + route.path) for it in methods)


def main():
    made = []
    for kind in (flask.Flask, starlette.applications.Starlette, fastapi.FastAPI):
        kind.__new__ = lambda cls, *_, **__: made.append(object.__new__(cls)) or made[-1]
    fastapi.routing.APIRoute.__init__ = plain_route
    fastapi.routing.APIRoute.__getattr__ = lambda self, name: MagicMock(__len__=lambda _: 0)
    starlette.staticfiles.StaticFiles.__init__ = lambda *_, **__: None
    starlette.config.Config.__call__ = setting
    for name in [it for it in sys.modules if it.partition(".")[0] == "pydantic"]:
        sys.modules[name] = Absent().create_module(ModuleSpec(name, None))
        sys.modules[name].__path__ = []
    root = Path("src" if Path("src").is_dir() else ".").resolve()
    sys.path.insert(0, str(root))
    builtins._skipped_, SourceFileLoader.source_to_code = skipped, forgiving_code
    sys.meta_path.append(Absent())
    for file in sorted(root.rglob("*.py")):
        parts = file.relative_to(root).with_suffix("").parts
        is_entry = re.search(r"(?m)^\w+ = create_app\(", text := file.read_text(errors="replace"))
        if (is_entry or MAKING.search(text)) and not parts[0].startswith("test"):
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
    inner = [getattr(it, "app", None) for one in made for it in getattr(one, "routes", ())]
    for application in made:
        for method, path in [] if application in inner else routes_of(application):
            print(f"{method}\t{path}", flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
