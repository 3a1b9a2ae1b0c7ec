"""Resolve Dart's URIs, and the names that a library defines, imports and exports."""

from collections.abc import Sequence

from msgspec import Struct

from thrice.extractor.languages.dart.packages import Packages
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.extended import ExtendingResolver, Found
from thrice.extractor.linking.resolver import EXTERNAL, External, Repository, Unit, join, parent_of

_CORE = (
    "BigInt Comparable DateTime Duration Enum Error Exception Future Iterable List Map MapEntry"
    " Never Null Object RegExp Set StackTrace StateError Stream String StringBuffer Type Uri bool"
    " deprecated double hashCode identical identityHashCode int num override pragma print"
    " runtimeType toString"
)
_BUILTINS = frozenset(_CORE.split())


class _Directive(Struct, frozen=True, gc=False):
    target: Unit | External | None
    prefix: str
    shown: frozenset[str]
    hidden: frozenset[str]

    def passes(self, name: str) -> bool:
        return name not in self.hidden and (not self.shown or name in self.shown)


class DartResolver(ExtendingResolver):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository, ".dart")
        self._packages = Packages(repository.manifests)
        self._resolved: dict[tuple[str, str], Unit | External | None] = {}
        self._libraries = {file: file for file in self.readings}
        self._imports: dict[str, dict[str, list[_Directive]]] = {}
        # For each library, those that export it.
        self._exporters: dict[str, list[tuple[str, _Directive]]] = {}
        # The libraries that export something external.
        self._open: set[str] = set()
        for file, reading in self.readings.items():
            self._read_directives(file, reading.notes.get("directives", ()))
        # For each top-level name: its file, by the library that defines it.
        self._definers: dict[str, dict[str, str]] = {}
        for file, reading in self.readings.items():
            for name in reading.exports:
                self._definers.setdefault(name, {}).setdefault(self._libraries[file], file)
        pending = sorted(self._open)
        for library in pending:
            fresh = {it for it, _ in self._exporters.get(library, ())} - self._open
            self._open |= fresh
            pending += fresh
        self._offers: dict[str, dict[str, str]] = {}
        self._visible_packages: dict[str, tuple[str, ...]] = {}
        # For each file that a conditional import may take, the file that it names first.
        self._twins: dict[str, dict[str, str]] = {}
        for file, reading in self.readings.items():
            units = [self.resolve(file, it) for it in reading.notes.get("conditional", ())]
            for first, other in zip(units[::2], units[1::2], strict=True):
                if isinstance(first, Unit) and isinstance(other, Unit):
                    self._twins.setdefault(other.path, {})[first.path] = ""
        self.link_extensions()

    def twins(self, file: str) -> Sequence[tuple[str, str]]:
        return list(self._twins.get(file, {}).items())

    def _read_directives(self, file: str, notes: Sequence[str]) -> None:
        imports = self._imports[file] = {}
        for at in range(0, len(notes), 5):
            keyword, uri, prefix, shown, hidden = notes[at : at + 5]
            target = self.resolve(file, uri)
            names = frozenset(shown.split()), frozenset(hidden.split())
            directive = _Directive(target, prefix, *names)
            if keyword == "import":
                imports.setdefault(prefix, []).append(directive)
            elif not isinstance(target, Unit):
                if keyword == "export":
                    self._open.add(file)
            elif keyword == "export":
                self._exporters.setdefault(target.path, []).append((file, directive))
            elif target.files:
                self._libraries[target.path] = file

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        key = (parent_of(file), specifier)
        if key not in self._resolved:
            self._resolved[key] = self._find(file, specifier)
        return self._resolved[key]

    def _find(self, file: str, uri: str) -> Unit | External | None:
        scheme, colon, rest = uri.partition(":")
        if not colon:
            # Inside `lib`, a URI is relative to `package:NAME/`, whose root `/` names.
            root = self._packages.holding(file) if uri.startswith("/") else None
            path = join(parent_of(file) if root is None else join(root, "lib"), uri)
        elif scheme == "package":
            name, _, rest = rest.partition("/")
            root = self._packages.root(file, name)
            if root is None:
                return EXTERNAL
            path = join(root, f"lib/{rest}")
        else:
            return EXTERNAL
        if path in self.units:
            return self.units[path]
        return Unit(path, (), self) if path in self.repository.files else None

    def confines(self, edit: Edit) -> bool:
        return not edit.notes

    def module_name(self, file: str) -> str:
        library = self._libraries[file]
        root, path = self._packages.holding(library), library.removesuffix(".dart")
        if root is None:
            return path
        return f"{self._packages.names[root]}/{path[len(root) :].lstrip('/').removeprefix('lib/')}"

    def is_builtin(self, name: str) -> bool:
        return name in _BUILTINS

    def visible_packages(self, file: str) -> Sequence[str]:
        """Its own package, and then those that it imports."""
        if file not in self._visible_packages:
            imports = self._imports[self._libraries[file]].get("", ())
            files = [file, *(it.target.path for it in imports if isinstance(it.target, Unit))]
            roots = (self._packages.holding(it) or "" for it in files)
            self._visible_packages[file] = tuple(dict.fromkeys(roots))
        return self._visible_packages[file]

    def _offered(self, name: str) -> dict[str, str]:
        """Each library that exports the name, itself or along a chain, and the file behind it."""
        offers = self._offers.get(name)
        if offers is None:
            offers = self._offers[name] = {} if name[0] == "_" else dict(self._definers[name])
            pending = list(offers)
            for library in pending:
                for exporter, directive in self._exporters.get(library, ()):
                    if exporter not in offers and directive.passes(name):
                        offers[exporter] = offers[library]
                        pending.append(exporter)
        return offers

    def _imported(self, imports: Sequence[_Directive], name: str) -> str | None:
        if name in self._definers:
            offers = self._offered(name)
            for it in imports:
                if isinstance(it.target, Unit) and it.target.path in offers and it.passes(name):
                    return offers[it.target.path]
        return None

    def definer(self, file: str, name: str) -> tuple[str, str] | None:
        places = self._definers.get(name)
        if places is None:
            return None
        library = self._libraries[file]
        place = places.get(library) or self._imported(self._imports[library].get("", ()), name)
        return None if place is None else (place, name)

    def lookup(self, file: str, name: str) -> Found:
        """`name` may follow a prefix or an `@` and a URI, and a NUL."""
        library = self._libraries[file]
        prefix, _, name = name.rpartition("\0")
        by_prefix = self._imports[library]
        imports: Sequence[_Directive] = by_prefix.get(prefix, ())
        if prefix.startswith("@"):
            imports = [_Directive(self.resolve(file, prefix[1:]), "", frozenset(), frozenset())]
        place = None if prefix else self._definers.get(name, {}).get(library)
        if place := place or self._imported(imports, name):
            return self.units[place], name
        if not prefix and name in by_prefix:
            is_inside = any(it.target is not EXTERNAL for it in by_prefix[name])
            return Unit(library, (), self) if is_inside else EXTERNAL, ""
        return (EXTERNAL, "") if self._is_external(imports, prefix, name) else None

    def _is_external(self, imports: Sequence[_Directive], prefix: str, name: str) -> bool:
        """Libraries list no names, so one that the repository cannot provide is theirs."""
        if name[0] in "_$":
            return False
        is_open = not prefix and name[0].isupper()
        for it in imports:
            if it.passes(name):
                if it.target is None:
                    return False
                is_open = is_open or it.target is EXTERNAL or it.target.path in self._open
        return is_open


RESOLVER = DartResolver
