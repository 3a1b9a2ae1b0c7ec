"""What is lent to build and set-up commands while they run, and is kept nowhere afterwards."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from thrice.results.support.indexes import IndexSettings

_PIP_PROGRAM = b'#!/bin/sh\nexec python3 -m pip "$@"\n'


@dataclass(frozen=True, kw_only=True)
class Lent:
    name: str
    content: bytes = field(repr=False)
    executable: bool = False
    modified: float | None = None


@dataclass(frozen=True, repr=False)
class Toolbox:
    """The machine's index settings, and a pip, since many images and our environments have none."""

    settings: IndexSettings
    has_pip: bool = True

    @property
    def variables(self) -> dict[str, str]:
        quiet = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
        # A cache would keep the index's address, and nothing would use it again.
        fresh = {"PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1", "PIP_NO_INPUT": "1"}
        library = {"PYTHONPATH": f"{self.settings.folder}/library"} if self.has_pip else {}
        return self.settings.variables | quiet | fresh | library

    def before(self, script: str) -> str:
        """The shell script, with pip on its PATH."""
        programs = shlex.quote(f"{self.settings.folder}/programs")
        return f'export PATH={programs}:"$PATH"; {script}' if self.has_pip else script

    def files(self) -> Iterator[Lent]:
        """By their names in the settings' folder."""
        for name, content in self.settings.files.items():
            yield Lent(name=name, content=content)
        for name, path in self.settings.wheelhouses.items():
            yield from _copies(path, name)
            if not path.is_file():  # uv stops at a folder that is not there
                yield Lent(name=f"{name}/.keep", content=b"")
        if self.has_pip:
            spec = find_spec("pip")
            assert spec and spec.origin
            yield from _copies(Path(spec.origin).parent, "library/pip")
            for name in ("pip", "pip3"):
                yield Lent(name=f"programs/{name}", content=_PIP_PROGRAM, executable=True)


def _copies(source: Path, name: str) -> Iterator[Lent]:
    """With their times, by which Python knows that bytecode is still good."""
    for path in filter(Path.is_file, [source, *source.rglob("*")]):
        inside = Path(name, path.relative_to(source))
        yield Lent(name=str(inside), content=path.read_bytes(), modified=path.stat().st_mtime)
