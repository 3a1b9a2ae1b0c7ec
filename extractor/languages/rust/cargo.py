"""What Cargo's manifests say: each package's crate roots, and where its dependencies are."""

import re

from msgspec import Struct

from thrice.extractor.linking.resolver import Repository, ancestors, join, parent_of
from thrice.extractor.reading.manifests import Table, dig, parse_toml, table

_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")
_TARGETS = ("bin", "test", "example", "bench")
_DISCOVERED = re.compile(
    r"src/main\.rs|build\.rs|(?:src/bin|tests|examples|benches)/[^/]+(?:\.rs|/main\.rs)"
)


class Dependency(Struct, frozen=True):
    # The folder of its package, if the repository holds it.
    folder: str | None
    is_renamed: bool


class Package(Struct, frozen=True, kw_only=True):
    folder: str
    library_name: str
    library: str
    # The roots that the manifest lists, beside those that Cargo discovers.
    listed: tuple[str, ...]
    dependencies: dict[str, Dependency]

    def has_root(self, file: str) -> bool:
        inside = file[len(self.folder) :].lstrip("/")
        return file in self.listed or _DISCOVERED.fullmatch(inside) is not None


def read_packages(repository: Repository) -> dict[str, Package]:
    manifests = {
        parent_of(path): parse_toml(content)
        for path, content in repository.manifests.items()
        if path.rpartition("/")[2] == "Cargo.toml"
    }
    return {
        folder: _package(folder, manifests)
        for folder, manifest in manifests.items()
        if "package" in manifest
    }


def _text(value: object, *keys: str) -> str:
    return found if isinstance(found := dig(value, *keys), str) else ""


def _package(folder: str, manifests: dict[str, Table]) -> Package:
    manifest = manifests[folder]
    library, package = table(manifest, "lib"), table(manifest, "package")
    listed = [_text(package, "build")]
    for kind in _TARGETS:
        targets = manifest.get(kind)
        if isinstance(targets, list):
            listed += [_text(target, "path") for target in targets]
    return Package(
        folder=folder,
        library_name=(_text(library, "name") or _text(package, "name")).replace("-", "_"),
        library=join(folder, _text(library, "path") or "src/lib.rs"),
        listed=tuple(join(folder, path) for path in listed if path),
        dependencies=_dependencies(folder, manifests),
    )


def _dependencies(folder: str, manifests: dict[str, Table]) -> dict[str, Dependency]:
    manifest = manifests[folder]
    top = next((it for it in ancestors(folder) if "workspace" in manifests.get(it, ())), folder)
    if named := _text(manifest, "package", "workspace"):
        top = join(folder, named)
    workspace = manifests.get(top, {})
    found = {}
    for section in (manifest, *table(manifest, "target").values()):
        for kind in _DEPENDENCIES:
            for name, written in table(section, kind).items():
                entry, base = table(written), folder
                if entry.get("workspace") is True:
                    entry, base = table(workspace, "workspace", "dependencies", name), top
                real_name = _text(entry, "package")
                if "path" not in entry:
                    entry, base = table(workspace, "patch", "crates-io", real_name or name), top
                place = join(base, _text(entry, "path")) if "path" in entry else None
                found[name.replace("-", "_")] = Dependency(place, bool(real_name))
    return found
