"""Declarations whose uses the linker cannot all find, because of where or how they are written."""

from __future__ import annotations

import re

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.queries.graph import Graph
from thrice.extractor.queries.sites import MEMBERS
from thrice.extractor.queries.texts import Texts


def is_in_inner_interface(graph: Graph, member: SymbolFact) -> bool:
    """Whether its interface is inside a function, or has no name."""
    holder = graph.symbol(member.parent) if graph.is_interface(member.parent) else None
    return holder is not None and (holder.parent != holder.file or holder.name == "interface")


def has_receiver(texts: Texts, symbol: SymbolFact) -> bool:
    """Whether it is an extension, declared as `Type.name`."""
    line = texts.text_of(symbol.file).split("\n", symbol.line)[symbol.line - 1 : symbol.line]
    declared = rf"^[^(=]*\.{re.escape(symbol.name)}\b"
    return any(re.search(declared, it) for it in line)


def augments_library(texts: Texts, member: SymbolFact) -> bool:
    block = renaming_of(member.language).augmentation
    if not block or member.symbol_kind not in MEMBERS:
        return False
    text = texts.text_of(member.file)
    return any(
        text.count("\n", 0, it.start()) < member.line <= text.count("\n", 0, it.end())
        for it in re.finditer(block, text)
    )
