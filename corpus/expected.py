"""The files that say what a subject should conclude about repositories of a corpus."""

from pathlib import Path

from thrice.results.architecture import Expectations
from thrice.results.coverage import Clusters
from thrice.results.userfiles import read_file

SHIPPED = Path(__file__).parent / "expectations"
# The shipped files describe its repositories, at its pins.
DESCRIBED_CORPUS = "full"


def load_expectations(path: Path | None = None) -> Expectations:
    return read_file(path or SHIPPED / "architecture.toml", Expectations)


def load_clusters(path: Path | None = None) -> Clusters:
    return read_file(path or SHIPPED / "clusters.toml", Clusters)
