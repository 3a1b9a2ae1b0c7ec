"""Find constants across a repository as Ruby does: lexically, in ancestors, then at the top.

A *nesting* is the names of the enclosing bodies as written, with spaces between: `A B::C`.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from thrice.extractor.languages.ruby import TESTS
from thrice.extractor.languages.ruby.builtins import CONSTANTS
from thrice.extractor.linking.resolver import ancestors
from thrice.extractor.reading.records import Reading

_ANCESTOR_DEPTH = 40
# Where a top-level constant's own file lies.
_HOME = re.compile(r"(?:^|/)(?:lib|app/\w+)/\w+\.rb$")


class Site(Struct, gc=False):
    """One file's definition of a constant."""

    file: str
    is_test: bool
    # A file exports only its outermost constant of each last name.
    is_exported: bool
    # Whether it adds methods or ancestors, and whether it names a superclass.
    is_filled: bool = False
    is_declaration: bool = False


class Constants:
    def __init__(self, readings: Mapping[str, Reading], gems: frozenset[str]) -> None:
        self.gems = gems
        self._tests = set(filter(re.compile(TESTS).search, readings))
        # Every full name, and whether only tests define it. Autoloaders make up the `A` of `A::B`.
        self._known: dict[str, bool] = {}
        self._scopes: dict[str, tuple[str, ...]] = {"": ()}
        self._ancestors: dict[str, list[str]] = {}
        self._ranked: dict[str, list[Site]] = {}
        self._found: dict[tuple[str, str, bool], str | None] = {}
        self._sites: dict[str, dict[str, Site]] = defaultdict(dict)
        self._bases: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._aliases: dict[str, tuple[str, str]] = {}
        self._define(readings)
        self.last_names = {name.rpartition(":")[2] for name in self._sites}
        for file, reading in readings.items():
            self._describe(file, reading.notes)
        # Lineages can need each other, so they are worked out in an order that no question alters.
        for name in self._bases:
            self._lineage(name, 0)

    def _define(self, readings: Mapping[str, Reading]) -> None:
        listed = [
            (nesting, Site(file, file in self._tests, nesting not in hidden))
            for file, reading in readings.items()
            for hidden in [set(reading.notes.get("hidden", ()))]
            for nesting in reading.notes.get("constants", ())
        ]
        # What `class A::B` defines depends on where `A` is, so plain names go first.
        listed.sort(key=lambda entry: entry[0].count("::"))
        for nesting, site in listed:
            name = self.name_of(nesting)
            self._sites[name].setdefault(site.file, site)
            while name and self._known.get(name) not in (False, site.is_test):
                self._known[name] = site.is_test
                name = name.rpartition("::")[0]

    def _describe(self, file: str, notes: Mapping[str, tuple[str, ...]]) -> None:
        for nesting in notes.get("filled", ()):
            if site := self._sites[self.name_of(nesting)].get(file):
                site.is_filled = True
        for key in ("superclasses", "mixins", "aliases"):
            for entry in notes.get(key, ()):
                nesting, _, written = entry.partition("\t")
                name, outer = self.name_of(nesting), nesting.rpartition(" ")[0]
                if file in self._tests and not self._known.get(name):
                    continue
                if key == "aliases":
                    self._aliases.setdefault(name, (outer, written))
                elif key == "mixins":
                    self._bases[name].insert(0, (nesting, written))
                else:
                    self._bases[name].append((outer, written))
                    if site := self._sites[name].get(file):
                        site.is_declaration = True

    def name_of(self, nesting: str) -> str:
        return self._lexical(nesting)[0] if nesting else ""

    def _lexical(self, nesting: str) -> tuple[str, ...]:
        """The full names of the enclosing bodies, innermost first."""
        scopes = self._scopes.get(nesting)
        if scopes is None:
            outer, _, written = nesting.rpartition(" ")
            around = self._lexical(outer)
            first, is_path, _ = written.partition("::")
            if not first:
                holder = ""
            elif is_path:
                holder = next((it for it in around if f"{it}::{first}" in self._known), "")
            else:
                holder = around[0] if around else ""
            name = f"{holder}::{written}" if holder else written.removeprefix("::")
            scopes = self._scopes[nesting] = (name, *around)
        return scopes

    def find(self, nesting: str, written: str, file: str) -> str | None:
        key = (nesting, written, file in self._tests)
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def find_superclass(self, nesting: str, file: str) -> str | None:
        """The superclass that is written like the class itself."""
        outer, _, written = nesting.rpartition(" ")
        return self._find(outer, written, file in self._tests, but=self.name_of(nesting))

    def _find(
        self, nesting: str, written: str, in_test: bool, *, but: str = "", depth: int = 0
    ) -> str | None:
        if depth > _ANCESTOR_DEPTH:
            return None
        first, *rest = written.split("::")
        scopes = self._lexical(nesting)
        if not first and rest:
            first, scopes = rest.pop(0), ()
        name = self._within(scopes, first, in_test, but)
        if name is None and scopes:
            name = self._within(self._lineage(scopes[0], depth), first, in_test, but)
        if name is None and first != but and self._known.get(first) in (False, in_test):
            name = first
        for step in rest:
            if name in self._aliases:
                name = self._find(*self._aliases[name], in_test, depth=depth + 8)
            if name is None:
                break
            name = self._within((name,), step, in_test, but) or self._within(
                self._lineage(name, depth), step, in_test, but
            )
        return name

    def _within(
        self, holders: tuple[str, ...] | list[str], last: str, in_test: bool, but: str
    ) -> str | None:
        for holder in holders:
            name = f"{holder}::{last}"
            if self._known.get(name) in (False, in_test) and name != but:
                return name
        return None

    def _lineage(self, name: str, depth: int) -> list[str]:
        if name not in self._ancestors:
            self._ancestors[name] = []  # A class that inherits from itself finds this.
            found = []
            for nesting, written in self._bases.get(name, ()):
                if base := self._find(nesting, written, True, but=name, depth=depth + 1):
                    found += [base, *self._lineage(base, depth + 1)]
            self._ancestors[name] = list(dict.fromkeys(found))
        return self._ancestors[name]

    def _ranking(self, name: str) -> list[Site]:
        """Declarations first, and the file that an autoloader would try. Tests only if alone."""
        if name not in self._ranked:
            sites = list(self._sites.get(name, {}).values())
            if len(sites) > 1:
                sites = [site for site in sites if not site.is_test] or sites
                sites.sort(
                    key=lambda site: (
                        not site.is_declaration,
                        not is_named_after(site.file, name),
                        not site.is_filled,
                        site.file.count("/"),
                        site.file,
                    )
                )
            self._ranked[name] = sites
        return self._ranked[name]

    def principal(self, name: str, file: str) -> Site | None:
        """The definition that `file` means. Separate programs may each declare one name."""
        sites = self._ranking(name)
        if len(sites) > 1 and (sites[0].is_test or sites[1].is_declaration):
            rivals = [site for site in sites if site.is_test or site.is_declaration]
            return max(rivals, key=lambda site: _closeness(site.file, file))
        return sites[0] if sites else None

    def following(self, name: str, file: str) -> Site | None:
        """The next file that reopens a class. The linker searches it like a base class."""
        sites = self._ranking(name)
        if len(sites) == 1:
            return None
        rest = iter(sites)
        if not any(site.file == file for site in rest):
            return None
        return next((it for it in rest if it.is_filled and not it.is_declaration), None)

    def is_foreign(self, name: str) -> bool:
        """Whether a top-level constant is Ruby's or a gem's, whatever files here reopen it."""
        if name in CONSTANTS:
            return True
        if name.lower() not in self.gems:
            return False
        return not any(
            site.is_declaration or (is_named_after(site.file, name) and _HOME.search(site.file))
            for site in self._ranking(name)
        )

    @cached_property
    def homes(self) -> set[str]:
        """The top-level constants under which some file is laid out for an autoloader."""
        return {
            name.partition("::")[0]
            for name, sites in self._sites.items()
            if any(is_named_after(file, name) for file in sites)
        }

    def is_patch(self, name: str) -> bool:
        """Whether the repository only adds to a class that is defined outside it."""
        top, is_nested, _ = name.partition("::")
        sites = self._ranking(name)
        if not sites or not self.is_foreign(top):
            return False
        return not is_nested or not (sites[0].is_declaration or is_named_after(sites[0].file, name))


def _closeness(one: str, other: str) -> int:
    return len(set(ancestors(one)).intersection(ancestors(other)))


def is_named_after(file: str, name: str) -> bool:
    stem = file.rpartition("/")[2].removesuffix(".rb")
    return stem.replace("_", "") == name.rpartition(":")[2].lower()
