"""A Terraform module is a folder, whose files share their addresses."""

from __future__ import annotations

from thrice.extractor.linking.plain import PlainResolver, readings_of
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Unit,
    ancestors,
    join,
    parent_of,
)


class HclResolver(PlainResolver):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        files: dict[str, list[str]] = {}
        self._sources: dict[tuple[str, str], str] = {}
        for path, reading in readings_of(repository, (".tf",)).items():
            files.setdefault(parent_of(path), []).append(path)
            for address, (source,) in reading.notes.items():
                self._sources[parent_of(path), address] = source
        # An override file changes what another defines, so it is searched last.
        self._modules = {
            folder: Unit(folder or ".", tuple(sorted(paths, key=_is_override)), self)
            for folder, paths in files.items()
        }

    def module_name(self, file: str) -> str:
        return parent_of(file) or "root"

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if specifier.partition("/")[0] not in (".", ".."):
            return EXTERNAL
        return self._modules.get(join(parent_of(file), specifier))

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        holder, _, address = name.rpartition("\0")
        folder = parent_of(file)
        if holder == "=":
            # A setting of a file of values, which may be kept in a folder below its module.
            if not file.endswith(".tfvars"):
                return EXTERNAL, ""
            unit = next(filter(None, map(self._modules.get, ancestors(folder))), None)
            return (unit, address) if unit else None
        if holder:
            source = self._sources.get((folder, holder))
            called = None if source is None else self.resolve(file, source)
            return (called, address) if called else None
        return (self._modules[folder] if file.endswith(".tf") else self.unit(file)), address


def _is_override(path: str) -> bool:
    return f"/{path}".endswith(("/override.tf", "_override.tf"))


RESOLVER = HclResolver
