"""Compile the native core: `python3 build.py` writes it beside its sources.

It takes any C compiler, with no headers. On a machine without one, pip fetches Zig's. This file
runs before the package is installed, so it imports only the standard library.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

FETCHED_COMPILER = "ziglang==0.13.0.post1"

_FOLDER = Path(__file__).resolve().parent
LIBRARY = _FOLDER / "core.abi3.so"
_FLAGS = ("-std=gnu11", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing")
# Python has loaded the C library already, so neither its headers nor its files are needed.
_LINKING = ("-ffreestanding", "-nostdlib", "-fwrapv")
_LINKING_ON_MACOS = ("-undefined", "dynamic_lookup", "-fwrapv")


def sources() -> list[Path]:
    return sorted(_FOLDER.glob("*.c"))


def own_compiler() -> list[str] | None:
    """This machine's, which `CC` may name."""
    command = shlex.split(os.environ.get("CC") or "cc")
    return command if shutil.which(command[0]) else None


def build(library: Path, more_flags: Sequence[str] = ()) -> None:
    linking = _LINKING_ON_MACOS if sys.platform == "darwin" else _LINKING
    with tempfile.TemporaryDirectory() as room:
        compiler, environment = own_compiler(), dict(os.environ)
        if compiler is None:
            compiler = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline", "-s"]
            environment |= {"ZIG_GLOBAL_CACHE_DIR": room, "ZIG_LOCAL_CACHE_DIR": room}
            if not find_spec("ziglang"):
                install = ("install", "--quiet", "--no-compile", "--no-cache-dir", "--target", room)
                subprocess.run(["pip", *install, FETCHED_COMPILER], check=True)
                environment["PYTHONPATH"] = room
        # A running program may have the old file mapped, so it must not be written over.
        made = library.with_suffix(".partial")
        arguments = [*_FLAGS, *linking, *more_flags, *map(str, sources()), "-o", str(made)]
        subprocess.run([*compiler, *arguments], check=True, env=environment)
        made.replace(library)


if __name__ == "__main__":
    build(LIBRARY)
