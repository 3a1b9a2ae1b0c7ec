"""Repositories of the full corpus, from the cache that sweeps use."""

import os
import tarfile
from contextlib import contextmanager

from tests.support.machine import write
from thrice.corpus.files import load_corpus
from thrice.corpus.sources import open_source
from thrice.results.support.locations import parse_mirrors


def mirrors():
    return parse_mirrors(os.environ.get("THRICE_MIRROR", "").split())


@contextmanager
def archive_of(name):
    (repo,) = load_corpus("full").restricted_to([name]).repos
    with open_source(repo, mirrors()) as source, tarfile.open(source.tar) as tar:
        yield tar


def unpacked(name, folder):
    with archive_of(name) as tar:
        tar.extractall(folder / name, [it for it in tar if it.isfile()], filter="data")
    return folder / name


def chosen_repos():
    """Those that THRICE_REPOS names, or else all."""
    chosen = os.environ.get("THRICE_REPOS", "").replace(",", " ").split()
    return chosen or [it.name for it in load_corpus("full").repos]


def copies_of_django(folder):
    """Write one copy of Django's package to x1 and ten to x10, and say how many files one has.

    Each copy is under its own name, so that no two files are alike.
    """
    with archive_of("django") as tar:
        wanted = [it for it in tar if it.name.startswith("django/") and it.name.endswith(".py")]
        sources = {it.name: tar.extractfile(it).read() for it in wanted}
    for copies in (1, 10):
        for name in (f"django{number}" for number in range(copies)):
            files = {
                path.replace("django", name, 1): b"# %b\n%b"
                % (name.encode(), text.replace(b"django", name.encode()))
                for path, text in sources.items()
            }
            write(folder / f"x{copies}", files)
    return len(sources)
