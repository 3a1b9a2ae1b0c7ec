"""Turn a provider's output into facts, or refuse all of it, by docs/graph/providers.md."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping
from functools import cache
from typing import Final, cast, get_args

from msgspec import DecodeError, convert, defstruct, json

from thrice.extractor.model.facts import Fact, ImportFact, ReferenceFact, ReferenceKind, SymbolFact
from thrice.extractor.model.service_facts import RouteFact, TableFact
from thrice.extractor.providers.process import ProviderError
from thrice.extractor.reading.records import Reading

PROTOCOL_VERSION: Final = 1

# The extractor will never have a kind with a dot in it.
_OWN_KIND = re.compile(r"[a-z][a-z0-9_]*(?:\.[a-z0-9_]+)+")


class OwnFact(Fact, frozen=True):
    """A fact of a kind that a provider made up."""

    name: str
    value: str | None = None
    about: str | None = None


# Each kind's record, and those of its fields that name a file or a symbol.
_KINDS: Mapping[str, tuple[type[Fact], tuple[str, ...]]] = {
    "symbol": (SymbolFact, ("parent",)),
    "import": (ImportFact, ("target",)),
    "route": (RouteFact, ("handler",)),
    "table": (TableFact, ("model", "table")),
    **dict.fromkeys(get_args(ReferenceKind), (ReferenceFact, ("source", "target"))),
}
_OWN = (OwnFact, ("about",))


def facts_in(output: bytes, provider: str, readings: Mapping[str, Reading | None]) -> list[Fact]:
    """Its distinct facts, in an order that does not depend on the order of its lines."""
    lines: dict[Fact, int] = {}
    number = 0
    try:
        for number, line in enumerate(output.removeprefix(codecs.BOM_UTF8).splitlines(), 1):
            if line.strip():
                lines.setdefault(_decoded(line, provider), number)
        known = _Known(readings, {it.id for it in lines if isinstance(it, SymbolFact)})
        for fact in lines:
            number = lines[fact]
            known.check(fact)
    except (DecodeError, ValueError, RecursionError) as error:
        cause = str(error).removesuffix(".")[:300]
        raise ProviderError(f"line {number} of its output: {cause}.") from error
    return sorted(lines, key=json.encode)


def _decoded(line: bytes, provider: str) -> Fact:
    fields = json.decode(line, type=dict[str, object])
    kind = fields.get("kind")
    if not isinstance(kind, str) or not (kind in _KINDS or _OWN_KIND.fullmatch(kind)):
        raise ValueError(
            f"`kind` is {kind!r}. Give one of {', '.join(_KINDS)}, or your own with a dot in it"
        )
    record = _KINDS.get(kind, _OWN)[0]
    if unknown := fields.keys() - set(record.__struct_fields__):
        raise ValueError(f"{kind} has no field {min(unknown)!r}")
    return convert({**fields, "provider": provider}, _signed(record))


@cache
def _signed(record: type[Fact]) -> type[Fact]:
    """The record, with a field that names the provider."""
    # Those of the code graph have it, since findings tell them apart by their exact type.
    if "provider" in record.__struct_fields__:
        return record
    signed = defstruct(record.__name__, [("provider", str, "")], bases=(record,), frozen=True)
    return cast(type[Fact], signed)


class _Known:
    """The files and symbols that a fact may name."""

    def __init__(self, readings: Mapping[str, Reading | None], provided: set[str]) -> None:
        self._readings = readings
        self._provided = provided
        self._defined_in = cache(self._definitions)

    def check(self, fact: Fact) -> None:
        if fact.file not in self._readings:
            raise ValueError(
                f"{fact.file!r} is not a file, or is ignored. Give a path from the root"
            )
        if not 0 < fact.line < 2**31:
            raise ValueError(f"`line` is {fact.line}. Lines count from 1")
        for field in _KINDS.get(fact.kind, _OWN)[1]:
            named = getattr(fact, field)
            if named is not None and named not in self._readings and not self._is_symbol(named):
                raise ValueError(f"`{field}` is {named!r}, which is the id of no file or symbol")
        if isinstance(fact, SymbolFact) and not fact.id.startswith(f"{fact.file}:"):
            raise ValueError("a symbol's `id` should begin with its file and a colon")
        if isinstance(fact, ReferenceFact):
            if not f"{fact.source}:".startswith(f"{fact.file}:"):
                raise ValueError("`source` should be the fact's file, or a symbol in it")
            if not self._is_symbol(fact.target):
                raise ValueError("`target` should be a symbol. For a file, give an import")
        if isinstance(fact, ImportFact) and (
            fact.target not in self._readings if fact.resolution == "resolved" else fact.target
        ):
            raise ValueError("an import has a `target`, which is a file, exactly if it is resolved")

    def _is_symbol(self, identity: str) -> bool:
        # A path may have colons of its own.
        cuts = (it.start() for it in re.finditer(":", identity))
        return identity in self._provided or any(
            identity[cut + 1 :] in self._defined_in(identity[:cut]) for cut in cuts
        )

    def _definitions(self, path: str) -> set[str]:
        reading = self._readings.get(path)
        return {it.path for it in reading.definitions} if reading else set()
