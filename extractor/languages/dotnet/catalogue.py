"""Every namespace, type and extension method that the repository's .NET files declare."""

from collections.abc import Iterator

from msgspec import Struct

from thrice.extractor.reading.records import FUNCTION, Reading

_COMMON = (
    "Add AddRange All Any Append Build Cast Clear Clone Close CompareTo Concat Contains ContainsKey"
    " CopyTo Count Create Dispose Distinct EndsWith Equals Except Execute Find First FirstOrDefault"
    " Flush ForEach Format Get GetHashCode GetType GetValue GetValueOrDefault IndexOf Insert Invoke"
    " Join Last Log Map Match Max Min Next Open OrderBy Parse Read ReadAsync Remove Replace Reverse"
    " Run Select SelectMany Send SendAsync Set Single Skip Sort Split Start StartsWith Substring"
    " Sum Take ToArray ToDictionary ToHashSet ToList ToLower ToString ToUpper Trim TryAdd"
    " TryGetValue TryParse Union Use Where Write WriteAsync WriteLine Zip"
)
# So many library types have these that an extension in scope is no evidence without its type.
LIBRARY_METHODS = frozenset(_COMMON.split())


class Declared(Struct, frozen=True, gc=False):
    file: str
    traits: str


class Extension(Struct, frozen=True, gc=False):
    file: str
    namespace: str
    # The name of the type it extends; `*` for any.
    extended: str
    least: int
    most: int | None

    def takes(self, count: int) -> bool:
        return self.least <= count and (self.most is None or count <= self.most)


def rows(reading: Reading, key: str, width: int) -> Iterator[tuple[str, ...]]:
    fields = reading.notes.get(key, ())
    return (fields[at : at + width] for at in range(0, len(fields), width))


def outwards(namespace: str) -> list[str]:
    """A namespace and each one around it, ending with the global one."""
    found = [namespace]
    while namespace:
        namespace = namespace.rpartition(".")[0]
        found.append(namespace)
    return found


class Catalogue:
    def __init__(self, readings: dict[str, Reading]) -> None:
        self.readings = readings
        # By name and then by namespace.
        self.types: dict[str, dict[str, list[Declared]]] = {}
        # The files that declare each namespace, and those that declare one within it.
        self.files: dict[str, list[str]] = {}
        self.below: dict[str, list[str]] = {}
        # By name and namespace, the files whose Visual Basic modules lend it a member.
        self.promoted: dict[str, dict[str, list[str]]] = {}
        self.extensions: dict[str, list[Extension]] = {}
        # The names of the methods that a value of one of the repository's types may have.
        self.methods: set[str] = set()
        for file, reading in self.readings.items():
            self._add(file, reading)
        # The same without the extension methods.
        self.plain_methods = frozenset(self.methods)
        self.segments = {name.rpartition(".")[2] for name in self.below}
        for name, candidates in self.extensions.items():
            if any(
                it.extended in self.types or f"{it.extended}`1" in self.types for it in candidates
            ):
                self.methods.add(name)

    def arities(self, name: str) -> list[str]:
        """The keys of the types of a name, for where type arguments may be left out."""
        return [it for it in (name, *(f"{name}`{n}" for n in range(1, 5))) if it in self.types]

    def _add(self, file: str, reading: Reading) -> None:
        for namespace, name, traits in rows(reading, "types", 3):
            places = self.types.setdefault(name, {})
            places.setdefault(namespace, []).append(Declared(file, traits))
        for namespace, name in rows(reading, "promoted", 2):
            self.promoted.setdefault(name, {}).setdefault(namespace, []).append(file)
        for namespace in filter(None, dict.fromkeys(reading.notes.get("namespaces", ()))):
            self.files.setdefault(namespace, []).append(file)
            for outer in outwards(namespace)[:-1]:
                self.below.setdefault(outer, []).append(file)
        own = set()
        for namespace, name, extended, least, most in rows(reading, "extensions", 5):
            extension = Extension(
                file, namespace, extended, int(least), int(most) if most else None
            )
            self.extensions.setdefault(name, []).append(extension)
            own.add(name)
        self.methods |= {it.name for it in reading.definitions if it.nature == FUNCTION} - own
