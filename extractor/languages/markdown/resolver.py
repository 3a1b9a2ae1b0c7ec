"""Where a link leads, among the walked files."""

from __future__ import annotations

from functools import cached_property

from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.plain import PlainResolver, folders_of, unescape
from thrice.extractor.linking.resolver import EXTERNAL, External, Unit, ancestors, join, parent_of

_INDEXES = ("README.md", "readme.md", "index.md", "index.mdx")
# Where site generators keep the files that they serve from the root.
_SERVED = ("", "static", "public")


class MarkdownResolver(PlainResolver):
    @cached_property
    def _folders(self) -> set[str]:
        return folders_of(self.repository.files)

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if specifier.startswith(("https:", "//")):
            return EXTERNAL
        written = specifier.partition("#")[0].partition("?")[0]
        if ":" in written.partition("/")[0]:
            return EXTERNAL
        path, folder = unescape(written), parent_of(file)
        if not path:
            return self.unit(file)
        if not path.startswith("/"):
            return self._at(join(folder, path))
        # The root is the repository's, or else that of a site around the page.
        roots = ancestors(folder)[::-1] if path.strip("/") else [""]
        places = (join(join(root, served), path) for root in roots for served in _SERVED)
        return next(filter(None, map(self._at, places)), None)

    def confines(self, edit: Edit) -> bool:
        return True

    def _at(self, path: str) -> Unit | None:
        files = self.repository.files
        if path in files:
            return self.unit(path)
        if path in self._folders:
            pages = [page for name in _INDEXES if (page := join(path, name)) in files]
            return Unit(path or ".", tuple(pages[:1]), self)
        stem = path.removesuffix(".html")
        return next((self.unit(it) for it in (f"{stem}.md", f"{stem}.mdx") if it in files), None)


RESOLVER = MarkdownResolver
