"""The values that route files compute, and the few of Ruby's methods that they use."""

from __future__ import annotations

from typing import Final

from msgspec import Struct

from thrice.extractor.linking.referents import Module
from thrice.extractor.services.paths import HOLE

Options = dict[object, object]

UNKNOWN: Final = object()
SELF: Final = object()
LONGEST: Final = 1000

_SAME = ("freeze", "dup", "to_a", "to_h", "sort", "uniq", "reverse", "symbolize_keys", "presence")


class Name(str):
    """A Ruby symbol. In a route it means an action, where a string means a path."""

    __slots__ = ()


class Pattern(Struct, frozen=True):
    source: str


class Constant(Struct, frozen=True, eq=False):
    written: str
    module: Module
    term: int


def text(value: object) -> str:
    return "" if value is None else str(value) if isinstance(value, str) else HOLE


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def texts(value: object) -> list[str]:
    return [text(it) for outer in listed(value) for it in listed(outer)][:LONGEST]


def is_known(value: object) -> bool:
    return (
        HOLE not in value
        if isinstance(value, str)
        else value is not UNKNOWN and not isinstance(value, Constant)
    )


def is_true(value: object) -> bool:
    return value is not None and value is not False


def bounded(value: object) -> object:
    return UNKNOWN if isinstance(value, str | list | dict) and len(value) > LONGEST else value


def apply(value: object, method: str, arguments: list[object]) -> object:
    other = arguments[0] if arguments else None
    if method == "+" and (isinstance(value, str) or isinstance(other, str)):
        return text(value) + text(other)
    if method in _SAME:
        return value
    if not is_known(value):
        return UNKNOWN
    if method in ("!", "not", "nil?"):
        return value is None if method == "nil?" else not is_true(value)
    if method in ("==", "!=") and isinstance(other, str) and is_known(other):
        return (value == other) == (method == "==")
    if isinstance(value, str):
        return _of_string(value, method, arguments)
    if isinstance(value, list):
        return _of_list(value, method, other)
    return _of_hash(value, method, arguments) if isinstance(value, dict) else UNKNOWN


def _of_string(value: str, method: str, arguments: list[object]) -> object:
    if method in ("tr", "gsub") and len(arguments) == 2 and isinstance(arguments[0], str):
        return value.replace(arguments[0], text(arguments[1]))
    forms = {
        "to_s": str(value),
        "to_sym": Name(value),
        "downcase": value.lower(),
        "upcase": value.upper(),
        "dasherize": value.replace("_", "-"),
    }
    return forms.get(method, UNKNOWN)


def _of_list(value: list[object], method: str, other: object) -> object:
    if method in ("+", "|"):
        return value + listed(other)
    if method == "join":
        return text(other).join(texts(value))
    names, others = texts(value), set(texts(other))
    if HOLE in names or HOLE in others:
        return UNKNOWN
    if method in ("-", "&"):
        return [it for it in value if (text(it) in others) == (method == "&")]
    return text(other) in names if method == "include?" else UNKNOWN


def _of_hash(value: Options, method: str, arguments: list[object]) -> object:
    key = text(arguments[0]) if arguments else HOLE
    if method in ("[]", "fetch", "delete") and HOLE not in key:
        default = arguments[1] if len(arguments) > 1 else None
        return value.pop(key, None) if method == "delete" else value.get(key, default)
    if method in ("merge", "reverse_merge") and arguments and isinstance(arguments[0], dict):
        return value | arguments[0] if method == "merge" else arguments[0] | value
    if method in ("slice", "except"):
        named = set(texts(arguments))
        return {it: value[it] for it in value if (it in named) == (method == "slice")}
    if method in ("keys", "values"):
        return list(value if method == "keys" else value.values())
    return key in value if method == "key?" and HOLE not in key else UNKNOWN
