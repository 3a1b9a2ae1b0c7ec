"""Keeping tests to this machine, and running the command as a user does."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
THRICE = str(Path(sys.executable).with_name("thrice"))
NOBODY_LISTENS = "127.0.0.1:9"


def use_test_settings(home):
    for name in [name for name in os.environ if name.startswith(("THRICE_", "AWS_", "RAY_"))]:
        del os.environ[name]
    os.environ.update(
        THRICE_CACHE=str(home / "cache"),
        THRICE_STORE=str(home / "store"),
        XDG_DATA_HOME=str(home / "data"),
        # No image registry is contacted, and the locally built base gets tested instead.
        THRICE_REGISTRY=NOBODY_LISTENS,
        AWS_EC2_METADATA_DISABLED="true",
        AWS_ENDPOINT_URL=f"http://{NOBODY_LISTENS}",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
        GIT_AUTHOR_NAME="test",
        GIT_AUTHOR_EMAIL="test@example.invalid",
        GIT_COMMITTER_NAME="test",
        GIT_COMMITTER_EMAIL="test@example.invalid",
    )


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=120, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(pause)
    return value


def start(*arguments, env=None, cwd=None, **more):
    return subprocess.Popen(
        [THRICE, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **more,
    )


def finish(process):
    out, err = process.communicate(timeout=800)
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def thrice(*arguments, **more):
    return finish(start(*arguments, **more))


def document(done, code=0):
    assert done.returncode == code, done.stdout[-2000:] + done.stderr[-2000:]
    return json.loads(done.stdout)


def thrice_json(*arguments, code=0, **more):
    return document(thrice(*arguments, "--json", **more), code)


def read_until(process, text):
    """Progress lines up to the first that holds `text`."""
    seen = []
    for line in process.stderr:
        seen.append(line)
        if text in line:
            return seen
    raise AssertionError(f"{text!r} never came:\n{''.join(seen)}")


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)
    return done.stdout.decode().strip()


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def commit(folder, files, message="change"):
    if not (write(folder, files) / ".git").exists():
        git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", message)
    return git(folder, "rev-parse", "HEAD")
