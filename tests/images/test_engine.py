"""A user's Docker settings that name a credential helper which is gone or broken."""

import json
import os
import secrets
from contextlib import closing

import pytest

from tests.support.machine import NOBODY_LISTENS, write
from thrice.images.base import pulled
from thrice.images.engine import build_image, connect
from thrice.results.errors import ThriceError

pytestmark = pytest.mark.filterwarnings("error:docker-credential")


@pytest.fixture(params=["gone", "locked"])
def stale(engine, request, tmp_path, monkeypatch):
    files = {
        "config.json": json.dumps({"credsStore": request.param}),
        "docker-credential-locked": "#!/bin/sh\necho the keychain is locked; exit 1\n",
    }
    (write(tmp_path, files) / "docker-credential-locked").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    with closing(connect()) as client:
        yield client


def test_a_build_needs_no_login(stale, tmp_path):
    tag = f"thrice-test:{secrets.token_hex(4)}"
    build_image(stale, tag, ["FROM scratch", f"LABEL own={tag}"], write(tmp_path / "context", {}))
    labels = stale.images.get(tag).labels
    stale.images.remove(tag)
    assert labels == {"own": tag}


def test_a_pull_goes_on_to_the_registry_without_a_login(stale):
    with pytest.raises(ThriceError, match=r"cannot be pulled: .*connection refused"):
        pulled(stale, f"{NOBODY_LISTENS}/absent:1", print)
