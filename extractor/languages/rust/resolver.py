"""Resolve Rust's paths through the module tree and Cargo's dependencies."""

from collections.abc import Sequence
from functools import cached_property

from thrice.extractor.languages.rust.crates import FROM_TRAIT, Crate, Crates, Module, pairs
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Resolver,
    Rivalry,
    Unit,
)
from thrice.extractor.reading.records import STAR, Definition, Reading

_STANDARD_CRATES = (
    "std core alloc proc_macro test bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64"
    " u128 usize"
)
_PRELUDE = (
    "AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Box Clone Copy Default DoubleEndedIterator Drop Eq"
    " Err ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Into IntoFuture"
    " IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some String"
    " Sync ToOwned ToString TryFrom TryInto Unpin Vec align_of align_of_val drop size_of"
    " size_of_val"
)
_BUILTINS = frozenset(_PRELUDE.split() + _STANDARD_CRATES.split())
_HOPS = 32
_RIVALRIES: dict[tuple[bool, ...], Rivalry] = {
    (False, False): Rivalry.TWINS,
    (False, True): Rivalry.EARLIER,
    (True, False): Rivalry.LATER,
    (True, True): Rivalry.OPEN,
}

Place = Module | External | None


class RustResolver(Resolver):
    stars_are_twins = True
    element_type = "Item"

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._crates = Crates(repository)
        self._resolved: dict[tuple[str, str], Unit | External | None] = {}
        self._children: dict[tuple[Module, str], Place] = {}
        self._passed: dict[tuple[Module, str], Place] = {}
        self._externs: dict[Crate, dict[str, Place]] = {}
        self._private: dict[str, frozenset[str]] = {}
        self._depth = 0

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        key = (file, specifier)
        if key not in self._resolved:
            module = self._crates.modules[file]
            if specifier.startswith("!"):
                self._resolved[key] = self._macro(module, *specifier[1:].split("!", 1))
            else:
                self._resolved[key] = self._unit(module, specifier)
        return self._resolved[key]

    def confines(self, edit: Edit) -> bool:
        edit.take_names("private", "macros", "exported_macros")
        # Only a crate's root can give a name in upper case to a module.
        module = self._crates.modules[edit.file]
        aliases = [name for name, _ in edit.take_rows("aliases", 2)]
        aliases = [it for it in aliases if module.crate.root is module or not it[:1].isupper()]
        edit.names.update(aliases)
        # A path can lead through such a name without having it, by way of another alias.
        paths = (
            path
            for reading in self._crates.readings.values()
            for alias, path in pairs(reading, "aliases")
            if alias not in aliases
        )
        return not (edit.notes or edit.touches(paths, aliases))

    def module_name(self, file: str) -> str:
        return self._crates.modules[file].name

    def is_builtin(self, name: str) -> bool:
        return name in _BUILTINS

    def fallback(self, unit: Unit, name: str) -> Unit | None:
        module = self._crates.modules.get(unit.path)
        if module is None or not unit.files:
            return None
        found = module.parent if name == "super::" else module.children.get(name)
        return None if found is None else self._unit_of(found)

    def twins(self, file: str) -> Sequence[tuple[str, str]]:
        return [(self._crates.twins[file], "")] if file in self._crates.twins else ()

    def rivalry(self, earlier: Definition, later: Definition) -> Rivalry:
        """A type's own method outranks a trait's, and it can have only one in any build."""
        from_traits = tuple(FROM_TRAIT in (it.members or ()) for it in (earlier, later))
        return _RIVALRIES[from_traits]

    def passes_star(self, file: str, reading: Reading, name: str) -> bool:
        if file not in self._private:
            hidden = () if file in self._open_to_children else reading.notes.get("private", ())
            self._private[file] = frozenset(hidden)
        return name.removesuffix("::") not in self._private[file]

    @cached_property
    def _open_to_children(self) -> set[str]:
        """The files of the modules that one of their own descendants imports by a glob."""
        return {
            glob.file
            for file, module in self._crates.modules.items()
            for glob in self._globs(module)
            if isinstance(glob, Module) and glob.file != file and module.is_within(glob)
        }

    def _globs(self, module: Module) -> list[Place]:
        imports = self._crates.readings[module.file].imports
        return [self._walk(module, it.specifier) for it in imports if it.name == STAR]

    def _unit_of(self, module: Module) -> Unit:
        # The names of an inline module are not those of its file.
        return Unit(module.file, () if module.is_inline else (module.file,), self)

    def _unit(self, module: Module, specifier: str) -> Unit | External | None:
        found = self._walk(module, specifier)
        if isinstance(found, Module):
            return self._unit_of(found)
        holder, _, last = specifier.rpartition("::")
        if found is None and holder and last[:1].isupper():
            found = self._walk(module, holder)
            return Unit(found.file, (), self) if isinstance(found, Module) else found
        return found

    def _walk(self, module: Module, path: str) -> Place:
        head, *rest = path.split("::")
        found: Place
        if head == "crate":
            found = module.crate.root
        elif not head:
            found = self._extern(module.crate, rest.pop(0)) if rest else None
        elif head in ("self", "super") or head in module.children:
            found = self._child(module, head)
        else:
            found = self._extern(module.crate, head) or self._child(module, head)
        for name in rest:
            if not isinstance(found, Module):
                break
            found = self._child(found, name)
        return found

    def _child(self, module: Module, name: str) -> Place:
        if name in ("self", "super"):
            return module if name == "self" else module.parent
        if name in module.children or name[:1].isupper():
            return module.children.get(name)
        # Imports can need each other, so what one search finds on its way is not kept for the next.
        key, known = (module, name), self._passed if self._depth else self._children
        if key not in known and self._depth < _HOPS:
            if not self._depth:
                self._passed.clear()
            self._passed[key] = None  # An import that needs itself finds this.
            self._depth += 1
            known[key] = self._imported_module(module, name)
            self._depth -= 1
        return known.get(key)

    def _imported_module(self, module: Module, name: str) -> Place:
        module = self._crates.modules[module.file]
        for alias, path in pairs(self._crates.readings[module.file], "aliases"):
            if alias == name and (found := self._walk(module, path)) is not None:
                return found
        for glob in self._globs(module):
            if isinstance(glob, Module) and (found := self._child(glob, name)) is not None:
                return found
        return None

    def _extern(self, crate: Crate, name: str) -> Place:
        if crate not in self._externs:
            self._externs[crate] = self._extern_prelude(crate)
        return self._externs[crate].get(name)

    def _extern_prelude(self, crate: Crate) -> dict[str, Place]:
        found: dict[str, Place] = dict.fromkeys(_STANDARD_CRATES.split(), EXTERNAL)
        package, modules = crate.package, self._crates.modules
        if package is not None:
            if package.library in modules:
                found[package.library_name] = modules[package.library]
            for name, dependency in package.dependencies.items():
                if dependency.folder is None or dependency.folder.startswith(".."):
                    found[name] = EXTERNAL
                elif other := self._crates.packages.get(dependency.folder):
                    known_as = name if dependency.is_renamed else other.library_name
                    found[known_as] = modules.get(other.library)
        if crate.root is not None:
            for alias, path in pairs(self._crates.readings[crate.root.file], "aliases"):
                if path == "crate" or (path.startswith("::") and path[2:] in found):
                    found.setdefault(alias, crate.root if path == "crate" else found[path[2:]])
        return found

    def _macro(self, module: Module, head: str, name: str) -> Unit | External | None:
        """The file that defines a macro, which `head` begins the path of, if it has one."""
        start = self._walk(module, head) if head else module
        if not isinstance(start, Module):
            return start
        file = start.crate.exported_macros.get(name)
        defining = start.crate.macros.get(name, [])
        for candidate in defining:
            reach = candidate
            while reach.lends_macros and reach.parent is not None:
                reach = reach.parent
            if module.is_within(reach) or (head and len(defining) == 1):
                file = candidate.file
        return EXTERNAL if file is None else Unit(file, (file,), self)


RESOLVER = RustResolver
