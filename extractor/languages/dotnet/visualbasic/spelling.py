"""Visual Basic ignores case, and the linker does not. So spell each name as it is declared."""

import re
from array import array

from msgspec.structs import replace

from thrice.extractor.languages.dotnet import VISUAL_BASIC
from thrice.extractor.languages.dotnet.catalogue import Catalogue
from thrice.extractor.model.places import Positions
from thrice.extractor.reading.records import AS_CALLEE, AS_VALUE, FUNCTION, MEMBER, OR_ELSE, Reading

_WORD = re.compile(r"\w+")


class Spelling:
    def __init__(self, catalogue: Catalogue) -> None:
        readings = catalogue.readings
        self._methods: set[str] = set()
        self._declared = set(catalogue.segments)
        self._by_lower = {name.lower(): name for name in sorted(catalogue.segments)}
        # Visual Basic's own spellings come last, and so win.
        for file in sorted(readings, key=lambda it: it.endswith(VISUAL_BASIC.suffixes)):
            for definition in readings[file].definitions:
                self._declared.add(definition.name)
                self._by_lower[definition.name.lower()] = definition.name
                if definition.nature == FUNCTION:
                    self._methods.add(definition.name)

    def _word(self, found: re.Match[str]) -> str:
        word = found[0]
        return word if word in self._declared else self._by_lower.get(word.lower(), word)

    def _name(self, name: str) -> str:
        question, mark, asked = name.rpartition("\0")
        return question + mark + _WORD.sub(self._word, asked)

    def _specifier(self, specifier: str) -> str:
        words = specifier.split(" ")
        if words[0] == "part" and len(words) > 1:
            return specifier
        at = 2 if len(words) > 2 else 0
        words[at] = self._name(words[at])
        return " ".join(words)

    def respell(self, reading: Reading) -> Reading:
        names, notes = tuple(map(self._name, reading.names)), dict(reading.notes)
        for key in ("local usings", "local statics"):
            fields = notes.get(key, ())
            notes[key] = tuple(self._name(it) if at % 2 else it for at, it in enumerate(fields))
        imports = (replace(it, specifier=self._specifier(it.specifier)) for it in reading.imports)
        return replace(reading, names=names, notes=notes, imports=tuple(imports))

    def indexed(self, reading: Reading, positions: Positions) -> Positions:
        """`a.B(1)` is written as a call, but is none if no method has that name."""
        terms, names, uses = array("i", reading.terms), reading.names, array("i", positions.uses)
        for at in range(0, len(uses), 4):
            term = uses[at + 1]
            term = terms[3 * term + 2] if terms[3 * term] == OR_ELSE else term
            is_member = uses[at + 2] == AS_CALLEE and terms[3 * term] == MEMBER
            if is_member and names[terms[3 * term + 2]] not in self._methods:
                uses[at + 2] = AS_VALUE
        return replace(positions, uses=uses.tobytes())
