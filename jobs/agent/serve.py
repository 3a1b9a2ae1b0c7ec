"""Orders in, answers out. Each is a line of JSON, followed by any bytes that it announces."""

from __future__ import annotations

import json
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from . import files, hardware, machine, processes, watch
from .disk import Disk
from .measure import Measurement

# No order takes this long, apart from a run's own time. Past it, the job is presumed lost.
PATIENCE_S = 900


def answer(fields: dict[str, Any], *payloads: bytes) -> None:
    sys.stdout.buffer.write(json.dumps(fields).encode() + b"\n" + b"".join(payloads))
    sys.stdout.buffer.flush()


def writable(root: str) -> list[str]:
    """The folders that are the job's own. In a container, nothing else can be written to."""
    return [root, "/tmp", "/dev/shm"] if processes.in_container() else [root]


def obey(root: str, order: dict[str, Any], disk: Disk) -> None:
    verb = order["verb"]
    if verb == "describe":
        if order["cpus"] and hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, order["cpus"])
        answer({"machine": machine.describe(), "environment": dict(os.environ)})
    elif verb == "try_counter":
        answer({"works": hardware.can_count()})
    elif verb == "reset":
        for folder in writable(root):
            files.empty(folder)
        for folder in order["folders"]:
            os.makedirs(folder, exist_ok=True)
        answer({})
    elif verb == "write":
        files.write(order["root"], order["files"], sys.stdin.buffer)
        answer({})
    elif verb == "move":
        for old, new in order["paths"]:
            with suppress(FileNotFoundError):
                os.rename(old, new) if new else os.unlink(old)
        answer({})
    elif verb == "prune":
        for folder in order["folders"]:
            with suppress(OSError):
                os.rmdir(folder)
        answer({})
    elif verb == "identify":
        answer({"files": [files.identity(order["root"], name) for name in order["names"]]})
    elif verb == "plant":
        answer({"refused": watch.plant(order["texts"])})
    elif verb == "changes":
        found = json.dumps(watch.changes(writable(root))).encode()
        answer({"size": len(found)}, found)
    elif verb == "survey":
        found = json.dumps(watch.contents(order["root"])).encode()
        answer({"size": len(found)}, found)
    elif verb == "run":
        figures, logs = Measurement(order, disk).take()
        answer({"figures": figures, "sizes": [len(log) for log in logs]}, *logs)
    elif verb == "read":
        send(order)


def send(order: dict[str, Any]) -> None:
    try:
        stream, status = files.open_output(order["root"], order["name"], order["limit"])
    except files.RefusedError as refusal:
        answer({"refused": str(refusal)})
        return
    with stream:
        answer({"size": status.st_size})
        files.copy(stream, sys.stdout.buffer, status.st_size)
    sys.stdout.buffer.flush()


def give_up(*_: object) -> None:
    raise EOFError("the deadline passed")


def main(root: str) -> None:
    os.umask(0o022)
    processes.adopt_orphans()
    processes.resident_sizes()  # whatever it imports is loaded now, not during the first run
    signal.signal(signal.SIGALRM, give_up)
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.alarm(PATIENCE_S)
    disk = Disk(writable(root))
    try:
        for line in sys.stdin.buffer:
            order = json.loads(line)
            signal.alarm(PATIENCE_S + int(min(order.get("timeout_s", 0), 1e9)))
            obey(root, order, disk)
            signal.alarm(PATIENCE_S)
    except (EOFError, BrokenPipeError):
        pass
    except OSError as error:
        answer({"error": str(error), "errno": error.errno})
        # Unread input would turn our exit into a reset connection, and lose the answer.
        with suppress(EOFError):
            while sys.stdin.buffer.read(files.CHUNK):
                pass
    finally:
        if not processes.in_container():
            processes.kill_all()
            files.empty(root)
