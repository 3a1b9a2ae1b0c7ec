"""Find F#'s names through the modules and namespaces that are open, latest first."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from msgspec import Struct

from thrice.extractor.languages.dotnet import FSHARP
from thrice.extractor.languages.dotnet.catalogue import rows
from thrice.extractor.languages.dotnet.namespaces import within
from thrice.extractor.languages.dotnet.view import View
from thrice.extractor.linking.resolver import EXTERNAL, External, Unit, join, parent_of

# No more than these are open at one place. The earliest are dropped.
_MOST_OPEN = 300
# What each sort of question accepts, best first.
_ACCEPTED = {
    "value": ("value", "type"),
    "qualifier": ("type", "value"),
    "type": ("type",),
    "attribute": ("type",),
    "record": ("record",),
    "extension": ("extension",),
}

# Each namespace or module that is open, latest first, and whether the place is inside it.
_Open = dict[str, bool]


class _Member(Struct, frozen=True, gc=False):
    file: str
    sort: str
    export: str


class Opens:
    def __init__(self, view: View, roots: Mapping[str, str]) -> None:
        self._view = view
        self._roots = roots
        self._readings = view.catalogue.readings
        # By name, and then by the full name of the module or namespace.
        self._members: dict[str, dict[str, list[_Member]]] = {}
        # The files of each module, and the `[<AutoOpen>]` modules right within each place.
        self._modules: dict[str, list[str]] = {}
        self._automatic: dict[str, list[tuple[str, str]]] = {}
        for file in self._readings:
            if file.endswith(FSHARP.suffixes):
                self._add(file)
        self._open = cache(self._find_open)
        self._rows_before = cache(self._find_rows_before)
        self._loaded = cache(self._find_loaded)

    def _add(self, file: str) -> None:
        reading, root = self._readings[file], self._roots.get(file, "")
        if root:
            self._modules.setdefault(root, []).append(file)
        for inside, name, sort, export in rows(reading, "members", 4):
            places = self._members.setdefault(name, {})
            places.setdefault(within(root, inside), []).append(_Member(file, sort, export))
        for inside, name, is_automatic in rows(reading, "modules", 3):
            outer = within(root, inside)
            self._modules.setdefault(within(outer, name), []).append(file)
            if is_automatic:
                self._automatic.setdefault(outer, []).append((file, within(outer, name)))

    def _load(self, file: str, path: str) -> str | None:
        found = join(parent_of(file), path.replace("\\", "/"))
        return found if found in self._readings else None

    def _find_loaded(self, file: str) -> set[str]:
        found, pending = {file}, [file]
        for current in pending:
            for path in self._readings[current].notes.get("loads", ()):
                if (other := self._load(current, path)) and other not in found:
                    found.add(other)
                    pending.append(other)
        return found

    def _rank(self, file: str, other: str) -> tuple[int, int] | None:
        """Lower for a file that shadows another; None for one that is not in sight."""
        if other in self._loaded(file):
            return -1, other != file
        project = self._view.projects.of[file]
        hops, order = self._view.projects.distance(project, other), project.order
        is_later = order.get(other, -1) > order.get(file, len(order))
        if hops is None or is_later or other.endswith(".fsx"):
            return None
        return hops, -self._view.projects.of[other].order.get(other, 0)

    def _module(self, file: str, name: str) -> str | None:
        ranked = [(self._rank(file, it), it) for it in self._modules.get(name, ())]
        return min((it for it in ranked if it[0] is not None), default=(None, None))[1]

    def _meant(self, file: str, name: str, before: _Open) -> list[str]:
        """All that an `open` names: its path may start in anything that is open already."""
        project = self._view.projects.of[file]
        return [
            full
            for full in (within(outer, name) for outer in before)
            if self._module(file, full) or self._view.namespace(project, full)
        ]

    def _with(self, file: str, names: list[str], before: _Open, *, is_inside: bool) -> _Open:
        opened = dict.fromkeys(names, is_inside)
        pending = list(names)
        for name in pending:
            ranked = [
                (rank, -count, it)
                for count, (holder, it) in enumerate(self._automatic.get(name, ()))
                if it not in opened and (rank := self._rank(file, holder)) is not None
            ]
            inner = [it for _, _, it in sorted(ranked)]
            pending += inner
            opened.update(dict.fromkeys(inner, False))
        # The file's scopes, which know what comes before what, stay in charge of their own names.
        merged = opened | before | dict.fromkeys(names if is_inside else (), True)
        return dict(list(merged.items())[:_MOST_OPEN])

    def _find_open(self, file: str) -> list[_Open]:
        """What is open at the start of the file, and after each of its rows."""
        root = self._roots.get(file, "")
        found = [self._with(file, [root, ""], {}, is_inside=True)]
        for previous, sort, name in rows(self._readings[file], "opens", 3):
            before, is_inside = found[int(previous)], sort == "inside"
            names = [within(root, name)] if is_inside else self._meant(file, name, before)
            found.append(self._with(file, names, before, is_inside=is_inside) if names else before)
        return found

    def _find_rows_before(self, file: str) -> dict[str, int]:
        opens = reversed(list(rows(self._readings[file], "opens", 3)))
        return {name: int(previous) for previous, sort, name in opens if sort == "open"}

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        reading, project = self._readings[file], self._view.projects.of[file]
        if specifier in reading.notes.get("loads", ()):
            loaded = self._load(file, specifier)
            return None if loaded is None else self._view.unit(loaded)
        before = self._open(file)[self._rows_before(file).get(specifier, 0)]
        for name in self._meant(file, specifier, before):
            if holder := self._module(file, name):
                return self._view.unit(holder)
            if (namespace := self._view.namespace(project, name)) and namespace.files:
                return namespace
        found = self._view.dotted_type(project, "", specifier)
        return EXTERNAL if found is None else self._view.unit(found[0])

    def find(self, file: str, sort: str, row: int, name: str) -> tuple[Unit | External, str] | None:
        opened = self._open(file)[row]
        for spelled in (f"{name}Attribute", name) if sort == "attribute" else (name,):
            if found := self._find(file, sort, opened, spelled):
                return found
        return None if sort == "extension" else (EXTERNAL, "")

    def _find(self, file: str, sort: str, opened: _Open, name: str) -> tuple[Unit, str] | None:
        view, project, accepted = self._view, self._view.projects.of[file], _ACCEPTED[sort]
        places = self._members.get(name, {})
        keys = view.catalogue.arities(name) if "type" in accepted else []
        is_segment = sort in ("type", "qualifier") and name in view.catalogue.segments
        if not (places or keys or is_segment or name in self._modules):
            return None
        for inside, is_inside in opened.items():
            is_lexical = is_inside and sort in ("value", "qualifier", "type")
            ranked = [
                (rank, accepted.index(it.sort), -count, it.file, it.export)
                for count, it in enumerate(places.get(inside, ()))
                if it.sort in accepted and not (is_lexical and it.file == file)
                if (rank := self._rank(file, it.file)) is not None
            ]
            if ranked:
                *_, holder, export = min(ranked)
                return view.unit(holder), export
            for key in keys:
                declaring = view.declaring(project, inside, key)
                if declaring and not declaring.endswith(FSHARP.suffixes):
                    return view.unit(declaring), key
            if is_segment and (namespace := view.namespace(project, within(inside, name))):
                return namespace, ""
        # A file without a header is a module that has no symbol.
        script = self._module(file, name) if sort in ("type", "qualifier") else None
        return (view.unit(script), "") if script in self._roots and script else None
