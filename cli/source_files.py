"""Gives a report the files that a stored job ran on, from the cache or from their origin."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import IO

from pydantic import ValidationError

from thrice.corpus.files import Repo, load_corpus
from thrice.corpus.sources import open_source, pinned
from thrice.corpus.tree import SourceError, TreeFile, list_tree
from thrice.results.errors import ThriceError
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan
from thrice.results.report.site.excerpts import NoFileError, OpenSource, ReadFile
from thrice.results.support.locations import Mirrors
from thrice.results.support.redaction import HIDDEN, without_login
from thrice.results.support.text import MIB, format_size

LARGEST_FILE = 8 * MIB
_MOST_LINKS = 8


def source_opener(mirrors: Mirrors) -> OpenSource:
    listed = cache(_listed)

    @contextmanager
    def opened(plan: Plan, record: JobRecord) -> Iterator[ReadFile]:
        origin = plan.origins.get(record.name, {})
        # What a job adds to a pin, such as a mirror's gaps, changes no file that is there.
        pin = record.pin.partition("+")[0]
        # An earlier plan has no origins, and none has the secrets of a URL. The corpus may.
        is_whole = origin and not any(HIDDEN in it for it in origin.values())
        in_corpus = None if is_whole else listed(plan.invocation.corpus).get(record.name)
        candidates = (in_corpus and _pinned(in_corpus), _recorded(record.name, origin))
        if not (repo := next((it for it in candidates if it and it.pin == pin), None)):
            raise SourceError("neither the sweep nor its corpus says where the pinned content is")
        with open_source(repo, mirrors) as source, source.tar.open("rb") as tar:
            files = {it.path: it for it in list_tree(source.tar) if not it.is_git_metadata}
            yield partial(_read, files, tar)

    return opened


def _listed(corpus: str) -> dict[str, Repo]:
    with suppress(ThriceError):
        return {repo.name: repo for repo in load_corpus(corpus).repos}
    return {}


def _pinned(repo: Repo) -> Repo:
    """A corpus need not pin a folder."""
    return pinned(repo) if repo.path else repo


def _recorded(name: str, origin: Mapping[str, str]) -> Repo | None:
    keys = {key: without_login(it) if f"{HIDDEN}@" in it else it for key, it in origin.items()}
    try:
        return Repo.model_validate({**keys, "name": name})
    except ValidationError:
        return None


def _read(files: Mapping[str, TreeFile], tar: IO[bytes], path: str) -> bytes:
    """The path is only ever looked up in the tree's own list, so it cannot lead outside."""
    file = files.get(posixpath.normpath(path))
    for _ in range(_MOST_LINKS):
        if file and file.link:
            target = posixpath.join(posixpath.dirname(file.path), file.link)
            file = files.get(posixpath.normpath(target))
    if not file or file.link:
        raise NoFileError("The pinned repository has no such file.")
    if file.size > LARGEST_FILE:
        raise NoFileError(f"The file is larger than {format_size(LARGEST_FILE)}.")
    tar.seek(file.offset)
    return tar.read(file.size)
