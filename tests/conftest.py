import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.machine import ROOT, lacking, use_test_settings
from tests.support.s3 import SeaweedFS
from thrice.images.engine import NoEngineError, connect
from thrice.results.store.sweeps import open_store

# Read when Ray is imported, which some test modules do before any fixture has run.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _test_settings(tmp_path_factory):
    before = dict(os.environ)
    use_test_settings(tmp_path_factory.mktemp("home"))
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(scope="session")
def engine():
    try:
        client = connect()
    except NoEngineError as error:
        lacking(str(error))
    with closing(client):
        yield client


@pytest.fixture(scope="session")
def weed():
    found = shutil.which("weed") or shutil.which("weed", path=ROOT / "build/seaweedfs/bin")
    return Path(found) if found else lacking("SeaweedFS is not installed.")


@pytest.fixture(scope="session")
def s3(weed, tmp_path_factory, _test_settings):
    with SeaweedFS(weed, tmp_path_factory.mktemp("s3")) as server:
        os.environ.update(server.environment)
        yield server


@pytest.fixture
def store(tmp_path, monkeypatch):
    """An empty folder store, which the command uses too."""
    monkeypatch.setenv("THRICE_STORE", str(tmp_path / "store"))
    return open_store(tmp_path / "store")
