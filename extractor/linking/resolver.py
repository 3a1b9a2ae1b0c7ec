"""What a language tells the linker: where its imports lead."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING

from msgspec import Struct

from thrice.extractor.model.language import Language
from thrice.extractor.model.places import Positions
from thrice.extractor.reading.records import Definition, Reading

if TYPE_CHECKING:
    from thrice.extractor.linking.edits import Edit


class External(Enum):
    """Whatever belongs to the language, its standard library or a dependency."""

    EXTERNAL = "external"


EXTERNAL = External.EXTERNAL


class Rivalry(Enum):
    EARLIER = "the earlier one counts"
    LATER = "the later one counts"
    TWINS = "each counts in a build of its own"
    OPEN = "either may be meant"


class Unit(Struct, frozen=True, cache_hash=True):
    """What an import names: one file, or a package made of any number of files."""

    path: str
    files: tuple[str, ...]
    resolver: Resolver


class Repository(Struct, frozen=True, kw_only=True):
    """All that a resolver may know. Each collection is in path order."""

    # Every walked file, with its reading if it is source.
    files: Mapping[str, Reading | None]
    # Clean UTF-8, with plain line ends.
    manifests: Mapping[str, bytes]
    # The language of each file that its suffix does not name.
    claimed: Mapping[str, Language] = {}
    # The real path of each of the files, and of each folder, that lies behind a symbolic link.
    aliases: Mapping[str, str] = {}

    def other_ids(self, ids: Sequence[str], own: str) -> Sequence[str]:
        """A symbol that is reached through a link is no variant of itself."""
        if not (ids and self.aliases):
            return ids
        split = (it.partition(":") for it in ids)
        real = dict.fromkeys(f"{self.aliases.get(path, path)}:{name}" for path, _, name in split)
        return [it for it in real if it != own]


class Resolver(ABC):
    """No answer may depend on which questions came before, since any file may be linked alone."""

    # Whether a member comes from the base that is the fewest steps away, not the first listed.
    nearest_base_wins = False
    # Whether two star imports can only offer one name if they are for different builds.
    stars_are_twins = False
    # Whether a name that is not found as it is written is looked for in any letter case.
    folds_case = False
    # Whether the entry of a literal that only names something stands for that thing.
    keys_are_aliases = False
    # Whether a member that is defined apart from its type can override one of the type's bases.
    parts_override = False
    # Whether only the linker looks at exports, so that one it never asked for affects nothing.
    exports_are_asked_for = False
    # Whether `variants` knows only of the names that `implied` has been asked for in the file.
    variants_follow_lookups = False
    # The member of a type that is the type of what a loop over it yields.
    element_type = ""
    # The method whose parameters a class's named arguments are. Without it, they are its fields.
    initializer = ""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    @abstractmethod
    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        """Where an import in `file` leads; None if it should be in the repository and is not."""

    @abstractmethod
    def module_name(self, file: str) -> str:
        """What the qualified names of the file's definitions begin with."""

    @abstractmethod
    def is_builtin(self, name: str) -> bool:
        """Whether the language itself provides this name."""

    def confines(self, edit: Edit) -> bool:
        """Whether an edit changes no answer but those to questions that have one of its names.

        It may first add the names that its notes bear on. If it says no, all is linked again.
        """
        return edit.is_unseen()

    def implicit_members(self) -> tuple[str, ...]:
        """The members that code uses without spelling their names."""
        return self.initializer, self.element_type

    def rewritten(self) -> Sequence[str]:
        """The files whose readings `placed` may change."""
        return ()

    def placed(self, file: str, reading: Reading) -> Reading:
        """A reading with what only the file's place can say, such as a class named after it."""
        return reading

    def with_roles(self, file: str, positions: Positions) -> Positions:
        """A file's uses, where it takes other files to tell a call from a value."""
        return positions

    def is_loaded(self, file: str) -> bool:
        """Whether importing the file, or its package, runs its imports. A stub's never run."""
        return True

    def package(self, file: str) -> str:
        """The package that the file belongs to, for cycles between packages."""
        return file.rpartition("/")[0] or "."

    def fallback(self, unit: Unit, name: str) -> Unit | External | None:
        """What `name` means in a unit that does not export it, such as a submodule."""
        return None

    def passes_star(self, file: str, reading: Reading, name: str) -> bool:
        """Whether importing everything from the file brings this name."""
        return True

    def ambient(self, file: str, stars: Sequence[Unit | External]) -> Sequence[Unit | External]:
        """The units whose exports `file` can name without importing them one by one."""
        return stars

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        """Where a name that nothing else binds comes from: a unit, and its name there.

        An empty name stands for the unit itself.
        """
        return None

    def key_of(self, member: Definition) -> str:
        """The name by which a member that is defined apart from its type is looked up."""
        return member.name

    def rivalry(self, earlier: Definition, later: Definition) -> Rivalry:
        """What to make of two members that are added to a type under one name."""
        return Rivalry.EARLIER

    def is_a(self, given: str, wanted: str) -> bool:
        """Whether one of a library's types is known to be another, going by their names."""
        return given == wanted

    def sees(self, file: str, extension_file: str, name: str) -> bool:
        """Whether an extension that has rivals is in scope in a file."""
        return True

    def has_variants(self) -> bool:
        """If not, `variants` is not asked about each use."""
        return type(self).variants is not Resolver.variants

    def variants(self, file: str, target: str) -> Sequence[str]:
        """The ids of the symbols that other builds of `file` use in place of this one."""
        return ()

    def twins(self, file: str) -> Sequence[tuple[str, str]]:
        """Each file that this one declares again, with the top-level name, or "" for all."""
        return ()

    def implementations(self, file: str) -> Sequence[tuple[str, Unit, str]]:
        """Each type of the file that satisfies an interface without naming it, and that one."""
        return ()

    def likely_implementations(self, file: str) -> Sequence[tuple[str, Unit, str]]:
        """The same where not all of an interface is known. Only their members are then tied."""
        return ()


def parent_of(path: str) -> str:
    """The folder of a path; the repository's root is the empty string."""
    return path.rpartition("/")[0]


def ancestors(folder: str) -> list[str]:
    """A folder and each one above it, nearest first."""
    found = [folder]
    while folder:
        folder = parent_of(folder)
        found.append(folder)
    return found


def join(folder: str, relative: str) -> str:
    """Join and normalise. A path that leaves the repository keeps its leading `..`."""
    parts = folder.split("/") if folder else []
    for step in relative.split("/"):
        if step == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif step not in ("", "."):
            parts.append(step)
    return "/".join(parts)
