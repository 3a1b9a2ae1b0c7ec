"""Work out which types satisfy which interfaces, by the names and signatures of their methods."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from thrice.extractor.linking.resolver import External, Unit, parent_of
from thrice.extractor.model import limits
from thrice.extractor.reading.records import Reading

# A type's file and name. One from outside has no file, and its import path in its name.
Type = tuple[str, str]
# Each method's signature, with the file that spells it. A method that is not exported has its
# folder in its name. An embedded type whose methods are unknown stands in for them, after a `?`.
Methods = dict[str, tuple[str, str]]

_DEEPEST = 16
_NAME = re.compile(r"interface\{\}|\w+(?:\.\w+)?")
_SYNONYMS = {"interface{}": "any", "byte": "uint8", "rune": "int32"}
_TRANSFER = "([]byte)(int,error)"
_READ, _WRITE, _CLOSE = {"Read": _TRANSFER}, {"Write": _TRANSFER}, {"Close": "()(error)"}
_STANDARD = {
    "any": {},
    "error": {"Error": "()(string)"},
    "fmt.Stringer": {"String": "()(string)"},
    "io.Reader": _READ,
    "io.Writer": _WRITE,
    "io.Closer": _CLOSE,
    "io.ReadWriter": _READ | _WRITE,
    "io.ReadCloser": _READ | _CLOSE,
    "io.WriteCloser": _WRITE | _CLOSE,
    "io.ReadWriteCloser": _READ | _WRITE | _CLOSE,
    "sort.Interface": {"Len": "()(int)", "Less": "(int,int)(bool)", "Swap": "(int,int)()"},
}


class Packages(Protocol):
    """What this needs of Go's resolver."""

    @property
    def readings(self) -> Mapping[str, Reading]: ...
    def resolve(self, file: str, specifier: str) -> Unit | External | None: ...
    def definer(self, file: str, name: str) -> str | None: ...
    def definers(self, file: str, name: str) -> Sequence[str]: ...
    def imported(self, file: str) -> dict[str, str]: ...


class Interfaces:
    def __init__(self, resolver: Packages) -> None:
        self._resolver = resolver
        self._spelled: dict[tuple[str, str, int], str] = {}

    def satisfied_in(self, file: str) -> Iterator[tuple[str, Type]]:
        """Each concrete type of a file, with each interface that it or its pointer satisfies."""
        for name in self._types_in(file) if self._wanted else ():
            if self._is_interface((file, name)):
                continue
            methods = self._method_set((file, name))
            found = [
                interface
                for method in methods
                for interface, required in self._wanted.get(method, ())
                if required.keys() <= methods.keys()
                and _can_meet(file, interface[0])
                and all(self._agree(required[it], methods[it]) for it in required)
            ]
            yield from ((name, interface) for interface in sorted(found))

    def likely_in(self, file: str) -> Iterator[tuple[str, Type]]:
        """The same for interfaces that embed one from outside, going by their other methods."""
        for name in self._types_in(file) if self._partly_known else ():
            methods = {} if self._is_interface((file, name)) else self._method_set((file, name))
            for interface, required in self._partly_known:
                is_named = required.keys() <= methods.keys() and _can_meet(file, interface[0])
                if is_named and all(self._agree(required[it], methods[it]) for it in required):
                    yield name, interface

    def depend_on(self, file: str, holder: str, methods: Sequence[str]) -> bool:
        """Whether these methods of a type can decide who satisfies an interface."""
        places = self._resolver.definers(file, holder)
        required = {
            name.rpartition(" ")[2]
            for listed in self._wanted.values()
            for _, names in listed
            for name in names
        }
        is_interface = any(self._is_interface((place, holder)) for place in places)
        return is_interface or not required.isdisjoint(methods)

    def likely_methods(self) -> Iterator[str]:
        for _, known in self._partly_known:
            yield from (name.rpartition(" ")[2] for name in known)

    @cached_property
    def _partly_known(self) -> list[tuple[Type, Methods]]:
        found = []
        for interface, methods in (it for listed in self._wanted.values() for it in listed):
            known = {name: it for name, it in methods.items() if not name.startswith("?")}
            if known and known != methods:
                found.append((interface, known))
        return found

    def _types_in(self, file: str) -> list[str]:
        reading = self._resolver.readings[file]
        return [
            key[3:]
            for key, note in reading.notes.items()
            if key.startswith("is ") and note[0] != "alias" and key[3:] in reading.exports
        ]

    @cached_property
    def _wanted(self) -> dict[str, list[tuple[Type, Methods]]]:
        """The interfaces, each under one of its methods. An empty one is left out."""
        wanted: dict[str, list[tuple[Type, Methods]]] = {}
        for file in self._resolver.readings:
            for name in self._types_in(file):
                if self._is_interface((file, name)) and (methods := self._method_set((file, name))):
                    # A long method name tends to be rare, so it leaves the fewest candidates.
                    wanted.setdefault(max(methods, key=len), []).append(((file, name), methods))
        return wanted

    @cached_property
    def _declared(self) -> dict[Type, Methods]:
        declared: dict[Type, Methods] = {}
        for file, reading in self._resolver.readings.items():
            for key, note in reading.notes.items():
                if key.startswith("methods "):
                    for place in self._resolver.definers(file, key[8:]):
                        holder = self._original((place, key[8:]))
                        methods = declared.setdefault(holder, {})
                        for name, signature in zip(note[::2], note[1::2], strict=True):
                            label = name if name[:1].isupper() else f"{parent_of(file)} {name}"
                            if place == file or label not in methods:
                                methods[label] = (file, signature)
        return declared

    def _note(self, of: Type, key: str) -> tuple[str, ...]:
        return self._resolver.readings[of[0]].notes.get(f"{key} {of[1]}", ()) if of[0] else ()

    def _find(self, file: str, written: str) -> Type:
        resolver = self._resolver
        package, _, name = written.rpartition(".")
        if not file:
            return "", written
        if not package and (place := resolver.definer(file, name)):
            return place, name
        path = resolver.imported(file).get(package or ".")
        unit = resolver.resolve(file, path) if path else None
        if (
            isinstance(unit, Unit)
            and unit.files
            and (place := resolver.definer(unit.files[0], name))
        ):
            return place, name
        return "", f"{path}.{name}" if path and package else written

    def _original(self, of: Type, through: tuple[str, ...] = ("alias",)) -> Type:
        for _ in range(_DEEPEST):
            kind, source = self._note(of, "is") or ("", "")
            if kind not in through or not _NAME.fullmatch(source):
                break
            of = self._find(of[0], source)
        return of

    def _is_interface(self, of: Type) -> bool:
        return self._note(self._original(of, ("alias", "type")), "is")[:1] == ("interface",)

    def _method_set(self, start: Type) -> Methods:
        """The shallowest method of each name wins. Two at one depth cancel each other."""
        methods: Methods = {}
        taken: set[str] = set()
        level, seen = [start], {start}
        while level and len(seen) <= limits.LINK_DEPTH:
            found: dict[str, list[tuple[str, str]]] = {}
            below = []
            for holder in level:
                shape = self._original(holder, ("alias", "type"))
                own = self._own_methods(shape if self._is_interface(shape) else holder)
                for name, signature in own.items():
                    found.setdefault(name, []).append(signature)
                embedded = (self._find(shape[0], it) for it in self._note(shape, "embeds"))
                below += [it for it in map(self._original, embedded) if it not in seen]
                seen.update(below)
            for name, signatures in found.items():
                if name not in taken and (len(signatures) == 1 or self._is_interface(start)):
                    methods[name] = signatures[0]
            taken.update(found)
            level = below
        return methods

    def _own_methods(self, holder: Type) -> Methods:
        file, name = holder
        if file:
            return self._declared.get(holder, {})
        known = _STANDARD.get(name, {f"?{name}": ""})
        return {method: ("", signature) for method, signature in known.items()}

    def _agree(self, one: tuple[str, str], other: tuple[str, str]) -> bool:
        return self._spell(*one) == self._spell(*other)

    def _spell(self, file: str, text: str, depth: int = 0) -> str:
        """A signature with each type's name replaced by one that is the same in every file."""

        def spell_name(match: re.Match[str]) -> str:
            place, name = self._find(file, match[0])
            kind, source = self._note((place, name), "is") or ("", "")
            if kind == "alias" and depth < _DEEPEST // 4:
                return self._spell(place, source, depth + 1)
            return f"{parent_of(place)}:{name}" if place else _SYNONYMS.get(name, name)

        if (file, text, depth) not in self._spelled:
            self._spelled[file, text, depth] = _NAME.sub(spell_name, text)
        return self._spelled[file, text, depth]


def _can_meet(file: str, interface_file: str) -> bool:
    """An interface in a test is nothing to the code of other folders."""
    return not interface_file.endswith("_test.go") or parent_of(file) == parent_of(interface_file)
