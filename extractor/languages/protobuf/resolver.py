"""Find imports below any likely include root, and types by protobuf's scoping."""

from __future__ import annotations

from thrice.extractor.linking.plain import Nearest, PlainResolver, readings_of
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Unit,
    ancestors,
    join,
    parent_of,
)

# What a file can name: each full name, with its file and its name there. A package has neither.
_Visible = dict[str, tuple[str, str] | None]


class ProtobufResolver(PlainResolver):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._readings = readings_of(repository, (".proto",))
        self._by_name: dict[str, list[str]] = {}
        for path in self._readings:
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)
        self._folders = {f"/{parent_of(path)}" for path in self._readings}
        self._last: tuple[str, _Visible, bool] = ("", {}, False)

    def module_name(self, file: str) -> str:
        return self._package(file) or super().module_name(file)

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        # The root is most often above the importer, and a file does not import itself.
        for root in ancestors(parent_of(file)):
            if (path := join(root, specifier)) in self._readings and path != file:
                return self.unit(path)
        named = self._by_name.get(specifier.rpartition("/")[2], ())
        found = Nearest(it for it in named if it.endswith(f"/{specifier}") and it != file).to(file)
        if found:
            return self.unit(found[0]) if len(found) == 1 else None
        folder = parent_of(specifier)
        is_ours = not folder or any(it.endswith(f"/{folder}") for it in self._folders)
        return None if is_ours and not folder.startswith("google/") else EXTERNAL

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        if self._last[0] != file:
            self._last = (file, *self._visible(file))
        _, visible, has_external = self._last
        scope, _, written = name.partition("\0")
        full = written.removeprefix(".")
        if full == written:
            # The innermost scope that has the first part decides, even if it lacks the rest.
            first, dot, _ = written.partition(".")
            prefix = f"{self._package(file)}.{scope}".strip(".")
            while prefix:
                key = f"{prefix}.{first}"
                if visible.get(key) or (dot and key in visible):
                    full = f"{prefix}.{written}"
                    break
                prefix = prefix.rpartition(".")[0]
        if found := visible.get(full):
            return self.unit(found[0]), found[1]
        is_foreign = "." in written and not visible.get(full.rpartition(".")[0])
        return (EXTERNAL, "") if has_external and is_foreign else None

    def _package(self, file: str) -> str:
        return self._readings[file].notes.get("package", ("",))[0]

    def _visible(self, file: str) -> tuple[_Visible, bool]:
        """The names of a file, its imports and their public ones, and whether any is outside."""
        visible: _Visible = {}
        files, has_external = [file], False
        for path in files:
            reading, package = self._readings[path], self._package(path)
            for name in reading.exports:
                visible.setdefault(f"{package}.{name}".lstrip("."), (path, name))
            while package:
                visible.setdefault(package, None)
                package = package.rpartition(".")[0]
            for wanted in reading.imports:
                if path == file or wanted.specifier in reading.notes.get("public", ()):
                    unit = self.resolve(path, wanted.specifier)
                    has_external |= unit is EXTERNAL
                    if isinstance(unit, Unit) and unit.path not in files:
                        files.append(unit.path)
        return visible, has_external


RESOLVER = ProtobufResolver
