"""Look a C++ name up through namespaces, classes, bases and using-declarations, to its key."""

from collections.abc import Iterator, Mapping

from thrice.extractor.languages.c.includes import Includes
from thrice.extractor.languages.c.linkage import Linkage, list_under

Notes = Mapping[str, tuple[str, ...]]

_DEEPEST = 8
_MOST_SCOPES = 64


def _inside(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


class Scopes:
    def __init__(self, files: Mapping[str, Notes], includes: Includes, linkage: Linkage) -> None:
        self._includes, self._linkage = includes, linkage
        self.namespaces: set[str] = set()
        self._inline: dict[str, dict[str, None]] = {}
        # The notes that name other things, each with the files that have it.
        self._notes: dict[str, dict[str, tuple[str, ...]]] = {}
        for file, written in files.items():
            self.namespaces.update(written.get("namespaces", ()))
            for key in written.get("inline", ()):
                self._inline.setdefault(key.rpartition(".")[0], {})[key] = None
            for key in written.get("opened", ()):
                # Macros are not expanded, so what this one holds was read as global.
                self.namespaces.add(key)
                self._inline.setdefault(key, {})[""] = None
            for key, note in written.items():
                if key.startswith(("bases ", "same ", "brought ")):
                    self._notes.setdefault(key, {})[file] = note
            using = written.get("using", ())
            for scope, path in zip(using[::2], using[1::2], strict=True):
                notes = self._notes.setdefault(f"using {scope}", {})
                notes[file] = (*notes.get(file, (scope,)), path)
        self._followed: dict[tuple[str, str], list[str]] = {}
        self._passed: dict[tuple[str, str], list[str]] = {}
        self._holders: list[str] = []
        # For each file, the keys of the members that it defines apart from their class, where a
        # using-directive makes them differ from the paths as written.
        self.moved: dict[tuple[str, str], str] = {}
        self.written: dict[tuple[str, str], str] = {}
        for file, written in files.items():
            for key, note in written.items():
                if key.startswith("apart "):
                    self._rehome(file, *note)

    def paths(self) -> Iterator[str]:
        """Those that are looked up on the way to other names."""
        yield from self._holders
        for notes in self._notes.values():
            for _, *paths in notes.values():
                yield from paths

    def _rehome(self, file: str, scope: str, path: str) -> None:
        holder, _, name = path.rpartition(".")
        self._holders.append(holder)
        found = self.find(file, scope, holder, is_scope=True)
        if found is not None and found != _inside(scope, holder):
            key = f"{found}.{name}"
            self.moved[file, _inside(scope, holder)] = found
            self.written[file, key] = _inside(scope, path)
            if file not in self._linkage.definers.get(key, ()):
                list_under(self._linkage.definers, [key], file)

    def find(
        self, file: str, scope: str, path: str, *, is_scope: bool = False, depth: int = 0
    ) -> str | None:
        """The key that `path` means in `scope`. As a scope, an alias gives way to its original."""
        first, *rest = path.split(".")
        scope = self.moved.get((file, scope), scope)
        while (key := self._member(file, scope, first, depth, is_outward=True)) is None and scope:
            scope = scope.rpartition(".")[0]
        for name in rest:
            key = key and self._member(file, self._original(file, key, depth), name, depth)
        return self._original(file, key, depth) if key and is_scope else key

    def _original(self, file: str, key: str, depth: int) -> str:
        return next(iter(self._follow(file, f"same {key}", depth)), key)

    def _member(
        self, file: str, scope: str, name: str, depth: int, is_outward: bool = False
    ) -> str | None:
        linkage, pending = self._linkage, [scope]
        for holder in pending:
            key = _inside(holder, name)
            if key in self.namespaces:
                return key
            if linkage.is_known(key) and (
                linkage.places(file, key) or linkage.is_declared(file, key)
            ):
                # Inside a class, its own name is the class and not a constructor.
                is_own_name = holder not in self.namespaces and f".{holder}".endswith(f".{name}")
                return holder if is_own_name and is_outward else key
            for brought in self._follow(file, f"brought {key}", depth):
                return brought
            wider = (
                *self._inline.get(holder, ()),
                *self._follow(file, f"bases {holder}", depth),
                *self._follow(file, f"using {holder}", depth),
            )
            if len(pending) < _MOST_SCOPES:
                pending += [it for it in wider if it not in pending]
        return None

    def _follow(self, file: str, note: str, depth: int) -> list[str]:
        """The keys that a note names, in the files that `file` can see."""
        notes = self._notes.get(note)
        if notes is None or depth > _DEEPEST:
            return []
        # Notes can need each other, so what one search finds on its way is not kept for the next.
        known = self._passed if depth else self._followed
        if (file, note) not in known:
            if not depth:
                self._passed.clear()
            # A note that needs itself finds this.
            found = known[file, note] = self._passed[file, note] = []
            is_scope = not note.startswith("brought ")
            for place in self._includes.visible(file, notes):
                scope, *paths = notes[place]
                for path in paths:
                    key = self.find(file, scope, path, is_scope=is_scope, depth=depth + 1)
                    found += [key] if key else []
        return known[file, note]
