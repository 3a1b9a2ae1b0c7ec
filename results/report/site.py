"""Writing a store's report to a folder or a bucket."""

from pathlib import Path

from thrice.results.graders.ceilings_file import Ceilings
from thrice.results.model import Record
from thrice.results.release import Release
from thrice.results.store.sweeps import Store


class Written(Record):
    index: str
    """The page to open: a path, or an s3:// URL."""


def write_report(
    store: Store,
    destination: str | Path,
    *,
    sweep: str | None = None,
    release: Release | None = None,
    ceilings: Ceilings | None = None,
) -> Written:
    """`sweep` is an id, a unique prefix or `latest`. A `release` need not be stored yet."""
    raise NotImplementedError
