"""Resolve includes, and every name of C and C++ that is not local."""

from collections.abc import Sequence
from itertools import chain

from thrice.extractor.languages.c.includes import Includes
from thrice.extractor.languages.c.linkage import Keys, Linkage
from thrice.extractor.languages.c.scopes import Scopes
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.resolver import EXTERNAL, External, Repository, Resolver, Unit
from thrice.extractor.model.language import language_of
from thrice.extractor.reading.records import Reading

# A file, and the key that it exports.
_Place = tuple[str, str]


class CResolver(Resolver):
    variants_follow_lookups = True

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._cpp: set[str] = set()
        # No reading is held, so that those of a kernel need not all be in memory.
        keys, specifiers, notes = Keys(), {}, {}
        for path in repository.files:
            language = language_of(path)
            if language is None or language.folder != "c":
                continue
            reading = repository.files[path]
            if reading is not None and not reading.skipped:
                keys.add(path, language, reading)
                specifiers[path] = [it.specifier for it in reading.imports]
                if (reading.dialect or language.name) == "cpp":
                    self._cpp.add(path)
                    notes[path] = reading.notes
        self._includes = Includes(repository.files, specifiers)
        self._linkage = Linkage(keys, self._includes)
        self._scopes = Scopes(notes, self._includes, self._linkage)
        # The last parts of the keys that have several.
        self._inner_names = {
            key.rpartition(".")[2] for key in chain(keys.definers, keys.declarers) if "." in key
        }
        self._units: dict[str, Unit] = {}
        self._variants: dict[tuple[str, str], list[str]] = {}

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        found = self._includes.find(file, specifier)
        return self._unit(found) if isinstance(found, str) else found

    def _unit(self, path: str) -> Unit:
        if path not in self._units:
            self._units[path] = Unit(path, (path,), self)
        return self._units[path]

    def confines(self, edit: Edit) -> bool:
        listed = {it for it in edit.notes if it.startswith(("declared ", "static "))}
        edit.names |= listed
        return not (edit.notes - listed or edit.imports or edit.touches(self._scopes.paths()))

    def module_name(self, file: str) -> str:
        return file.rpartition(".")[0]

    def is_builtin(self, name: str) -> bool:
        """System headers are not read, so this is any name that the repository does not have."""
        _, qualifier, name = name.split("\0") if "\0" in name else ("", "", name)
        if qualifier.partition(".")[0] == "std":
            return True
        if qualifier == "struct":
            return not self._has(f"struct {name}")
        return not (self._has(name) or self._has(f"#{name}"))

    def _has(self, name: str) -> bool:
        return self._linkage.is_known(name) or name in self._inner_names

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        scope, qualifier, name = name.split("\0") if "\0" in name else ("", "", name)
        if file not in self._cpp and not qualifier and self.is_builtin(name):
            return None
        if scope == "=":
            places = self._places(file, f"{qualifier}.{name}".lstrip("."))
        elif file in self._cpp:
            key = self._cpp_key(file, scope, qualifier, name)
            if key in self._scopes.namespaces:
                return EXTERNAL, name  # It is no one file's, and so no symbol.
            places = self._places(file, key) if key else []
            if not qualifier or qualifier == "struct":
                places = self._with_c_names(file, name, places, is_tag=bool(qualifier))
        else:
            is_tag = bool(qualifier)
            own = [] if is_tag else self._places(file, name)
            places = self._with_c_names(file, name, own, is_tag=is_tag)
        if not places:
            return None
        if len(places) > 1:
            first, *others = map(self._id, places)
            # Two names can lead to one place, and which was asked for last must not matter.
            known = self._variants.get((file, first), [])
            self._variants[file, first] = max(known, others, key=lambda it: (len(it), it))
        return self._unit(places[0][0]), places[0][1]

    def _cpp_key(self, file: str, scope: str, qualifier: str, name: str) -> str | None:
        if name == "this":
            return self._scopes.moved.get((file, scope), scope)
        if qualifier == "struct" and self._linkage.places(file, f"struct {name}"):
            return None
        path = f"{qualifier}.{name}" if qualifier not in ("", "struct") else name
        return self._scopes.find(file, scope, path)

    def _with_c_names(
        self, file: str, name: str, found: list[_Place], is_tag: bool
    ) -> list[_Place]:
        """Add the macros and tags that a name can mean, and last what a header's includers have."""
        keys = [f"struct {name}"] if is_tag else [name, f"#{name}"]
        if not is_tag:
            found = found + self._places(file, keys[1])
            # Where one branch of a conditional has a macro and another a function, both count.
            found = [place for place in found if place[0] == file] or found
        if not found and (is_tag or file in self._cpp):
            found = self._places(file, f"struct {name}")
        if not found and is_tag:
            # A header that both languages include is read as C++, where a tag is a plain name.
            found = [place for place in self._places(file, name) if place[0] in self._cpp]
        if found:
            return found
        return [(it, key) for key in keys for it in self._linkage.places_around(file, key)]

    def _places(self, file: str, key: str) -> list[_Place]:
        written = self._scopes.written
        return [(it, written.get((it, key), key)) for it in self._linkage.places(file, key)]

    def _id(self, place: _Place) -> str:
        reading = self.repository.files[place[0]] or Reading()
        terms, at = memoryview(reading.terms).cast("i"), 3 * reading.exports[place[1]]
        return f"{place[0]}:{reading.definitions[terms[at + 1]].path}"

    def variants(self, file: str, target: str) -> Sequence[str]:
        return self.repository.other_ids(self._variants.get((file, target), ()), target)


RESOLVER = CResolver
