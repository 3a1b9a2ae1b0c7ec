"""Which of the words on a line are the symbol, where only the facts' lines say anything of it."""

from __future__ import annotations

import re
from collections.abc import Collection, Container, Iterator, Sequence
from typing import Final

from msgspec import Struct

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.queries.lexing import Context, Word

ACCESS: Final = (".", "->", "::")
_OWN: Final = ("self.", "this.", "cls.", "this->", "self::", "Self::")
DEFINING: Final = frozenset({"definition", "override", "overridden", "constructor", "twin"})
MEMBERS: Final = frozenset({"method", "field", "property", "variant"})

_DECLARED = re.compile(r"\s*(?:[=;,(){]|$)")
_IN_PARENTHESES = re.compile(r"\([^(){}]*$")
_RENAMED = re.compile(r"(?:\s+as\s+|\s*=>\s*|\s*:\s*)(\w+)")
_INTERPOLATED = re.compile(r"""(?:\b[fF][rR]?["'].*\{|[$#]\{|\$@?".*\{|\\\()[^{}]*(?<!["'])$""")
_QUOTED_TYPE = re.compile(r"""(?::|->|\[|\||\bcast\(|\[[^\]]*,)\s*["'][\w.\[\], |]*$""")


class Line(Struct, gc=False):
    """The facts of one line that bear the symbol's name."""

    source: str
    test: bool
    # How the line defines or uses the symbol. Empty if all its facts are of namesakes.
    kinds: set[str] = set()
    # For each fact, definitions first and then from left to right, whether it is of the symbol.
    order: list[bool] = []
    # Whether the first of them is a definition, which can stand after its type.
    defines: bool = False
    is_possible: bool = False


class File(Struct):
    """What the facts say of the symbol's name in one file."""

    lines: dict[int, Line] = {}
    # Whether the name, alone, means another symbol at the top of this file.
    is_taken: bool = False
    has_unresolved: bool = False
    has_sites: bool = False


class Choice(Struct, frozen=True, gc=False):
    words: list[Word]
    is_guess: bool


def choose(
    words: list[Word], unplaced: Container[Word], file: File, symbol: SymbolFact
) -> Iterator[Choice]:
    """For each line of a file that spells the symbol, those of the unplaced words to edit."""
    by_line: dict[int, list[Word]] = {}
    for word in words:
        by_line.setdefault(word.line, []).append(word)
    imports = [by_line.get(at, []) for at, it in file.lines.items() if "import_use" in it.kinds]
    renamed = [_RENAMED.match(it.after) for same in imports for it in same if not _is_module(it)]
    names = {it[1] if it else symbol.name for it in renamed}
    # An import that does not spell the name takes it under one that another file gave it.
    has_alias = not (all(imports) and names <= {symbol.name})
    for number, written in by_line.items():
        same = [it for it in written if it in unplaced]
        if not (same and (line := file.lines.get(number)) and line.kinds):
            continue
        if len(same) == 1 and same[0].context is Context.CODE and not has_alias:
            yield Choice(same, not all(line.order))
            continue
        code = [it for it in same if _is_code(it, line)]
        if "import_use" in line.kinds:
            # In `from run import run`, the first is a module.
            chosen, is_guess = [it for it in code if not _is_module(it)] or code, False
        elif _spells_any(same[0], names - {symbol.name}):
            # The alias explains the fact, unless the symbol is also reached in another way.
            chosen, is_guess = [it for it in code if symbol.name in names or _is_accessed(it)], True
        elif len(code) > 1:
            chosen, is_guess = _among(code, line, symbol, file.has_unresolved)
        else:
            # A use in a template's attribute or a doc comment looks like a string or a comment.
            chosen, is_guess = code if code or has_alias else same, not code
        if chosen:
            yield Choice(chosen, is_guess or not all(line.order))


def _among(
    code: list[Word], line: Line, symbol: SymbolFact, has_unresolved: bool
) -> tuple[list[Word], bool]:
    """Choose among a line's words. Its uses of one kind are one fact, so they cannot be counted."""
    rules = renaming_of(symbol.language)
    if line.defines and rules.types_come_first:
        code.sort(key=lambda it: not (it.before[-1:] in " *&" and _DECLARED.match(it.after)))
    if len(code) == len(line.order) and not all(line.order):
        return [it for it, is_ours in zip(code, line.order, strict=True) if is_ours], True
    if line.kinds <= DEFINING:
        return code[:1], False
    keys = [it for it in code if is_key(it, symbol.language)]
    if symbol.symbol_kind == "field" and rules.has_keyed_fields:
        fields = [it for it in keys if not _IN_PARENTHESES.search(it.before)]
        if fields:
            return [*fields, *filter(_is_accessed, code)], any(map(_is_accessed, code))
    code = [it for it in code if it not in keys] or code
    accessed = [it for it in code if _is_accessed(it)]
    bare = [it for it in code if not _is_accessed(it)]
    if not accessed or not line.kinds.isdisjoint(DEFINING):
        # `self.x = x` defines a field and uses it.
        is_assigned = code[0] in accessed and symbol.symbol_kind in MEMBERS
        return accessed if is_assigned else code, _receivers(accessed) > 1
    if symbol.symbol_kind not in MEMBERS and bare:
        # In `run.run()` the first is the module. In `run(job.run)`, only types could tell.
        modules = re.split(r"\W", symbol.qualified_name)[:-1]
        through = [it for it in accessed if re.findall(r"\w*(?=\W+$)", it.before)[0] in modules]
        bare = [it for it in bare if not it.after.lstrip(".:").startswith(symbol.name)]
        return [*through, *bare] or accessed, True
    is_guess = bool(bare) and not rules.members_need_receiver
    if _receivers(accessed) == 1:
        return accessed, is_guess
    own = [it for it in accessed if it.before.endswith(_OWN)]
    return own if own and has_unresolved else accessed, True


def listed_as_public(text: str, words: Sequence[Word], export_list: str) -> list[Word]:
    """The words that are entries of a list of exports, such as Python's `__all__`."""
    quoted = [it for it in words if it.context is Context.STRING and it.after[:1] in ("'", '"')]
    spans = [it.span() for it in re.finditer(export_list, text)] if quoted and export_list else []
    return [
        word
        for word in quoted
        if word.before.endswith(word.after[0]) and any(a < word.offset < b for a, b in spans)
    ]


def is_key(word: Word, language: str) -> bool:
    """Whether it names an argument or an entry, as in `f(run=run)` and `{run: run}`."""
    opens = word.before.rstrip()[-1:] in ("", "(", ",", "{")
    return opens and re.match(renaming_of(language).after_key, word.after) is not None


def _is_code(word: Word, line: Line) -> bool:
    if word.context is not Context.STRING:
        return word.context is Context.CODE
    is_type = "type_use" in line.kinds and _QUOTED_TYPE.search(word.before)
    return bool(is_type or _INTERPOLATED.search(word.before))


def _is_accessed(word: Word) -> bool:
    return word.before.endswith(ACCESS) and not word.before.endswith("...")


def _receivers(words: Sequence[Word]) -> int:
    return len({re.split(r"[^\w.:>-]", it.before)[-1] for it in words})


def _is_module(word: Word) -> bool:
    return word.after.startswith((".", "::", "\\")) or word.after.lstrip().startswith("import ")


def _spells_any(word: Word, names: Collection[str]) -> bool:
    return any(it in names for it in re.findall(r"\w+", f"{word.before} {word.after}"))
