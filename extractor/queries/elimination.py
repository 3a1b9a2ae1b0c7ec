"""Guess that a member of an unknown value is the symbol, where nothing else could have its name.

Code that passes its checker uses only members that are declared. If the repository declares the
name once, and nothing suggests that a library has it too, no other declaration is left.
"""

from __future__ import annotations

from collections.abc import Container

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.queries.graph import Graph
from thrice.extractor.queries.sites import MEMBERS

# Members that many libraries' types have, in lower case and without underscores.
_COMMON = """
add addall all any append args asref asstr body buffer build bytes call cancel capacity children
clear clone close code collect column compare contains containskey content context copy count create
current data decode default delete done empty encode end endswith entries entry equals error errors
exec execute exists extend file filter find first flush fold foreach format from get getclass getid
getkey getmessage getname gettype getvalue group hash hasnext hasvalue head header headers id index
indexof info init input insert into invoke isempty issome item items iter iterator join key keys
kind label last len length level line lines list load lock log map match matches max merge message
method min mode name names new next offset open options out output parent parse path pattern peek
pop pos position print push put query range raw read remove replace request reset resolve response
result reverse root run scope seek send set setvalue size skip slice sort source span split start
startswith state status statuscode step stop stream string take target test text then time title
token tolist tostring trim type update uri url value values version wait write
"""
_LIBRARY_NAMES = frozenset(_COMMON.split())
_SHORTEST = 3


def is_only_candidate(
    graph: Graph, symbol: SymbolFact, family: Container[str], *, is_called: bool
) -> bool:
    """Whether a member of this name that is called, or is not, can only be of the family."""
    rules, folded = renaming_of(symbol.language), symbol.name.replace("_", "").lower()
    if not rules.is_checked or folded in _LIBRARY_NAMES or len(folded) < _SHORTEST:
        return False

    def fits(it: SymbolFact) -> bool:
        is_method = it.symbol_kind == "method"
        if rules.has_extension_functions and it.symbol_kind in ("function", "variable"):
            return is_called or it.symbol_kind == "variable"
        return it.symbol_kind in MEMBERS and (
            is_method == is_called or not rules.calls_tell_methods
        )

    members = [it for it in graph.symbols(symbol.name) if fits(it)]
    return bool(members) and all(it.id in family for it in members)
