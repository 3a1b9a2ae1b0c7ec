"""moto on loopback, with a record of the calls that it gets."""

import subprocess
import sys
from contextlib import contextmanager, suppress

import requests

from tests.support.machine import eventually, free_port


@contextmanager
def moto(folder):
    """Yields the variables that send every AWS call to it."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    def answers():
        assert server.poll() is None, (folder / "moto.log").read_text()[-2000:]
        with suppress(requests.ConnectionError):
            return requests.get(f"{url}/moto-api/", timeout=60).ok

    with (folder / "moto.log").open("wb") as log:
        command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        eventually(answers)
        yield {
            "AWS_ENDPOINT_URL": url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
    finally:
        server.kill()
        server.wait()
