"""Where a repository's Python projects say that their sources are."""

from msgspec import Struct

from thrice.extractor.linking.resolver import Repository, join, parent_of
from thrice.extractor.reading.manifests import dig, items, parse_toml, strings, table

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_LAYOUT_KEYS = ("package-dir", "where", "pythonpath", "from", "source", "packages")


class Layout(Struct, frozen=True, kw_only=True):
    # The source roots that the project in each folder declares.
    declared: dict[str, list[str]]
    # The source roots of all projects, declared or conventional.
    roots: list[str]
    # Packages whose folder has another name, as (package, folder), longest name first.
    packages: list[tuple[str, str]]


def read_layout(repository: Repository) -> Layout:
    declared: dict[str, list[str]] = {}
    packages = []
    for path in repository.files:
        if path.endswith(_PROJECT_FILES) and path.rpartition("/")[2] in _PROJECT_FILES:
            folder = parent_of(path)
            if path.endswith(".py") and join(folder, "__init__.py") in repository.files:
                continue
            text = repository.manifests.get(path, b"")
            roots, renamed = _pyproject(text) if path.endswith(".toml") else _setup_cfg(text)
            declared.setdefault(folder, []).extend(join(folder, root) for root in roots)
            packages += [(name, join(folder, place)) for name, place in renamed.items()]
    every_root = [
        root for folder, roots in declared.items() for root in (*roots, join(folder, "src"), folder)
    ]
    packages.sort(key=lambda package: -len(package[0]))
    return Layout(declared=declared, roots=every_root, packages=packages)


def _setup_cfg(content: bytes) -> tuple[list[str], dict[str, str]]:
    if b"package_dir" not in content:
        return [], {}
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(content.decode())
    except configparser.Error:
        return [], {}
    places = parser.get("options", "package_dir", fallback="").splitlines()
    return [it[1:].strip() for it in places if it.startswith("=")], {}


def _pyproject(content: bytes) -> tuple[list[str], dict[str, str]]:
    if not any(key.encode() in content for key in _LAYOUT_KEYS):
        return [], {}
    tool = parse_toml(content).get("tool")
    places = table(tool, "setuptools", "package-dir")
    renamed = {name: place for name, place in places.items() if isinstance(place, str)}
    roots = strings(renamed.pop("", None))
    roots += strings(tool, "setuptools", "packages", "find", "where")
    roots += strings(tool, "pytest", "ini_options", "pythonpath")
    roots += strings(tool, "pytest", "pythonpath")
    roots += strings(tool, "maturin", "python-source")
    wheel = dig(tool, "hatch", "build", "targets", "wheel", "packages")
    roots += [parent_of(package) for package in strings(wheel)]
    for package in items(tool, "poetry", "packages"):
        roots += strings(package, "from")
    return roots, renamed
