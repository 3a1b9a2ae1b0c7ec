"""From requirements to pins, with uv. It reads only wheels, so no package's code is run."""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from packaging.version import Version
from uv import find_uv_bin

from thrice.corpus.requirements import parsed
from thrice.results.errors import ThriceError
from thrice.results.support.indexes import IndexSettings
from thrice.results.support.programs import ProgramError, run_program

# The oldest that thrice runs on, and that of the base image.
PYTHONS = ("3.11", "3.13")
_PLATFORM = "x86_64-manylinux_2_36"


@dataclass(frozen=True, kw_only=True)
class Resolver:
    room: Path
    as_of: datetime | None = None
    pythons: Sequence[str] = PYTHONS

    def pins(self, requirements: Sequence[str], preferred: Sequence[str] = ()) -> list[str]:
        """For every Python from the oldest of `pythons`. Each of those has wheels on Linux."""
        if not requirements:
            return []
        try:
            wanted = [str(parsed(text)) for text in requirements]
        except ValueError as error:
            raise ThriceError(str(error)) from error
        oldest = f"--python-version={min(self.pythons, key=Version)}"
        # uv would otherwise give each newer Python versions of its own.
        found = self._compile(wanted, preferred, "--universal", "--fork-strategy=fewest", oldest)
        for python in self.pythons if found else ():
            target = (f"--python-version={python}", f"--python-platform={_PLATFORM}")
            self._compile(found, (), *target)
        return found

    def _compile(self, wanted: Sequence[str], preferred: Sequence[str], *flags: str) -> list[str]:
        command = [find_uv_bin(), "pip", "compile", "-", "--quiet", "--color=never", *flags]
        command += ["--only-binary=:all:", "--no-header", "--no-annotate", "--no-python-downloads"]
        command += [f"--python={sys.executable}", "--output-file=pins.txt"]
        if self.as_of:
            command.append(f"--exclude-newer={self.as_of.isoformat()}")
        if self._settings.variables.get("PIP_NO_INDEX", "0").lower() in ("1", "true", "yes", "on"):
            command.append("--no-index")
        with tempfile.TemporaryDirectory(dir=self.room) as folder:
            (pins := Path(folder, "pins.txt")).write_text("\n".join(preferred))
            env, stdin = os.environ | self._settings.variables, "\n".join(wanted).encode()
            try:
                run_program(command, cwd=Path(folder), env=env, stdin=stdin)
            except ProgramError as error:
                cause = self._settings.hidden(str(error))
                raise ThriceError(f"its dependencies cannot be pinned:\n{cause}") from None
            return [it for it in pins.read_text().splitlines() if it[:1].isalnum()]

    @cached_property
    def _settings(self) -> IndexSettings:
        folder = Path(tempfile.mkdtemp(dir=self.room))
        settings = IndexSettings.read(str(folder))
        for name, content in settings.files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        for name, path in settings.wheelhouses.items():
            # pip passes over a folder that is not there, and uv stops at one.
            (folder / name).symlink_to(path) if path.exists() else (folder / name).mkdir()
        return settings
