"""Which of the words on a line are the symbol, given that the facts put it on that line."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from thrice.extractor.queries.lexing import Context, Word

_ACCESS = (".", "->", "::")
_RENAMED = re.compile(r"(?:\s+as\s+|\s*=>\s*|\s*:\s*)(\w+)")
_PUBLIC = re.compile(r"__all__\b[^\n\[(]*+(?:\((?=\[))?[\[(](?:#[^\n]*+|[^\])#]++)*+")


def choose(
    words: Sequence[Word], kinds: Collection[str], aliases: Collection[str], *, is_member: bool
) -> tuple[list[Word], bool]:
    """The words to edit, and whether it takes a reader to say that all of them are the symbol."""
    code = [it for it in words if it.context is Context.CODE or _is_interpolated(it)]
    if "type_use" in kinds:
        code += [it for it in words if it not in code and _is_quoted_type(it)]
    if "import_use" in kinds:
        # In `from run import run`, the first is a module.
        return [it for it in code if not _is_module(it)] or code, False
    if aliases and _spells_alias(words[0], aliases):
        # The alias explains the fact, unless the symbol is also reached through its module.
        return [it for it in code if _is_accessed(it)], True
    # A template's attribute or a doc comment's type is code to the graph alone.
    chosen = code or list(words)
    if len(chosen) > 1:
        chosen = [it for it in chosen if not is_keyword(it)] or chosen
    accessed = [it for it in chosen if _is_accessed(it)]
    bare = [it for it in chosen if not _is_accessed(it)]
    if not {"definition", "override", "overridden"}.isdisjoint(kinds):
        if len(kinds) == 1:
            # `self.x = x` defines a field, and so does `x = x` in the body of a class.
            return chosen[:1], False
        return chosen, len(chosen) > len(kinds)
    if accessed and bare:
        if is_member:
            return accessed, _receivers(accessed) > 1
        # In `run.run()` the first is the module. In `run(job.run)`, only types could tell.
        dotted = [it for it in bare if it.after.startswith(_ACCESS)]
        return accessed if dotted == bare else bare, True
    return chosen, _receivers(accessed) > 1


def alias_of(word: Word, name: str) -> str | None:
    """The other name that an import gives to this one."""
    found = _RENAMED.match(word.after)
    return found[1] if found and found[1] != name else None


def listed_as_public(text: str, words: Sequence[Word]) -> list[Word]:
    """The words that are entries of Python's `__all__`."""
    quoted = [it for it in words if it.context is Context.STRING and it.after[:1] in ("'", '"')]
    spans = [it.span() for it in _PUBLIC.finditer(text)] if quoted else []
    return [
        word
        for word in quoted
        if word.before.endswith(word.after[0]) and any(a < word.offset < b for a, b in spans)
    ]


def is_keyword(word: Word) -> bool:
    """Whether it names an argument or a key, as in `f(run=run)` and `{run: run}`."""
    opens = word.before.rstrip()[-1:] in ("", "(", ",", "{")
    return opens and re.match(r"=(?![=>])|:(?![:=])", word.after) is not None


def _is_accessed(word: Word) -> bool:
    return word.before.endswith(_ACCESS) and not word.before.endswith("...")


def _receivers(words: Sequence[Word]) -> int:
    return len({re.split(r"[^\w.:>-]", it.before)[-1] for it in words}) if words[1:] else 1


def _is_interpolated(word: Word) -> bool:
    """Whether it is between the braces of a string that evaluates them."""
    if word.context is not Context.STRING:
        return False
    opened = re.search(r"""(?:\b[fF][rR]?["'].*\{|[$#]\{|\$@?".*\{|\\\()[^{}]*$""", word.before)
    return opened is not None and not word.before.endswith(("'", '"'))


def _is_quoted_type(word: Word) -> bool:
    before = r"""(?::|->|\[|\||\bcast\(|\[[^\]]*,)\s*["'][\w.\[\], |]*$"""
    return word.context is Context.STRING and re.search(before, word.before) is not None


def _is_module(word: Word) -> bool:
    return word.after.startswith((".", "::", "\\")) or word.after.lstrip().startswith("import ")


def _spells_alias(word: Word, aliases: Collection[str]) -> bool:
    return any(it in aliases for it in re.findall(r"\w+", f"{word.before} {word.after}"))
