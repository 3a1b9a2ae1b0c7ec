"""English plurals as Rails forms them, with the application's own irregular words and acronyms."""

from __future__ import annotations

import re
from collections.abc import Sequence

from thrice.extractor.reading.frameworks.names import snake_case
from thrice.extractor.services.network import Network, is_test

_UNCOUNTABLE = "equipment information rice money species series fish sheep jeans police"
_IRREGULAR = "zombie:zombies move:moves sex:sexes child:children man:men person:people"

# Each entry is `ending:replacement`, and the first that fits wins. `^` is the start of the word.
_PLURALS = (
    "quiz:quizzes ^oxen:oxen ^ox:oxen ^mice:mice ^lice:lice ^mouse:mice ^louse:lice"
    " matrix:matrices matrex:matrices vertex:vertices vertix:vertices index:indices indix:indices"
    " ^axis:axes ^testis:testes x:xes ch:ches ss:sses sh:shes quy:quies ay:ays ey:eys iy:iys oy:oys"
    " uy:uys yy:yys y:ies ffe:ffes fe:ves lf:lves rf:rves sis:ses ta:ta ia:ia tum:ta ium:ia"
    " buffalo:buffaloes tomato:tomatoes bus:buses alias:aliases status:statuses octopi:octopi"
    " viri:viri octopus:octopi virus:viri s:s :s"
)
_SINGULARS = (
    "databases:database quizzes:quiz matrices:matrix vertices:vertex indices:index ^oxen:ox"
    " aliases:alias alias:alias statuses:status status:status octopi:octopus octopus:octopus"
    " viri:virus virus:virus ^axes:axis ^axis:axis crises:crisis crisis:crisis testes:testis"
    " testis:testis shoes:shoe oes:o buses:bus bus:bus ^mice:mouse ^lice:louse xes:x ches:ch"
    " sses:ss shes:sh movies:movie series:series quies:quy aies:aie eies:eie oies:oie uies:uie"
    " ies:y lves:lf rves:rf tives:tive hives:hive fves:fve ves:fe analyses:analysis"
    " analysis:analysis bases:basis basis:basis diagnoses:diagnosis diagnosis:diagnosis"
    " prognoses:prognosis prognosis:prognosis synopses:synopsis synopsis:synopsis theses:thesis"
    " thesis:thesis ta:tum ia:ium news:news ss:ss s:"
)

Rules = list[tuple[str, str]]


class Inflector:
    def __init__(
        self, irregular: Rules, uncountable: Sequence[str], acronyms: Sequence[str]
    ) -> None:
        pairs = [*reversed(irregular), *_rules(_IRREGULAR)]
        self._plurals = [(it, many) for one, many in pairs for it in (many, one)] + _rules(_PLURALS)
        self._singulars = [(it, one) for one, many in pairs for it in (many, one)] + _rules(
            _SINGULARS
        )
        self._uncountable = {*_UNCOUNTABLE.split(), *uncountable}.difference(*irregular)
        self._acronyms = acronyms

    def plural(self, word: str) -> str:
        return self._inflect(word, self._plurals)

    def singular(self, word: str) -> str:
        return self._inflect(word, self._singulars)

    def underscored(self, name: str) -> str:
        for acronym in self._acronyms:
            name = re.sub(f"{re.escape(acronym)}(?![a-z])", lambda it: f"_{it[0].lower()}", name)
        return snake_case(name).removeprefix("_")

    def _inflect(self, word: str, rules: Rules) -> str:
        if not word or re.split(r"\W", word)[-1] in self._uncountable:
            return word
        marked = f"^{word}"
        for ending, replacement in rules:
            if marked.endswith(ending):
                return (marked.removesuffix(ending) + replacement).removeprefix("^")
        return word


def _rules(table: str) -> Rules:
    return [(it.partition(":")[0], it.partition(":")[2]) for it in table.split()]


def inflector_of(network: Network) -> Inflector:
    def said(kind: str) -> list[list[str]]:
        notes = (it for module, it in network.notes("rails", kind) if not is_test(module))
        return [[str(text[0]) for text in note.texts] for note in notes]

    return Inflector(
        [(it[0].lower(), it[1].lower()) for it in said("irregular") if len(it) == 2],
        [word.lower() for it in said("uncountable") for word in it],
        [word for it in said("acronym") for word in it],
    )
