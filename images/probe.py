"""Compiling the malloc probe for a system, with no compiler needed on it."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from thrice.images.system import System, this_system
from thrice.results.errors import ThriceError
from thrice.results.support.cache import Cache
from thrice.results.support.disk import sha256_of_file
from thrice.results.support.programs import ProgramError, pip, run_program

SOURCE = Path(__file__).with_name("heap_probe.c")
LIBRARY = "heap_probe.so"
CROSS_COMPILER = "ziglang==0.13.0.post1"

_FLAGS = ("-O2", "-shared", "-fPIC", "-fno-builtin", "-pthread", "-s")


def probe_cache() -> Cache:
    return Cache.named("probes")


def probe_version() -> str:
    return sha256_of_file(SOURCE)[:12]


def install_probe(system: System, folder: Path) -> None:
    """Put the probe in `folder`, unless the system's C library is one that it cannot count."""
    if system.glibc is None:
        return
    key = f"{probe_version()}-{system.machine}-{system.glibc}"
    with probe_cache().use(key, lambda entry: _compile(system, entry / LIBRARY)) as entry:
        shutil.copy(entry / LIBRARY, folder)


def _compile(system: System, library: Path) -> None:
    here = this_system()
    loads_there = here.machine == system.machine and 0 < (here.glibc or 0) <= (system.glibc or 0)
    if loads_there and (compiler := shutil.which("cc")):
        try:
            run_program([compiler, *_FLAGS, SOURCE, "-o", library])
        except ProgramError:
            pass  # a compiler without the C library's headers
        else:
            return
    try:
        cross_compile(system.machine, library)
    except ProgramError as error:
        raise ThriceError(
            f"The heap probe could not be compiled: {error}\nInstall gcc, or use --no-probe."
        ) from error


def cross_compile(machine: str, library: Path) -> None:
    with tempfile.TemporaryDirectory(dir=library.parent) as room:
        pip("install", "--quiet", "--no-compile", "--target", room, CROSS_COMPILER)
        caches = {"ZIG_GLOBAL_CACHE_DIR": room, "ZIG_LOCAL_CACHE_DIR": room, "PYTHONPATH": room}
        zig = (sys.executable, "-m", "ziglang", "cc", "-target", f"{machine}-linux-gnu.2.17")
        run_program([*zig, *_FLAGS, SOURCE, "-o", library], env=os.environ | caches)
