"""What the linker knows of each word of one file, with regard to one family of symbols."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Container, Sequence
from enum import IntEnum
from itertools import compress, count
from operator import or_

from msgspec import Struct

from thrice.extractor.model.places import BEYOND, ELSEWHERE, UNSEEN, Candidates, Places, Positions
from thrice.extractor.queries.lexing import Word
from thrice.extractor.reading import records

# Some readers give the place of `$name`, `"name"` or `:name`, and not that of the name in it.
_SIGILS = frozenset("$`\"'#:~")
_PATH = re.compile(r"[\w$\\.:]*")


class Verdict(IntEnum):
    """A greater one outranks a lesser."""

    NONE = 0
    OTHER = 1
    UNKNOWN = 2
    POSSIBLE = 3
    OURS = 4


class Meaning(Struct, gc=False):
    """One word can be several things at once, as in `{ x }`."""

    value: Verdict = Verdict.NONE
    key: Verdict = Verdict.NONE
    is_shorthand: bool = False
    # The id of what it defines.
    defines: str = ""
    # Whether it is the name of a member that implements a library's.
    implements_outside: bool = False
    # Whether it is a key that a type may require, though that type was not seen to have it.
    is_required: bool = False
    # The same, also for a shorthand.
    is_unseen_key: bool = False
    # Whether it is a library's, or a member of something that a library gave.
    is_of_library: bool = False


class Meanings:
    def __init__(
        self,
        path: str,
        text: str,
        words: Sequence[Word],
        positions: Positions,
        places: Places,
        family: Container[str],
    ) -> None:
        """The words are in order."""
        self._text, self._family = text, family
        self._content = None if text.isascii() else text.encode()
        # By the offset of a word, in characters.
        self.of = {it.offset: Meaning() for it in words}
        # Where the family is used though none of the words starts there, in characters.
        self.strays: list[int] = []
        self._starts = dict(zip(self._in_bytes(words), self.of.values(), strict=True))
        self._marked = {
            at - 1: it
            for (at, it), word in zip(self._starts.items(), words, strict=True)
            if word.before[-1:] in _SIGILS
        }
        self._add_uses(positions, places)
        self._add_declarations(path, positions, places)
        self._pin(words)

    def _in_bytes(self, words: Sequence[Word]) -> list[int]:
        if self._content is None:
            return [it.offset for it in words]
        offsets, last, size = [], 0, 0
        for word in words:
            size += len(self._text[last : word.offset].encode())
            last = word.offset
            offsets.append(size)
        return offsets

    def _verdict(self, meaning: str | Candidates | None) -> Verdict:
        if meaning is None or meaning in (BEYOND, UNSEEN):
            return Verdict.UNKNOWN
        if isinstance(meaning, str):
            return Verdict.OURS if meaning in self._family else Verdict.OTHER
        ours = sum(it in self._family for it in meaning.ids)
        if not ours:
            return Verdict.OTHER
        return (
            Verdict.OURS
            if meaning.are_certain or ours == len(meaning.ids) > 1
            else Verdict.POSSIBLE
        )

    def _add_uses(self, positions: Positions, places: Places) -> None:
        starts, marked, family, meanings = self._starts, self._marked, self._family, places.meanings
        ours = set(compress(meanings, map(family.__contains__, meanings.values())))
        offsets, uses = (memoryview(it).cast("i") for it in (positions.use_offsets, positions.uses))
        terms, roles = uses[1::4], uses[2::4]
        # Few of a file's uses matter, and this finds them without a step in Python for each.
        wanted = map(or_, map(starts.__contains__, offsets), map(ours.__contains__, terms))
        for number in compress(count(), wanted):
            offset, term, role = offsets[number], terms[number], roles[number]
            word = starts.get(offset)
            if word is None and (term not in ours or (word := marked.get(offset)) is None):
                if term in ours and offset >= 0 and role != records.AS_TWIN:
                    content = self._content
                    self.strays.append(
                        len(content[:offset].decode(errors="ignore")) if content else offset
                    )
            elif role < records.AS_KEY or role == records.AS_ECHO:
                word.value = max(word.value, self._verdict(meanings.get(term)))
                word.is_of_library |= meanings.get(term) in (ELSEWHERE, BEYOND)
            elif role != records.AS_TWIN:
                word.key = max(word.key, self._verdict(meanings.get(term)))
                word.is_shorthand |= role == records.AS_SHORTHAND
                word.is_required |= role == records.AS_KEY and meanings.get(term) == UNSEEN
                word.is_unseen_key |= role <= records.AS_SHORTHAND and meanings.get(term) == UNSEEN
                outside = (BEYOND, ELSEWHERE) if role == records.AS_OVERRIDE else (BEYOND,)
                word.implements_outside |= meanings.get(term) in outside

    def _add_declarations(self, path: str, positions: Positions, places: Places) -> None:
        known = self._marked | self._starts
        for offset in known.keys() & memoryview(positions.local_offsets).cast("i"):
            known[offset].value = max(known[offset].value, Verdict.OTHER)
        numbers = memoryview(positions.defining_offsets).cast("i")
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        for offset, number in compress(pairs, map(known.__contains__, numbers[::2])):
            if (word := known[offset]) and number < len(places.paths):
                identity = f"{path}:{places.paths[number]}"
                word.value = max(word.value, self._verdict(identity))
                if word.defines not in self._family:
                    word.defines = identity

    def _pin(self, words: Sequence[Word]) -> None:
        """A reader may give the start of a path, as in an import, for the name at its end."""
        offsets, strays = [it.offset for it in words], []
        heads = [
            it.offset
            for it in words
            if it.after.startswith("\\") and self.of[it.offset].value is Verdict.OURS
        ]
        for start in (*self.strays, *heads):
            end = found.end() if (found := _PATH.match(self._text, start)) else start
            last = bisect_left(offsets, end) - 1
            if last >= 0 and offsets[last] > start and not self.of[offsets[last]].value:
                self.of[offsets[last]].value = Verdict.OURS
                if start in self.of:
                    self.of[start].value = Verdict.OTHER
            elif start not in self.of:
                strays.append(start)
        self.strays = strays
