"""A Ray instance for one command: on loopback, with its own token, contacting nothing."""

import logging
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import chdir, closing, contextmanager, suppress
from pathlib import Path

import psutil

from thrice.cluster.ray import host
from thrice.results.errors import ThriceError
from thrice.results.support.cache import Cache, scratch_folder
from thrice.results.support.disk import cache_folder, private_tmp
from thrice.results.support.programs import last_lines
from thrice.results.support.text import MIB

# About the least that Ray accepts. A large output passes through all of it, and every page
# that we read then counts as our memory.
OBJECT_STORE_BYTES = 80 * MIB

_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    # Otherwise Ray rewrites 127.0.0.1 to the machine's LAN address. Read when Ray is imported.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Otherwise `uv run` ships the working directory to every worker.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_enable_metrics_collection": "0",
    # Workers then import these while images are built, and not when their first job has come.
    "RAY_preload_python_modules": "thrice.cluster.ray.worker,thrice.checks",
    "RAY_AUTH_MODE": "token",
    "RAY_DISABLE_IMPORT_WARNING": "1",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    # Jobs have memory limits of their own; Ray would kill their workers for a full page cache.
    "RAY_memory_monitor_refresh_ms": "0",
}
# Ray keeps the first token that a process loads.
_TOKEN = secrets.token_hex(32)
_LOG = "host.log"


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {key: os.environ.get(key) for key in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for key, value in before.items():
            if value is None:
                os.environ.pop(key, None)
            else:
                os.environ[key] = value


@contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """Ray installs a handler that prints a stack and aborts, with nothing cleaned up."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


def ray_homes() -> Cache:
    """Not with the other caches: Ray's sockets go here, and their paths must be short."""
    return Cache(private_tmp() / "r")


class PrivateRay:
    """It starts in a process of its own, while this one builds images and fetches sources."""

    def __init__(self, home: Path, cpus: int, memory_bytes: int) -> None:
        # Without this file a head node probes the cloud metadata addresses, usage stats or not.
        (home / "ray_bootstrap_config.yaml").write_text("{}\n")
        self._home, self._is_joined = home, False
        sizes = map(str, (cpus, memory_bytes, OBJECT_STORE_BYTES))
        with (home / _LOG).open("wb") as log:
            self._host = subprocess.Popen(
                [sys.executable, "-P", host.__file__, *sizes],
                cwd=home,
                env=os.environ | {"HOME": str(home)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def join(self) -> None:
        """Wait until it is up, and become its driver."""
        if self._is_joined:
            return
        import ray
        from ray._private import ray_constants

        if ray.is_initialized() or ray_constants.ENABLE_RAY_CLUSTER:
            raise ThriceError(
                "Ray was imported before thrice could keep it on loopback. Set "
                "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 first, and do not call ray.init yourself."
            )
        lines = (it for it in self._host.stdout or () if it.startswith(host.ADDRESS_PREFIX))
        if not (said := next(lines, None)):
            raise ThriceError(f"Ray did not start: {last_lines((self._home / _LOG).read_bytes())}")
        self._is_joined = True
        try:
            # Ray puts the working directory first on its workers' path, where a user's yaml.py or
            # docker/ would hide ours.
            with _environment({"HOME": str(self._home)}), chdir(self._home), _keeping_sigterm():
                ray.init(address=said.split()[-1], logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:
            raise ThriceError(f"Ray did not start: {last_lines(str(error))}") from error

    def close(self) -> None:
        if self._is_joined:
            sys.modules["ray"].shutdown()
        with self._host, suppress(psutil.Error):
            # Stopped first, so that nothing is started after the list is made.
            (process := psutil.Process(self._host.pid)).suspend()
            _end({process, *process.children(recursive=True)})


@contextmanager
def private_ray(cpus: int, memory_bytes: int) -> Iterator[PrivateRay]:
    """Returns at once. Nothing can run on it before `join`."""
    ours = {
        "THRICE_REAL_HOME": str(Path.home()),
        "THRICE_CACHE": str(cache_folder()),
        "RAY_AUTH_TOKEN": _TOKEN,
    }
    with (
        scratch_folder(ray_homes()) as home,
        _environment(_SETTINGS | ours),
        closing(PrivateRay(home, cpus, memory_bytes)) as started,
    ):
        yield started


def _end(processes: set[psutil.Process]) -> None:
    """Ray's shutdown leaves its workers and agents to notice by themselves, slowly."""
    for process in processes:
        with suppress(psutil.Error, ProcessLookupError):
            # A process sandbox's agent must see its input close, so that it can end its subject.
            if os.getsid(process.pid) == os.getsid(0) or process.name().startswith("ray"):
                process.kill()
    psutil.wait_procs(processes, timeout=0.2)
