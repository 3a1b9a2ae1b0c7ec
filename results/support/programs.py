"""Running git and pip, the two outside programs that both sources and images need."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from thrice.results.errors import ThriceError
from thrice.results.support.text import printable_lines

# Set by git for its hooks. They would point our commands at the user's own repository.
_GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


class ProgramError(ThriceError):
    pass


def last_lines(output: bytes | str, count: int = 6) -> str:
    text = output if isinstance(output, str) else output.decode(errors="replace")
    return printable_lines("\n".join(text.strip().splitlines()[-count:]))[-2000:]


def run_program(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> bytes:
    """The program's output, or a ProgramError that holds its last words."""
    try:
        done = subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True)
    except FileNotFoundError as error:
        raise ProgramError(f"{command[0]} was not found. Install it.") from error
    if done.returncode:
        words = last_lines(done.stderr or done.stdout)
        raise ProgramError(words or f"{command[0]} exited with {done.returncode}")
    return done.stdout


def git_command(folder: Path, *arguments: str | Path) -> list[str | Path]:
    # The user named this folder, so its owner need not be the user. It gets to run nothing.
    settings = ("safe.directory=*", f"core.hooksPath={os.devnull}", "core.fsmonitor=false")
    return ["git", *(word for item in settings for word in ("-c", item)), "-C", folder, *arguments]


def git_environment() -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if key not in _GIT_LOCATIONS}
    return inherited | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "GIT_NO_LAZY_FETCH": "1",
        "LC_ALL": "C",
    }


def git(folder: Path, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    return run_program(git_command(folder, *arguments), env=git_environment(), stdin=stdin)


def git_text(folder: Path, *arguments: str | Path) -> str:
    return os.fsdecode(git(folder, *arguments)).strip()


def pip(*arguments: str | Path) -> bytes:
    return run_program([sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments])
