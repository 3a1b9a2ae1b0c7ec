"""Members and bases that a file adds to a type, which may be another file's or external.

Two definitions without a site, and so without a fact, stand for the type in such a file. Its
*view* holds the members added here, private ones too, and inherits from the type. Its *link* holds
the bases added here, and inherits from the next file's link. `linking/extended.py` joins them.
"""

from __future__ import annotations

from thrice.extractor.reading.flow.markers import FIRST_LINK, HOLDER, LINK, NEXT_LINK, VIEW
from thrice.extractor.reading.flow.names import Names
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import CLASS, NO_SYMBOL


class Extensions:
    def __init__(self) -> None:
        self._views: dict[str, tuple[Entry, Entry]] = {}

    def view(self, names: Names, path: str) -> Entry:
        """The type itself if this file has defined it, or else its view."""
        entry = names.entries.get(path)
        if entry is None or entry.nature != CLASS:
            entry = _stand_in(names, path if entry is None else f"{path}#2")
            names.entries[entry.path] = entry
            self._views.setdefault(path, (entry, _stand_in(names, LINK + path)))
            return self._views[path][0]
        return entry

    def add_base(self, view: Entry, base: int) -> None:
        (self._views[view.path][1] if view.path in self._views else view).bases.append(base)

    def attach(self, names: Names, view: Entry, member: Entry) -> None:
        """Let other files find a member of the view on the type."""
        if not view.sites:
            holder = names.outline.unbound((HOLDER + view.path).encode())
            names.outline.extensions.append((holder, member.number))

    def finish(self, names: Names, *, adds_bases: bool) -> None:
        outline, extended, conforming = names.outline, [], []
        for path, (view, link) in self._views.items():
            if view.sites:  # The file went on to define the type.
                view.bases += link.bases
                continue
            extended.append(path)
            if link.bases:
                conforming.append(path)
            view.bases.append(outline.unbound((HOLDER + path).encode()))
            link.bases.append(outline.unbound((NEXT_LINK + path).encode()))
            outline.exports[VIEW + path], outline.exports[LINK + path] = view.term, link.term
            for term in names.type_names.get(path.encode(), ()):
                names.terms.swap(term)
        if extended:
            outline.notes.update(extended=tuple(extended), conforming=tuple(conforming))
        unseen = {view.number for view, _ in self._views.values() if not view.sites}
        for entry in names.entries.values():
            if entry.parent in unseen:
                entry.parent = NO_SYMBOL
            if adds_bases and entry.nature == CLASS and entry.path in outline.exports:
                entry.bases.append(outline.unbound((FIRST_LINK + entry.path).encode()))


def _stand_in(names: Names, path: str) -> Entry:
    entry = names.outline.define(path, "", 0, None, CLASS)
    entry.sites.clear()
    del names.outline.exports[path]
    return entry
