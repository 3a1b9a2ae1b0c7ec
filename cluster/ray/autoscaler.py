"""Why Ray's autoscaler has added no worker. Only its logs on the head node say.

`ray status` shows a worker that cannot be set up as pending, and a refused launch with no cause.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from thrice.results.support.programs import last_lines
from thrice.results.support.text import MIB

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ENTRY = re.compile(r"^(\d{4}-\d\d-\d\d [\d:,]+)\t(\w+) \S+ -- (.*)\n?", re.M)
_SSH_CHATTER = re.compile(r"Warning: Permanently added|onnection to \S+ closed")


@dataclass(frozen=True, order=True)
class _Entry:
    at: str
    position: int
    level: str
    text: str
    below: str
    """A traceback, or what a command printed on a worker."""


def why_no_worker() -> str | None:
    """Asked on the head node, with Ray joined."""
    from ray._private.worker import global_worker

    logs = Path(global_worker.node.get_logs_dir_path())  # type: ignore[union-attr]
    commands = (it.info["cmdline"] or () for it in psutil.process_iter(["cmdline"]))
    if not any(re.search(r"autoscaler/.*monitor\.py$", word) for it in commands for word in it):
        return f"The autoscaler is not running. {last_error(logs) or ''}".strip()
    return (error := last_error(logs)) and f"The autoscaler's last error: {error}"


def last_error(logs: Path) -> str | None:
    """None if it has since got past the step that failed."""
    error, mended_by, output = None, "", ""
    for entry in sorted([*_entries(logs / "monitor.log"), *_entries(logs / "monitor.out")]):
        if found := re.match(r"SSH still not available \((.*)\), retrying", entry.text):
            cause = _ssh_said(logs) if found[1] == "SSH command failed." else found[1]
            error, mended_by = f"SSH to a worker failed: {cause}", "Got remote shell"
        elif entry.text == "New status: update-failed":
            error, mended_by = f"A worker could not be set up: {last_lines(output, 3)}", ""
        elif re.match(r"Failed to launch \d+ nodes", entry.text):
            error, mended_by = entry.text, "Launched "
        elif entry.level == "ERROR":
            error, mended_by = last_lines(entry.below or entry.text, 1), ""
        elif entry.text == "New status: up-to-date" or (mended_by and mended_by in entry.text):
            error, mended_by = None, ""
        elif entry.below.strip() and entry.level != "ERR" and "Config:" not in entry.text:
            output = entry.below
    return error and last_lines(error)


def _entries(log: Path) -> Iterator[_Entry]:
    _, *parts = _ENTRY.split(_end_of(log))
    for start in range(0, len(parts), 4):
        at, level, text, below = parts[start : start + 4]
        yield _Entry(at, start, level, text, below)


def _ssh_said(logs: Path) -> str:
    lines = filter(str.strip, _end_of(logs / "monitor.err").splitlines())
    return last_lines("\n".join(line for line in lines if not _SSH_CHATTER.search(line)), 1)


def _end_of(log: Path) -> str:
    try:
        with log.open("rb") as stream:
            stream.seek(max(log.stat().st_size - MIB // 4, 0))
            return _COLOUR.sub("", stream.read().decode(errors="replace")).replace("\r", "")
    except FileNotFoundError:
        return ""
