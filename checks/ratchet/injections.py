"""The files that the ratchet adds to a repository: which language, and where they go."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import Field

from thrice.corpus.tree import TreeFile
from thrice.results.errors import ThriceError, suggestion
from thrice.results.support.userfiles import TomlTable, Trimmed, read_file

SHIPPED = Path(__file__).with_name("injections.toml")

# Every injected module has this in its name, in whatever case and with whatever separator.
_MARK = re.compile(rb"thrice[-_]?ratchet", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{(\w+)\}")

Read = Callable[[TreeFile], Iterable[bytes]]


class Language(TomlTable):
    name: Trimmed
    """The name that `--language` takes."""
    suffixes: tuple[Trimmed, ...]
    """The endings of the files that count for this language."""
    not_applicable: Trimmed | None = None
    """In place of any files: why the check means nothing for this language."""
    between: str = "packages"
    """What the cycle is between, for the report."""
    manifest: re.Pattern[str] | None = None
    """In place of `roots`: a regular expression for a file's name. `{root}` is the folder of the
    one that is nearest to most sources."""
    values: dict[str, re.Pattern[str]] = Field(default_factory=dict)
    """More placeholders, each with a regular expression to search that manifest for."""
    roots: tuple[re.Pattern[str], ...] = ()
    """Regular expressions for the start of a source's path. The first that matches any source sets
    `{root}` to the commonest value of its group."""
    leaf: dict[str, str] = Field(default_factory=dict)
    """The paths and contents of a module that imports nothing. Each module's name must hold
    "thrice" and "ratchet", joined by nothing, `-` or `_`."""
    cycle: dict[str, str] = Field(default_factory=dict)
    """The paths and contents of two modules that import each other."""


class Injections(TomlTable):
    foreign: re.Pattern[str]
    """A regular expression for paths that are not the repository's own code."""
    aside: re.Pattern[str]
    """A regular expression for paths, such as tests, that are no place for a new module."""
    language: tuple[Language, ...]
    """One table for each language."""


@dataclass(frozen=True, kw_only=True)
class Injection:
    language: Language
    leaf: dict[str, bytes]
    cycle: dict[str, bytes]


class NoInjectionError(Exception):
    def __init__(self, reason: str, *, applies: bool = True) -> None:
        super().__init__(reason)
        self.applies = applies


@cache
def _shipped() -> Injections:
    return read_file(SHIPPED, Injections)


def languages() -> dict[str, Language]:
    return {language.name: language for language in _shipped().language}


def language_named(name: str) -> Language:
    if language := languages().get(name.lower()):
        return language
    raise ThriceError(f'The ratchet has no files for "{name}". {suggestion(name, languages())}')


def is_own_code(path: str) -> bool:
    """Neither a test, an example nor someone else's."""
    return not (_shipped().foreign.search(path) or _shipped().aside.search(path))


def names_an_injected_module(text: bytes) -> bool:
    return _MARK.search(text) is not None


def injection_for(files: Sequence[TreeFile], read: Read, wanted: str | None = None) -> Injection:
    """The files of the wanted language, or else of the one that has the most sources."""
    own = {it.path: it for it in files if not it.link and not _shipped().foreign.search(it.path)}
    candidates = [language_named(wanted)] if wanted else list(languages().values())
    sources = {it.name: [path for path in own if path.endswith(it.suffixes)] for it in candidates}
    central = {
        name: [path for path in paths if not _shipped().aside.search(path)]
        for name, paths in sources.items()
    }
    language = max(candidates, key=lambda it: (len(central[it.name]), len(sources[it.name])))
    if not sources[language.name]:
        what = wanted or "a language that the ratchet has files for"
        raise NoInjectionError(f"it has no source in {what}")
    if language.not_applicable:
        raise NoInjectionError(f"{language.name}: {language.not_applicable}", applies=False)
    # Among tests, a gate may rightly ignore a cycle. With nowhere else, the files go to the root.
    values = _placeholders(language, central[language.name] or ["."], own, read)
    leaf, cycle = _filled(language.leaf, values), _filled(language.cycle, values)
    _require_room([*leaf, *cycle], files)
    return Injection(language=language, leaf=leaf, cycle=cycle)


def _placeholders(
    language: Language, sources: Sequence[str], files: Mapping[str, TreeFile], read: Read
) -> dict[str, str]:
    if not language.manifest:
        found = (Counter(m[1] for p in sources if (m := it.match(p))) for it in language.roots)
        return {"root": next((_commonest(roots) for roots in found if roots), "")}
    manifests = {
        path[: path.rfind("/") + 1]: file
        for path, file in files.items()
        if language.manifest.fullmatch(posixpath.basename(path))
    }
    roots = Counter(it for path in sources if (it := _nearest(path, manifests)) is not None)
    values = {"root": _commonest(roots) if roots else ""}
    content = b"".join(read(manifests[values["root"]])) if roots else b""
    for name, pattern in language.values.items():
        match = pattern.search(content.decode("utf-8-sig", errors="replace"))
        if not match:
            raise NoInjectionError(f"{language.name}: no manifest gives the {name} to import from")
        values[name] = match[1]
    return values


def _commonest(counts: Counter[str]) -> str:
    return min(counts, key=lambda it: (-counts[it], it))


def _nearest(path: str, folders: Mapping[str, object]) -> str | None:
    """The nearest of these folders above a file. Each ends in a slash, but for the root."""
    while path:
        path = path[: path.rfind("/", 0, -1) + 1]
        if path in folders:
            return path
    return None


def _filled(files: Mapping[str, str], values: Mapping[str, str]) -> dict[str, bytes]:
    def fill(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)

    return {fill(path): fill(content).encode() for path, content in files.items()}


def _require_room(paths: Sequence[str], files: Sequence[TreeFile]) -> None:
    """Nothing is edited, and nothing is written through a link."""
    above = tuple(f"{path}/" for path in paths)
    for file in files:
        if file.path.startswith(above) or any(it.startswith(f"{file.path}/") for it in above):
            raise NoInjectionError(f"its {file.path} is in the way of the injected files")
