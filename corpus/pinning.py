"""Adding entries to a corpus file, and moving their pins."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from packaging.utils import canonicalize_name
from pydantic import ValidationError

from thrice.corpus.declared import PythonProject
from thrice.corpus.downloads import newest_sdist, sha256_of_archive
from thrice.corpus.editing import CorpusEditor, Entry
from thrice.corpus.files import Repo, anchored_repo, name_of
from thrice.corpus.requirements import checked_wish, own_extras, parsed, version_in
from thrice.corpus.resolving import Resolver
from thrice.corpus.single import remote_commit
from thrice.corpus.sources import open_source, pinned
from thrice.results.errors import ThriceError, suggestion
from thrice.results.records.base import Record
from thrice.results.support.locations import Mirrors, anchored, local_path, mirrored
from thrice.results.support.redaction import redacted
from thrice.results.support.userfiles import cause_of

_PYTHON_KEYS = ("requires", "dependencies")


class Pinned(Record):
    name: str
    changed: bool = False
    source: str | None = None
    paths: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()
    note: str | None = None
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """What the user says of a new entry, beyond where it comes from."""

    name: str | None = None
    ref: str | None = None
    paths: Sequence[str] = ()
    requires: Sequence[str] = ()
    declared: bool = True


@dataclass(frozen=True, kw_only=True)
class Pinner:
    """An entry that cannot be pinned stays as it was, and the others are written."""

    editor: CorpusEditor
    resolver: Resolver
    mirrors: Mirrors

    def add(self, locations: Sequence[str], wishes: Wishes) -> Iterator[Pinned]:
        for location in locations:
            yield self._attempt(location, partial(self._add, location, wishes))

    def update(self, names: Sequence[str], *, sources: bool) -> Iterator[Pinned]:
        """Without `sources`, only what lacks a pin gets one."""
        known = [str(it.get("name", "")).strip() for it in self.editor.entries]
        if not known:
            raise ThriceError(f"{self.editor.path} lists no repository. Use `thrice corpus add`.")
        for name in names:
            if name not in known:
                hint = suggestion(name, known)
                raise ThriceError(f'{self.editor.path} has no repository "{name}". {hint}')
        for number, name in enumerate(known):
            if not names or name in names:
                yield self._attempt(name, partial(self._update, number, sources))

    def _attempt(self, name: str, work: Callable[[], Pinned]) -> Pinned:
        try:
            done = work()
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{step}: " for step in first["loc"][:1])
            return Pinned(name=redacted(name), error=place + cause_of(first))
        except (ThriceError, ValueError) as error:
            return Pinned(name=redacted(name), error=redacted(str(error)))
        self.editor.save()
        return done

    def _add(self, location: str, wishes: Wishes) -> Pinned:
        entry, own = self._origin(location, wishes.ref)
        entry["name"] = wishes.name or entry["name"]
        taken = {str(it.get("name")).casefold() for it in self.editor.entries}
        if entry["name"].casefold() in taken:
            raise ThriceError(
                f'the corpus has "{entry["name"]}" already. Give this one another --name, or move '
                "its pins with `thrice corpus update`."
            )
        entry |= self._source_pins(entry, wishes.ref)
        note = None
        with self._opened(entry) as (project, files):
            entry |= {} if "path" in entry else {"files": files}
            if paths := list(wishes.paths) or project.code(entry["name"]):
                entry["paths"] = paths
            requires = list(wishes.requires)
            if wishes.declared and project.hides_its_requirements:
                note = "Only its code knows its dependencies. List them in requires, and update."
            elif wishes.declared and project.requirements(own_extras(own) or ()):
                requires.insert(0, own)
            if requires:
                entry["requires"] = requires
            entry = self._completed(entry, project, keeps_pins=False)
        self.editor.append(entry)
        return _summary(entry, changed=True, note=note)

    def _update(self, number: int, sources: bool) -> Pinned:
        before = self.editor.entries[number]
        entry = dict(before)
        if sources or not (entry.get("commit") or entry.get("sha256")):
            entry |= self._source_pins(_loosened(entry) if sources else entry, None)
        if isinstance(link := entry.get("browse"), str):
            entry["browse"] = _moved(link, before, entry)
        with self._opened(entry) as (project, files):
            entry |= {"files": files} if "files" in entry and entry != before else {}
            loose = [it for it in _texts(entry, "dependencies") if not version_in(parsed(it))]
            if "requires" in entry or loose:
                # Once it is a pin, nothing else would remember that it was asked for.
                asked = loose if "requires" in entry else _texts(entry, "dependencies")
                entry["requires"] = list(dict.fromkeys([*_texts(entry, "requires"), *asked]))
            entry = self._completed(entry, project, keeps_pins=not sources)
        self.editor.change(number, entry)
        gone = ", ".join(sorted(_packages(before) - _packages(entry)))
        note = f"Nothing requires {gone} any more. To keep a package, list it in requires."
        changed = self.editor.entries[number] != before
        return _summary(entry, changed=changed, note=note if gone else None)

    def _origin(self, location: str, ref: str | None) -> tuple[Entry, str]:
        """The start of an entry, and the requirement that stands for its own."""
        if not (path := local_path(location)):
            if location.startswith("http") and redacted(location) != location:
                raise ThriceError("its URL holds a login. Leave that to a git credential helper.")
            return {"name": name_of(location), "git": location}, "."
        if "/" in location or location.startswith((".", "~")):
            if not (folder := Path(os.path.abspath(path.expanduser()))).is_dir():
                raise ThriceError(f"{folder} is not a folder.")
            is_bare = (folder / "objects").is_dir() and (folder / "HEAD").is_file()
            relative = os.path.relpath(folder, self.editor.path.absolute().parent)
            return {
                "name": name_of(str(folder)),
                "git" if ref or is_bare else "path": relative,
            }, "."
        if ref:
            raise ThriceError("--ref is for git. Choose a release like this: attrs==25.3.0.")
        wanted = parsed(location)
        own = f".[{','.join(sorted(wanted.extras))}]" if wanted.extras else "."
        name = canonicalize_name(wanted.name)
        return {"name": name, "pypi": f"{name}{wanted.specifier}"}, own

    def _source_pins(self, entry: Entry, ref: str | None) -> Entry:
        if isinstance(wanted := entry.get("pypi"), str):
            release, sha256 = newest_sdist(parsed(wanted), self.resolver.as_of)
            return {"pypi": release, "sha256": sha256}
        if isinstance(url := entry.get("git"), str):
            source = mirrored(anchored(url, self.editor.path.parent), self.mirrors)
            return {"commit": remote_commit(source, ref or "HEAD")}
        if isinstance(url := entry.get("archive"), str) and not entry.get("sha256"):
            source = mirrored(anchored(url, self.editor.path.parent), self.mirrors)
            return {"sha256": sha256_of_archive(source)}
        if entry.get("path") and entry.get("sha256"):
            folder = anchored(str(entry["path"]), self.editor.path.parent)
            return {"sha256": pinned(Repo(name="folder", path=folder)).sha256 or entry["sha256"]}
        return {}

    @contextmanager
    def _opened(self, entry: Entry) -> Iterator[tuple[PythonProject, int]]:
        repo = Repo.model_validate({k: v for k, v in entry.items() if k not in _PYTHON_KEYS})
        repo = pinned(anchored_repo(repo, self.editor.path.parent))
        with open_source(repo, self.mirrors) as source:
            yield PythonProject(source.tar), max(source.summary.files, 1)

    def _completed(self, entry: Entry, project: PythonProject, *, keeps_pins: bool) -> Entry:
        if entry.keys() & _PYTHON_KEYS:
            pins, wanted = _texts(entry, "dependencies"), []
            # Pins that were written without `requires` stay, and are joined by what they need.
            for wish in map(checked_wish, _texts(entry, "requires") or pins):
                extras = own_extras(wish)
                if extras is not None and project.hides_its_requirements:
                    raise ThriceError(
                        f'only its code can say what "{wish}" requires. List the packages.'
                    )
                wanted += [wish] if extras is None else project.requirements(extras)
            kept = [it for it in pins if keeps_pins and version_in(parsed(it))]
            found = self.resolver.pins(wanted, kept)
            entry = entry | {"dependencies": pins if set(found) == set(pins) else found}
        repo = Repo.model_validate(entry)
        for path in () if repo.setup else repo.paths or ():
            if not project.has(path):
                raise ThriceError(f'it has no "{path}". Correct its paths.')
        return entry


def _texts(entry: Entry, key: str) -> list[str]:
    value = entry.get(key, [])
    if not isinstance(value, list) or not all(isinstance(it, str) for it in value):
        raise ThriceError(f"{key} should be a list of strings, in [ ].")
    return [it.strip() for it in value]


def _packages(entry: Entry) -> set[str]:
    return {canonicalize_name(parsed(text).name) for text in _texts(entry, "dependencies")}


def _loosened(entry: Entry) -> Entry:
    """Any release will do, unless the entry has no pin yet and so says which it wants."""
    if isinstance(entry.get("pypi"), str) and entry.get("sha256"):
        return entry | {"pypi": parsed(entry["pypi"]).name}
    return entry


def _moved(link: str, before: Entry, after: Entry) -> str:
    """A link that names the old release or commit names the new one."""
    old, new = (
        it.get("commit") or str(it.get("pypi", "")).partition("==")[2] for it in (before, after)
    )
    return re.sub(rf"(?<![\d.]){re.escape(str(old))}(?!\.?\d)", new, link) if old and new else link


def _summary(entry: Entry, *, changed: bool, note: str | None = None) -> Pinned:
    repo = Repo.model_validate(entry)
    return Pinned(
        name=repo.name,
        changed=changed,
        source=redacted(repo.pypi or repo.commit or repo.path or repo.archive or repo.apt or ""),
        paths=repo.paths or (),
        dependencies=repo.dependencies or (),
        note=note,
    )
