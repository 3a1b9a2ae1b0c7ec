"""What Nuxt imports unasked: components, composables and utilities."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from thrice.extractor.languages.javascript.names import COMPONENT, camel_case, pascal_case
from thrice.extractor.languages.javascript.projects import Nuxt, literals
from thrice.extractor.languages.javascript.registry import Export
from thrice.extractor.linking.resolver import External, Unit, join, parent_of
from thrice.extractor.reading.records import STAR, Reading

_SCRIPTS = (".ts", ".js", ".mts", ".mjs", ".tsx", ".jsx")
_LISTED = r"\bimports\s*:\s*\{[^{}]*?\bdirs\s*:\s*\[([^\[\]]*)"
_WORD = r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+"

Resolve = Callable[[str, str], Unit | External | None]


class AutoImports:
    def __init__(self, app: Nuxt, files: Mapping[str, Reading | None], resolve: Resolve) -> None:
        self._files, self._resolve = files, resolve
        self._server = join(app.root, "server") + "/"
        shared = [join(app.root, it) for it in ("shared/utils", "shared/types")]
        listed = [it for found in re.findall(_LISTED, app.config) for it in literals(found)]
        own = [join(app.sources, it.removeprefix("~/")) for it in ("composables", "utils", *listed)]
        self._for_server = dict(self._exports([*shared, self._server + "utils/**"]))
        self._for_app = dict(self._exports([*shared, *own]))
        folder = join(app.sources, "components") + "/"
        is_prefixed = not re.search(r"\bpathPrefix\s*:\s*false", app.config)
        for path, reading in files.items():
            if path.startswith(folder) and reading is not None and "default" in reading.exports:
                name = component_name(path[len(folder) :], is_prefixed=is_prefixed)
                for spelling in (name, f"Lazy{name}"):
                    self._for_app[COMPONENT + spelling] = (path, "default")

    def find(self, file: str, name: str) -> Export | None:
        return (self._for_server if file.startswith(self._server) else self._for_app).get(name)

    def _exports(self, places: list[str]) -> Iterator[tuple[str, Export]]:
        """A place is a file, a folder without those in it, or a folder and a glob."""
        trees = tuple(it.partition("**")[0] for it in places if "**" in it)
        flat = {it.partition("/*")[0] for it in places}
        for path, reading in self._files.items():
            if reading is None or not path.endswith(_SCRIPTS):
                continue
            if path in flat or parent_of(path) in flat or path.startswith(trees):
                yield from ((name, (path, name)) for name in self._names(path))
                if "default" in reading.exports:
                    stem = path.rpartition(".")[0].removesuffix("/index").rpartition("/")[2]
                    yield camel_case(stem), (path, "default")

    def _names(self, path: str) -> Iterator[str]:
        pending = [path]
        for file in pending:
            reading = self._files[file] or Reading()
            yield from reading.exports
            for wanted in reading.imports:
                unit = self._resolve(file, wanted.specifier) if wanted.name == STAR else None
                if isinstance(unit, Unit) and unit.path not in pending:
                    pending.append(unit.path)


def component_name(path: str, *, is_prefixed: bool) -> str:
    """Its folders and then its file, less the folders that the file's name begins by repeating."""
    *folders, file = path.split("/")
    stem = file.partition(".")[0]
    if stem.lower() == "index" and folders:
        stem = "" if is_prefixed else folders[-1]
    words = re.findall(_WORD, stem)
    spelled = [word.lower() for word in words]
    parts = [re.findall(_WORD, it) for it in folders if is_prefixed and not it.startswith("(")]
    prefix = [word for part in parts for word in part]
    for start in range(len(prefix)):
        if [word.lower() for word in prefix[start:]] == spelled[: len(prefix) - start]:
            prefix = prefix[:start]
            break
    return pascal_case("-".join(prefix + words))
