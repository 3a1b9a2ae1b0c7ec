"""Repositories of the full corpus, from the cache that sweeps use."""

import os
import tarfile
from contextlib import contextmanager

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
