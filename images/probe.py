"""Compiling the libraries that are loaded into a subject, with no compiler needed on its system."""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from thrice.images.recipe import Recipe
from thrice.images.system import System, this_system
from thrice.results.errors import ThriceError
from thrice.results.records.shape import HeapProbe
from thrice.results.support.cache import Cache
from thrice.results.support.disk import sha256_of
from thrice.results.support.programs import ProgramError, pip, run_program

HEAP_PROBE, FORK_MARKS = "heap_probe.so", "fork_marks.so"
CROSS_COMPILER = "ziglang==0.13.0.post1"

_FOLDER = Path(__file__).parent
_FLAGS = ("-O2", "-shared", "-fPIC", "-fno-builtin", "-pthread", "-s")


def probe_cache() -> Cache:
    return Cache.named("probes")


def libraries_for(recipe: Recipe) -> dict[str, str]:
    """Those that its runs load, each with the version of its source."""
    wanted = [HEAP_PROBE] * (recipe.subject.heap.probe is HeapProbe.MALLOC)
    wanted += [FORK_MARKS] * recipe.counts_instructions
    headers = b"".join(path.read_bytes() for path in sorted(_FOLDER.glob("*.h")))
    return {name: sha256_of(_source(name).read_bytes() + headers)[:12] for name in wanted}


def install_libraries(recipe: Recipe, system: System, folder: Path) -> None:
    """They need glibc. Under another C library, runs do without them."""
    for name, version in libraries_for(recipe).items() if system.glibc else ():
        key = f"{version}-{system.machine}-{system.glibc}"
        with probe_cache().use(key, partial(_compile, system, name)) as entry:
            shutil.copy(entry / name, folder)


def _source(library: str) -> Path:
    return (_FOLDER / library).with_suffix(".c")


def _compile(system: System, name: str, folder: Path) -> None:
    here, library = this_system(), folder / name
    loads_there = here.machine == system.machine and 0 < (here.glibc or 0) <= (system.glibc or 0)
    if loads_there and (compiler := shutil.which("cc")):
        try:
            run_program([compiler, *_arguments(library)])
        except ProgramError:
            pass  # a compiler without the C library's headers
        else:
            return
    try:
        cross_compile(system.machine, library)
    except ProgramError as error:
        advice = "Install gcc, or use --no-probe." if name == HEAP_PROBE else "Install gcc."
        raise ThriceError(
            f"{_source(name).name} could not be compiled: {error}\n{advice}"
        ) from error


def cross_compile(machine: str, library: Path) -> None:
    with tempfile.TemporaryDirectory(dir=library.parent) as room:
        pip("install", "--quiet", "--no-compile", "--target", room, CROSS_COMPILER)
        caches = {"ZIG_GLOBAL_CACHE_DIR": room, "ZIG_LOCAL_CACHE_DIR": room, "PYTHONPATH": room}
        zig = (sys.executable, "-m", "ziglang", "cc", "-target", f"{machine}-linux-gnu.2.17")
        run_program([*zig, *_arguments(library)], env=os.environ | caches)


def _arguments(library: Path) -> list[str | Path]:
    return [*_FLAGS, _source(library.name), "-o", library, "-ldl"]
