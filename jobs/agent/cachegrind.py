"""Counting a process tree's instructions with valgrind, whose cachegrind writes a file for each."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence

# What a compiler adds to a function's name, and changes from build to build.
_SUFFIX = re.compile(r"(::h[0-9a-f]{16}|\.(llvm|isra|part|constprop|cold|lto_priv)(\.\d+)?)+$")


class Cachegrind:
    def __init__(self, library: str | None, functions: str | None, scratch: str) -> None:
        """`library` is `images/fork_marks.c`. `functions` is a file for the count of each."""
        self._library, self._functions = library, functions
        self._folder = tempfile.mkdtemp(prefix="counts-", dir=scratch)

    def command(self, command: Sequence[str]) -> list[str]:
        return [
            shutil.which("valgrind") or "valgrind",  # the subject may have a PATH of its own
            *("--command-line-only=yes", "--tool=cachegrind", "--cache-sim=no"),
            *("--trace-children=yes", "--fair-sched=try", "--vgdb=no", "--log-file=/dev/null"),
            f"--cachegrind-out-file={self._folder}/%p",
            *command,
        ]

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        return {
            "LD_PRELOAD": " ".join(filter(None, [self._library, given.get("LD_PRELOAD")])),
            "THRICE_COUNTS": self._folder,
            # Go interrupts its threads by the clock, which valgrind would make it do far more.
            "GODEBUG": ",".join(filter(None, [given.get("GODEBUG"), "asyncpreemptoff=1"])),
            # And .NET would compile and collect on threads that race the tool's.
            "DOTNET_TieredCompilation": "0",
            "DOTNET_gcConcurrent": "0",
        }

    def count(self) -> int | None:
        signs = self._signs()
        if self._functions:
            self._write_functions(self._functions, signs)
        return sum(sign * self._total_in(name) for name, sign in signs.items()) or None

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _signs(self) -> dict[str, int]:
        """Whether each file is added or taken away."""
        names = os.listdir(self._folder)
        commands = {name: self._command_in(name) for name in names if name.isdigit()}
        marks = [name.split(".", 2) for name in names if name.count(".") >= 2]
        void = {twin for kind, _, twin in marks if kind == "void"}
        ended_in_exec = {pid for kind, pid, twin in marks if kind == "exec" and twin not in void}
        marked = {it for _, *pids in marks for it in pids}
        # With no mark, where the same command left one, it is a child of vfork whose exec failed.
        marking = {command for name, command in commands.items() if name in marked}
        signs = {name: 1 for name, it in commands.items() if name in marked or it not in marking}
        for kind, pid, twin in marks:
            if kind == "fork" and twin in signs:
                was_reported = pid in ended_in_exec or commands.get(pid) == commands[twin]
                signs[twin] = -1 if was_reported else 0
        return {name: sign for name, sign in signs.items() if sign and name not in void}

    def _write_functions(self, path: str, signs: Mapping[str, int]) -> None:
        counts: Counter[str] = Counter()
        for name, sign in signs.items():
            with open(f"{self._folder}/{name}", errors="replace") as stream:
                function = ""
                for line in stream:
                    if line[0].isdigit():
                        counts[function] += sign * int(line.split()[1])
                    elif line.startswith("fn="):
                        function = _SUFFIX.sub("", line[3:].strip())
        with open(path, "w") as stream:
            for function, count in sorted(counts.items()):
                print(json.dumps({"stack": [function], "instructions": count}), file=stream)

    def _total_in(self, name: str) -> int:
        """A process that was ended while it wrote has none."""
        with open(f"{self._folder}/{name}", "rb") as stream:
            stream.seek(max(os.fstat(stream.fileno()).st_size - 100, 0))
            found = re.search(rb"\nsummary: (\d+)", stream.read())
        return int(found[1]) if found else 0

    def _command_in(self, name: str) -> bytes:
        with open(f"{self._folder}/{name}", "rb") as stream:
            return next((line for line in stream if line.startswith(b"cmd:")), b"")
