"""Which abridged files may have a name. No fact shows what their left-out bodies use."""

from __future__ import annotations

import marshal
from array import array
from collections.abc import Iterable

from thrice.extractor.indexing.index import Index
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.queries.postings import Postings, key_of


def abridged_files_with(index: Index, symbol: SymbolFact) -> list[str]:
    """Among those whose language can see the symbol's."""
    files: dict[int, tuple[str, int, set[str]]] = marshal.loads(
        index.store.get("parts", "abridged", index.state.abridged)
    )
    if not any(symbol.language in languages for _, _, languages in files.values()):
        return []
    from thrice.extractor.queries.words import content_of, keys_in, words_in

    def keys_of(number: int) -> Iterable[int]:
        return keys_in(content_of(index.root, files[number][0], is_source=True))

    marks = array("q", [files[it][1] if it in files else 0 for it in range(max(files) + 1)])
    postings, words = (
        Postings(index.store, "abridged", marks, keys_of),
        words_in(symbol.name.encode()),
    )
    found = [files[it] for it in (postings.files_with(key_of(words[0])) if words else files)]
    return sorted(path for path, _, languages in found if symbol.language in languages)
