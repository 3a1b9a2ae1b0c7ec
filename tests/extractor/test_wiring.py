"""What the frameworks of any language build on: readers with no grammar, and link hooks."""

import sys
from types import ModuleType
from typing import Any

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

from thrice.extractor.linking import emit, modules
from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.resolver import Repository
from thrice.extractor.model.language import Framework, language_of
from thrice.extractor.reading.frameworks.records import (
    ABSOLUTE,
    EVERYWHERE,
    RPC,
    SCHEMA,
    TRIMMED,
    Endpoint,
    Mount,
    Router,
    Wiring,
)
from thrice.extractor.reading.outline import Outline
from thrice.extractor.reading.reader import read
from thrice.extractor.reading.records import Reading
from thrice.extractor.services.link import Services
from thrice.extractor.services.network import LinkedEndpoint, Network


def python(source: str) -> Reading:
    language = language_of("a.py")
    assert language is not None
    return read(source.encode(), language)


def outlined(wiring: Wiring) -> Reading:
    return replace(Outline(b"").finish(), wiring=wiring.encode())


def linked(files: dict[str, Reading | None], kind: str, *keys: str) -> list[list[Any]]:
    repository = Repository(files=files, manifests={})
    source = modules.Modules(repository)
    linker = Linker(source.all(), source.cache, ())
    served = Services().facts(repository, linker)
    every = [
        emit.link_file(linker, it, it.reading.positions, served.get(path, []), {})
        for path, it in source.items()
    ]
    facts = [to_builtins(fact) for file in every for fact in file.facts if fact.kind == kind]
    return [[fact.get(key) for key in keys] for fact in facts]


def test_a_schema_gives_a_servicer_its_package_and_yields_to_it() -> None:
    declared = Endpoint("grpc", Router(), RPC, ("/shop.Cart/Add",), 1, 0, SCHEMA, "grpc")
    source = "from a_pb2_grpc import CartServicer, CartStub\n"
    source += "class Cart(CartServicer):\n  def Add(self): ...\nCartStub(0).Add()\n"
    files: dict[str, Reading | None] = {
        "a.py": outlined(Wiring(endpoints=[declared])),
        "b.py": python(source),
    }
    assert linked(files, "route", "file", "path", "schema") == [
        ["a.py", "/shop.Cart/Add", True],
        ["b.py", "/shop.Cart/Add", None],
    ]
    assert linked(files, "service_call", "handler") == [["b.py:Cart.Add"]]


def test_a_model_is_linked_to_the_nearest_table_of_its_name() -> None:
    schema = Outline(b"")
    schema.define("Users", "table", 1)
    model = python('class User:\n  __tablename__ = "users"\n')
    files: dict[str, Reading | None] = {"a/s.py": schema.finish(), "b/m.py": model}
    files["b/s.py"] = schema.finish()
    assert linked(files, "table", "model", "table") == [["b/m.py:User", "b/s.py:Users"]]


def test_routers_with_a_shared_name_and_styles() -> None:
    named = Router(EVERYWHERE, "admin")
    endpoints = [
        Endpoint("x", named, "GET", ("/",), 1, style=TRIMMED),
        Endpoint("x", named, "GET", ("top",), 2, style=ABSOLUTE),
    ]
    files: dict[str, Reading | None] = {
        "a.py": outlined(Wiring(endpoints=endpoints)),
        "b.py": outlined(Wiring(mounts=[Mount(Router(), named, (":org",))])),
    }
    assert linked(files, "route", "path") == [["/{org}"], ["/top"]]


def test_a_file_name_alone_can_start_a_link_hook(monkeypatch: pytest.MonkeyPatch) -> None:
    def link(network: Network) -> None:
        network.endpoints += [
            LinkedEndpoint(
                framework="pages", module=it, line=1, method="GET", path=path, context="/base"
            )
            for path, it in network.linker.modules.items()
        ]

    language = language_of("a.py")
    assert language is not None
    pages = Framework(name="pages", link_in="pages", found_by=(("pages.ini", b""),))
    plugged = replace(language, frameworks=(pages,))
    monkeypatch.setattr(modules, "language_of", lambda path: plugged)
    name = "thrice.extractor.languages.python.pages"
    monkeypatch.setitem(sys.modules, name, ModuleType(name))
    monkeypatch.setattr(sys.modules[name], "link", link, raising=False)
    assert linked({"a.py": python("")}, "route", "path") == []
    assert linked({"a.py": python(""), "pages.ini": None}, "route", "path") == [["/base/a.py"]]
