"""What an edit of one file has changed of all that other files can observe.

Other files reach a file's terms only through its exports, definitions and extensions. So those are
compared, with each term in a form that has no line, no offset and no number of this reading.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Final, TypeVar

from msgspec import Struct

from thrice.extractor.reading import records
from thrice.extractor.reading.records import NO_SYMBOL, STAR, Definition, Reading

# The operations whose first operand is a definition, and those whose first operand is no term.
OF_DEFINITION: Final = frozenset({records.SYMBOL, records.SELF})
LEAVES: Final = OF_DEFINITION | {records.CONSTANT, records.IMPORT, records.GLOBAL}
# Those whose second operand is a name, and those whose second operand is a term.
NAMING: Final = frozenset(
    {records.GLOBAL, records.MEMBER, records.LABEL, records.TAGGED, records.ENTRY}
)
BINARY: Final = frozenset(
    {
        *(records.EITHER, records.OR_ELSE, records.OR_INSIDE, records.ANY_OF, records.TWINS),
        *(records.NARROWED, records.EXCLUDED, records.APPLIED, records.PREFERRED, records.UNION),
        records.GIVEN,
    }
)

_Key = TypeVar("_Key")
_find_words = re.compile(r"[a-z_][a-z0-9_]*").findall


def words_in(text: str) -> list[str]:
    """Languages wrap a name in marks, scopes and any letter case, so names meet by their words."""
    return _find_words(text.lower())


def word_of(name: str) -> str:
    """The word that every lookup of a name has. It is empty for an operator."""
    words = words_in(name) if name.isascii() else ()
    return words[-1] if words else ""


def is_implicit(member: str, implicit: Sequence[str]) -> bool:
    """Whether a member can be used by code that does not spell its name."""
    return member.startswith(("=", "(", "`")) or member in implicit or not word_of(member)


class Edit(Struct, kw_only=True):
    file: str
    old: Reading
    new: Reading
    # The names that may mean something else, in any file and in this one alone.
    names: set[str] = set()
    own_names: set[str] = set()
    # Those of the names that are a member's.
    members: set[str] = set()
    # The paths of the definitions that are not what they were.
    definitions: set[str] = set()
    # The keys of the notes that differ.
    notes: set[str] = set()
    # The imports that came or went, as (specifier, name, implied).
    imports: set[tuple[str, str, bool]] = set()
    has_other_strings: bool = False

    def is_unseen(self) -> bool:
        """Whether no resolver and no other file could tell the two readings apart."""
        return not (self.names or self.definitions or self.notes or self.imports)

    def has_other_imports(self) -> bool:
        """Of those that the source spells, as opposed to a reader's questions."""
        return not all(implied for _, _, implied in self.imports)

    def take_rows(self, key: str, width: int = 1) -> list[tuple[str, ...]]:
        """The rows that came or went in one note, which then no longer counts as differing."""
        if key not in self.notes:
            return []
        self.notes.remove(key)
        old, new = (
            Counter(zip(*[iter(it.notes.get(key, ()))] * width, strict=True))
            for it in (self.old, self.new)
        )
        return list(_differing(old, new))

    def take_names(self, *keys: str) -> None:
        """For notes that list names, each of which bears on no other."""
        self.names.update(name for key in keys for (name,) in self.take_rows(key))

    def touches(self, texts: Iterable[str], names: Iterable[str] | None = None) -> bool:
        """Whether any of the texts has the word of a changed name."""
        words = set(map(word_of, self.names if names is None else names))
        return bool(words) and not words.isdisjoint(words_in("\0".join(texts)))


def compare(file: str, old: Reading, new: Reading, implicit: Sequence[str]) -> Edit | None:
    """None if the change is not confined to names. `implicit` is as in `is_implicit`."""
    if (old.skipped, old.dialect, _stars(old)) != (new.skipped, new.dialect, _stars(new)):
        return None
    forms: dict[Hashable, int] = {}
    before, after = _Surface(old, forms), _Surface(new, forms)
    edit = Edit(file=file, old=old, new=new, has_other_strings=before.strings != after.strings)
    edit.notes.update(_differing(old.notes, new.notes))
    edit.imports.update(before.questions ^ after.questions)
    edit.imports.update(_differing(before.imports, after.imports))
    # A resolver may look a name up among the imports of the file that asks.
    for specifier, name, implied in edit.imports:
        edit.own_names.update(() if implied else filter(None, (name, word_of(specifier))))
    edit.names.update(_differing(before.exports, after.exports))
    for _, _, name in _differing(before.extensions, after.extensions):
        if is_implicit(name, implicit):
            return None
        edit.members.add(name)
    edit.definitions.update(_differing(before.shapes, after.shapes))
    for path in before.members.keys() & after.members.keys():
        was, now = before.members[path], after.members[path]
        keys = list(_differing(was, now))
        is_type = after.definitions[path].nature in (records.CLASS, records.NAMESPACE)
        edit.members.update(it for it in keys if not is_implicit(it, implicit))
        if any(is_implicit(it, implicit) for it in keys) or (
            not is_type and was.keys() != now.keys()
        ):
            edit.definitions.add(path)
    edit.names |= edit.members
    for surface in (before, after):
        found = (surface.definitions.get(path) for path in edit.definitions)
        edit.names.update(it.name for it in found if it)
    return edit


def _stars(reading: Reading) -> list[str]:
    return [it.specifier for it in reading.imports if it.name == STAR]


def _differing(old: Mapping[_Key, object], new: Mapping[_Key, object]) -> Iterator[_Key]:
    """The keys that came, went or have another value. If the others changed places, all."""
    is_shuffled = [it for it in old if it in new] != [it for it in new if it in old]
    yield from (it for it in old if it not in new)
    yield from (it for it in new if is_shuffled or it not in old or old[it] != new[it])


class _Surface:
    def __init__(self, reading: Reading, forms: dict[Hashable, int]) -> None:
        form = _forms_of(reading, forms)
        paths = {number: it.path for number, it in enumerate(reading.definitions)}
        paths[NO_SYMBOL] = ""
        self.definitions: dict[str, Definition] = {}
        # A reader may give two definitions one path, and they then count as one.
        self.shapes: dict[str, list[object]] = {}
        self.members: dict[str, dict[str, int]] = {}
        for it in reading.definitions:
            members = {name: form[term] for name, term in (it.members or {}).items()}
            is_first = self.definitions.setdefault(it.path, it) is it
            self.members.setdefault(it.path, members)
            self.shapes.setdefault(it.path, []).extend(
                (
                    (it.name, it.nature, it.is_type, paths[it.parent], form[it.value]),
                    (it.alias and form[it.alias], [form[base] for base in it.bases]),
                    ([kind for kind, _ in it.sites], is_first or list(members.items())),
                )
            )
        self.exports = {name: form[term] for name, term in reading.exports.items()}
        self.extensions = Counter(
            (form[term], paths[number], reading.definitions[number].name)
            for term, number in reading.extensions
        )
        self.questions = {(it.specifier, it.name, True) for it in reading.imports if it.implied}
        self.imports = Counter(
            (it.specifier, it.name, False) for it in reading.imports if not it.implied
        )
        self.strings = {
            path: [it if isinstance(it, str) or it < 0 else (form[it],) for it in pieces]
            for path, pieces in reading.strings.items()
        }


def _forms_of(reading: Reading, forms: dict[Hashable, int]) -> list[int]:
    """For each term a number, which is that of an equal term of any reading that shares `forms`."""
    seen: Counter[tuple[str, str]] = Counter()
    imports = []
    for it in reading.imports:
        seen[it.specifier, it.name] += 1
        imports.append((it.specifier, it.name, seen[it.specifier, it.name]))
    found: list[int] = []
    numbers = iter(memoryview(reading.terms).cast("i"))
    for operation, first, second in zip(numbers, numbers, numbers, strict=True):
        one: Hashable = first
        if operation not in LEAVES:
            one = found[first]
        elif operation in OF_DEFINITION:
            one = reading.definitions[first].path
        elif operation == records.IMPORT:
            one = imports[first]
        other: Hashable = second
        if operation in NAMING:
            other = reading.names[second]
        elif operation in BINARY:
            other = found[second]
        found.append(forms.setdefault((operation, one, other), len(forms)))
    # A reading may have definitions and no table of terms.
    return found or [-1, -2]
