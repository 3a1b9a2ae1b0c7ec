"""Where a repository's Python projects say that their sources are."""

from msgspec import Struct

from thrice.extractor.linking.resolver import Repository, join, parent_of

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
            text = repository.manifests.get(path, b"").decode()
            roots, renamed = _pyproject(text) if path.endswith(".toml") else _setup_cfg(text)
            declared.setdefault(folder, []).extend(join(folder, root) for root in roots)
            packages += [(name, join(folder, place)) for name, place in renamed.items()]
    every_root = [
        root for folder, roots in declared.items() for root in (*roots, join(folder, "src"), folder)
    ]
    packages.sort(key=lambda package: -len(package[0]))
    return Layout(declared=declared, roots=every_root, packages=packages)


def _setup_cfg(text: str) -> tuple[list[str], dict[str, str]]:
    if "package_dir" not in text:
        return [], {}
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return [], {}
    places = parser.get("options", "package_dir", fallback="").splitlines()
    return [it[1:].strip() for it in places if it.startswith("=")], {}


def _pyproject(text: str) -> tuple[list[str], dict[str, str]]:
    if not any(key in text for key in _LAYOUT_KEYS):
        return [], {}
    import tomllib

    try:
        tool = tomllib.loads(text).get("tool")
    except (tomllib.TOMLDecodeError, RecursionError):
        return [], {}
    table = _dig(tool, "setuptools", "package-dir")
    places = table if isinstance(table, dict) else {}
    renamed = {name: place for name, place in places.items() if isinstance(place, str)}
    roots = _strings(renamed.pop("", None))
    roots += _strings(_dig(tool, "setuptools", "packages", "find", "where"))
    roots += _strings(_dig(tool, "pytest", "ini_options", "pythonpath"))
    roots += _strings(_dig(tool, "pytest", "pythonpath"))
    roots += _strings(_dig(tool, "maturin", "python-source"))
    wheel = _dig(tool, "hatch", "build", "targets", "wheel", "packages")
    roots += [parent_of(package) for package in _strings(wheel)]
    poetry = _dig(tool, "poetry", "packages")
    for package in poetry if isinstance(poetry, list) else ():
        roots += _strings(_dig(package, "from"))
    return roots, renamed


def _dig(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]
