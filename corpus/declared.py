"""What a Python project's files say about it. None of its code is run to find out."""

import posixpath
import re
import tomllib
from collections.abc import Iterator, Sequence
from configparser import ConfigParser
from configparser import Error as ConfigError
from importlib.metadata import PathDistribution
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from thrice.corpus.tree import list_tree
from thrice.results.errors import ThriceError, suggestion

_EXTRA = re.compile(r'extra == "([^"]+)"')
_BESIDE_THE_CODE = re.compile(r"(tests?|testing|docs?|examples?|benchmarks?|scripts|tools)\b")


class PythonProject:
    def __init__(self, tar: Path) -> None:
        self._tar = tar
        self._files = {file.path: file for file in list_tree(tar)}

    def has(self, path: str) -> bool:
        return path == "." or any(f"{it}/".startswith(f"{path}/") for it in self._files)

    def code(self, name: str) -> list[str]:
        """Its packages, or else its one module. Empty if the layout is not a usual one."""
        own = canonicalize_name(name).replace("-", "_")
        for top in ("src", "", "lib"):
            inits = (it for it in self._files if posixpath.basename(it) == "__init__.py")
            packages = [it for it in map(posixpath.dirname, inits) if posixpath.dirname(it) == top]
            named = [it for it in packages if posixpath.basename(it).lower().lstrip("_") == own]
            module = posixpath.join(top, f"{own}.py")
            others = [
                it for it in packages if it and not _BESIDE_THE_CODE.match(posixpath.basename(it))
            ]
            if found := named or ([module] if module in self._files else others):
                return sorted(found)
        return []

    @property
    def hides_its_requirements(self) -> bool:
        """Whether it is a Python project that only its build backend could tell about."""
        is_project = "setup.py" in self._files or "pyproject.toml" in self._files
        return is_project and self._declared() is None

    def requirements(self, extras: Sequence[str]) -> list[str]:
        name, texts = self._declared() or ("", [])
        try:
            declared = [Requirement(text) for text in texts]
        except InvalidRequirement as error:
            raise ThriceError(f"it declares a requirement that cannot be read: {error}") from error
        known = {extra for it in declared for extra in _extras_in(it)}
        for extra in extras:
            if canonicalize_name(extra) not in known:
                raise ThriceError(f'it has no extra "{extra}". {suggestion(extra, sorted(known))}')
        # An extra can stand for others, by naming the project itself.
        own = [it for it in declared if canonicalize_name(it.name) == canonicalize_name(name)]
        chosen: set[str] = set(map(canonicalize_name, extras))
        for _ in own:
            chosen |= {
                canonicalize_name(extra)
                for it in own
                if chosen & _extras_in(it)
                for extra in it.extras
            }

        def settled(clause: re.Match[str]) -> str:
            return f'python_version {">=" if canonicalize_name(clause[1]) in chosen else "<"} "3"'

        return [
            _EXTRA.sub(settled, str(it))
            for it in declared
            if it not in own and (not _extras_in(it) or chosen & _extras_in(it))
        ]

    def _declared(self) -> tuple[str, list[str]] | None:
        return self._in_metadata() or self._in_pyproject() or self._in_setup_cfg()

    def _in_metadata(self) -> tuple[str, list[str]] | None:
        if "PKG-INFO" not in self._files:
            return None
        lists = [
            it for it in self._files if re.fullmatch(r"(\w+/)?[^/]+\.egg-info/requires.txt", it)
        ]
        with TemporaryDirectory() as folder:
            for path in ("PKG-INFO", *lists[:1]):
                Path(folder, posixpath.basename(path)).write_text(self._text(path), "utf-8")
            distribution = PathDistribution(Path(folder))
            return distribution.name or "", distribution.requires or []

    def _in_pyproject(self) -> tuple[str, list[str]] | None:
        try:
            project = tomllib.loads(self._text("pyproject.toml")).get("project")
        except tomllib.TOMLDecodeError as error:
            raise ThriceError(f"its pyproject.toml is not valid TOML: {error}") from error
        if not project or "dependencies" in project.get("dynamic", ()):
            return None
        optional = project.get("optional-dependencies", {})
        more = [it for extra, texts in optional.items() for it in _for_extra(extra, texts)]
        return project.get("name", ""), [*project.get("dependencies", ()), *more]

    def _in_setup_cfg(self) -> tuple[str, list[str]] | None:
        config = ConfigParser(interpolation=None, inline_comment_prefixes="#")
        try:
            config.read_string(self._text("setup.cfg"))
            needs = config.get("options", "install_requires").strip().splitlines()
        except ConfigError:
            return None
        if config.has_section("options.extras_require"):
            for extra, texts in config.items("options.extras_require"):
                needs += _for_extra(extra, texts.strip().splitlines())
        return config.get("metadata", "name", fallback=""), list(filter(None, needs))

    def _text(self, path: str) -> str:
        if not (file := self._files.get(path)):
            return ""
        with self._tar.open("rb") as stream:
            stream.seek(file.offset)
            return stream.read(file.size).decode("utf-8-sig", errors="replace")


def _extras_in(requirement: Requirement) -> set[str]:
    return set(map(canonicalize_name, _EXTRA.findall(str(requirement.marker or ""))))


def _for_extra(extra: str, texts: Sequence[str]) -> Iterator[str]:
    for text in filter(None, texts):
        wanted, _, marker = text.partition(";")
        yield f'{wanted} ; {f"({marker}) and " if marker else ""}extra == "{extra}"'
