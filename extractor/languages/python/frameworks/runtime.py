"""The values that code which builds Django's patterns computes, and what it asks of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Final

from msgspec import Struct

from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.linking.resolver import ancestors, parent_of
from thrice.extractor.reading.frameworks.records import GLUED, REGEX
from thrice.extractor.reading.records import CLASS
from thrice.extractor.services.network import Network, is_test
from thrice.extractor.services.paths import HOLE

UNKNOWN: Final = object()
LONGEST: Final = 2000

_ENTRIES = {"path": GLUED, "re_path": GLUED | REGEX, "url": GLUED | REGEX}
_SAME_TEXT = ("lower", "upper", "strip", "lstrip", "rstrip", "replace", "split")


class Dotted(str):
    """A string that names a class."""

    __slots__ = ("symbol",)
    symbol: Symbol | None


class Store(Struct, eq=False):
    """A variable of a module that code fills. It is a list or a mapping, as it is used."""

    items: list[object] = []
    keyed: dict[object, object] = {}


class Outside(Struct, frozen=True):
    """Something of Python's or a library's, by its dotted name."""

    name: str


class Method(Struct, frozen=True, eq=False):
    holder: object
    name: str


class Pattern(Struct, frozen=True, eq=False):
    module: Module
    line: int
    path: str
    style: int
    view: Symbol | None


def is_known(value: object) -> bool:
    if isinstance(value, str):
        return HOLE not in value
    return value is not UNKNOWN and not isinstance(value, Outside | Method)


def truth(value: object) -> bool | None:
    if isinstance(value, Store):
        return bool(value.items or value.keyed)
    return bool(value) if is_known(value) else None


def text(value: object) -> str:
    return value if isinstance(value, str) else HOLE


def key_of(value: object) -> object:
    if isinstance(value, list):
        return tuple(map(key_of, value))
    return value.id if isinstance(value, Symbol) else value if isinstance(value, str) else UNKNOWN


def items(value: object) -> list[object]:
    if isinstance(value, Store):
        return list(value.items or value.keyed)
    return list(value) if isinstance(value, list | dict) else []


def operate(operator: str, left: object, right: object) -> object:
    if operator == "+" and (isinstance(left, str) or isinstance(right, str)):
        return text(left) + text(right)
    if operator == "+":
        return items(left) + items(right) if list in (type(left), type(right)) else UNKNOWN
    if operator == "%" and isinstance(left, str):
        return _filled(left.split("%s"), right if isinstance(right, list) else [right])
    if isinstance(left, Outside) and isinstance(right, Outside):
        left, right = left.name, right.name
    if not is_known(left) or not is_known(right):
        return UNKNOWN
    if operator in ("in", "not in") and isinstance(right, Store | list | dict):
        return (key_of(left) in map(key_of, items(right))) == (operator == "in")
    if isinstance(left, Symbol) and isinstance(right, Symbol):
        left, right = left.id, right.id
    if operator in ("==", "is", "!=", "is not") and not isinstance(left, list | dict):
        return (left == right) == (operator in ("==", "is"))
    return UNKNOWN


def _filled(pieces: list[str], values: Sequence[object]) -> object:
    if len(pieces) != len(values) + 1:
        return UNKNOWN
    return "".join(piece + text(it) for piece, it in zip(pieces, [*values, ""], strict=True))


class Runtime:
    """What Python and Django answer."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def attribute(self, holder: object, name: str) -> object:
        if not isinstance(holder, Symbol):
            return (
                holder.get(name, Method(holder, name))
                if isinstance(holder, _Meta)
                else Method(holder, name)
            )
        own = holder.definition.name
        if name == "_meta":
            label = self._application(holder).rpartition("/")[2] or HOLE
            whole = f"{label}.{own.lower()}"
            return _Meta(
                app_label=label, model_name=own.lower(), object_name=own, label_lower=whole
            )
        if name == "__name__":
            return own
        member = self._network.member(holder, name)
        constant = self._network.constant(member)
        return Method(holder, name) if constant == HOLE else constant

    def method(self, holder: object, name: str, given: list[object]) -> object:
        first = given[0] if given else None
        if isinstance(holder, Symbol):
            return (
                holder
                if name == "as_view"
                else self._models(holder)
                if name == "get_models"
                else UNKNOWN
            )
        if isinstance(holder, str):
            if name == "format":
                return _filled(holder.split("{}"), given)
            texts = [it for it in given if isinstance(it, str) and it and is_known(it)]
            is_safe = (
                len(texts) == len(given) == 2 if name == "replace" else texts == given[:1] == given
            )
            is_safe &= name not in ("lower", "upper") or not given
            return getattr(holder, name)(*texts) if name in _SAME_TEXT and is_safe else UNKNOWN
        listed = holder.items if isinstance(holder, Store) else holder
        if isinstance(listed, list) and name in ("append", "add", "extend"):
            listed += (items(first) if name == "extend" else given[:1])[: LONGEST - len(listed)]
            return None
        keyed = holder.keyed if isinstance(holder, Store) else holder
        if not isinstance(keyed, dict):
            return UNKNOWN
        if name in ("get", "setdefault") and key_of(first) is not UNKNOWN:
            return getattr(keyed, name)(key_of(first), *given[1:2])
        parts = {"items": map(list, keyed.items()), "values": keyed.values(), "keys": keyed}
        return list(parts[name]) if name in parts else UNKNOWN

    def function(self, name: str, given: list[object], place: tuple[Module, int]) -> object:
        first, second = [*given, None, None][:2]
        last = name.rpartition(".")[2]
        if name.startswith("django.") and last in _ENTRIES:
            if isinstance(second, Outside | Symbol) or second is UNKNOWN:
                view = second if isinstance(second, Symbol) else None
                return Pattern(*place, text(first), _ENTRIES[last], view)
            return UNKNOWN
        if last == "include":
            return [first]
        if last == "import_string":
            return (first.symbol or UNKNOWN) if isinstance(first, Dotted) else UNKNOWN
        if name in ("list", "tuple", "sorted", "set"):
            return items(first)
        if name in ("type", "isinstance") and is_known(first):
            kind = Outside("str" if isinstance(first, str) else "type")
            return (
                kind if name == "type" else kind == second if second == Outside("str") else UNKNOWN
            )
        if name == "issubclass" and isinstance(first, Symbol) and isinstance(second, Symbol):
            return any(it.id == second.id for it in self._network.lineage(first))
        # A library's decorator, such as `login_required`, leaves a view the same view.
        return first if isinstance(first, Symbol) and "decorators" in name else UNKNOWN

    def _application(self, symbol: Symbol) -> str:
        folders = ancestors(parent_of(symbol.module.path))
        modules = self._network.linker.modules
        return next((it for it in folders if f"{it}/apps.py".lstrip("/") in modules), "")

    def _models(self, config: Symbol) -> list[object]:
        home = self._application(config)
        return [it for it in self._every_model if self._application(it) == home]

    @cached_property
    def _every_model(self) -> list[Symbol]:
        return [it for it in self._network.classes("python") if self._is_model(it)]

    def _is_model(self, symbol: Symbol) -> bool:
        network = self._network
        if "models" not in symbol.module.path or is_test(symbol.module):
            return False
        meta = network.symbol(symbol.module, (symbol.definition.members or {}).get("Meta", 0))
        if (
            meta
            and meta.definition.nature == CLASS
            and "abstract" in (meta.definition.members or ())
        ):
            return False
        return any(it.endswith("Model") for it in network.base_names(symbol, outside=True))


class _Meta(dict[str, str]):
    """What a model's `_meta` says of it."""
