"""Telling Go, the JVM, Node and .NET to report their heaps, and reading what they say.

Each is also told to collect early. What a collection leaves is then close to what the tool holds.
"""

from __future__ import annotations

import math
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from . import nettrace

_UNITS = {b"K": 1 << 10, b"M": 1 << 20, b"G": 1 << 30}
_GO_COLLECTION = re.compile(rb"ms cpu, \d+->\d+->(\d+) MB")
# G1's remark and cleanup pauses leave the young generation's garbage where it is.
_JVM_COLLECTION = re.compile(rb"^(?!.*Pause (?:Remark|Cleanup)).*->(\d+)([KMG])\(")
_JVM_YOUNG = re.compile(rb"(?:(?:new generation|DefNew|PSYoungGen) .* used | young \()(\d+)K")
_JVM_YOUNG_SIZE = 12 << 20
_JVM_GENERATION = re.compile(rb"total .* used (\d+)([KMG])")
_NODE_SCRIPT = """
const v8 = require("v8");
if (v8.GCProfiler) {
  v8.setFlagsFromString("--heap-growing-percent=10");
  const profiler = new v8.GCProfiler();
  profiler.start();
  process.on("exit", () => {
    let most = v8.getHeapStatistics().used_heap_size;
    for (const it of profiler.stop().statistics)
      most = Math.max(most, it.afterGC.heapStatistics.usedHeapSize);
    require("fs").appendFileSync(`${__dirname}/node-${process.pid}`, `${most}\\n`);
  });
}
"""


class Report:
    def __init__(self) -> None:
        self.highest = self.last = 0
        self.last_time = -math.inf
        """By the monotonic clock. Infinite if `last` was taken at the exit."""

    def add(self, when: float, size: int) -> None:
        self.highest = max(self.highest, size)
        if when >= self.last_time:
            self.last, self.last_time = size, when

    def __bool__(self) -> bool:
        return self.last_time > -math.inf


class Reports:
    def __init__(self, scratch: str) -> None:
        self._folder = tempfile.mkdtemp(prefix="reports-", dir=scratch)
        with open(f"{self._folder}/report.cjs", "w") as stream:
            stream.write(_NODE_SCRIPT)
        self.go = Report()
        """Go reports only on standard error, and does not say which process speaks."""
        self._unread = b""

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        folder = self._folder
        jvm = (
            # The optimizing compiler's scratch space is malloc's, and varies by tens of MiB.
            "-XX:+IgnoreUnrecognizedVMOptions -XX:TieredStopAtLevel=1 "
            f"-Xmn{_JVM_YOUNG_SIZE} "  # G1 ignores NewSize from the environment
            "-XX:MinHeapFreeRatio=15 -XX:MaxHeapFreeRatio=30 "
            f"'-Xlog:gc,gc+heap+exit:file={folder}/jvm-%p:none:filecount=0'"
        )
        node = f'--max-semi-space-size=4 --require "{folder}/report.cjs"'
        return {
            "GOGC": "20",
            "GODEBUG": ",".join(filter(None, [given.get("GODEBUG"), "gctrace=1"])),
            "JAVA_TOOL_OPTIONS": f"{jvm} {given.get('JAVA_TOOL_OPTIONS', '')}",
            "NODE_OPTIONS": f"{node} {given.get('NODE_OPTIONS', '')}",
            "DOTNET_GCgen0size": "800000",
            "DOTNET_GCgen0MaxBudget": "800000",
            "DOTNET_GCConserveMemory": "8",
            "DOTNET_gcConcurrent": "0",
            "DOTNET_EnableEventPipe": "1",
            "DOTNET_EventPipeRundown": "0",
            "DOTNET_EventPipeOutputStreaming": "1",
            "DOTNET_EventPipeConfig": "Microsoft-Windows-DotNETRuntime:1:4",
            "DOTNET_EventPipeOutputPath": f"{folder}/dotnet-{{pid}}",
        }

    def hear(self, errors: bytes) -> None:
        text, end = self._unread + errors, 0
        for match in _GO_COLLECTION.finditer(text):
            self.go.add(time.monotonic(), int(match[1]) << 20)
            end = match.end()
        self._unread = text[end:][-100:]

    def of(self, runtime: str, pid: int) -> Report:
        report = Report()
        with suppress(OSError, ValueError):
            for when, size in _sizes(runtime, os.path.join(self._folder, f"{runtime}-{pid}")):
                report.add(when, size)
        return report

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def _sizes(runtime: str, path: str) -> Iterator[tuple[float, int]]:
    with open(path, "rb") as stream:
        if runtime == "dotnet":
            yield from nettrace.collections(stream)
        elif runtime == "node":  # each worker thread has a heap, and a line
            yield math.inf, sum(map(int, stream))
        else:
            yield from ((math.inf, size) for size in _jvm_sizes(stream))


def _jvm_sizes(lines: Iterable[bytes]) -> Iterator[int]:
    """After each collection, and at the exit without what the next one would have dropped."""
    at_exit = young = 0
    for line in lines:
        if match := _JVM_COLLECTION.search(line):
            yield int(match[1]) * _UNITS[match[2]]
        elif match := _JVM_GENERATION.search(line):
            at_exit += int(match[1]) * _UNITS[match[2]]
        if match := _JVM_YOUNG.search(line):
            young = int(match[1]) << 10
    if at_exit:
        yield at_exit - min(young, _JVM_YOUNG_SIZE)
