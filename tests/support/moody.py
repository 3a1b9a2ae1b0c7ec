"""A tiny subject that misbehaves in whichever way its repository is named after."""

import json
import mmap
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MIB = 1 << 20
HOLD = "import time; block = b'x' * (200 << 20); time.sleep({})"

repo = Path(sys.argv[1])
mood, out = repo.name.rstrip("-0123456789"), repo / ".out"
warm = out.exists()
out.mkdir(exist_ok=True)


def read(path):
    file = str(path.relative_to(repo))
    return [
        {"kind": "line", "language": path.suffix, "file": file, "line": number, "name": text}
        for number, text in enumerate(path.read_text().splitlines(), 1)
    ]


def fact(name):
    return {"kind": "extra", "language": ".txt", "name": str(name)}


def hold_in_fork(seconds):
    if not (pid := os.fork()):
        exec(HOLD.format(seconds))
        os._exit(0)
    return pid


def cycles():
    """Pairs of Python modules that import each other."""
    imports = {
        (it["file"].removesuffix(".py").replace("/", "."), it["name"].removeprefix("import "))
        for it in facts
        if it["name"].startswith("import ")
    }
    return sorted([a, b] for a, b in imports if a < b and (b, a) in imports)


def gate(verb):
    if verb == "pin":
        (out / "pinned").write_text(json.dumps([facts, findings]))
        return 0
    old_facts, old_findings = json.loads((out / "pinned").read_text())
    new = [it for it in findings if it not in old_findings]
    added = sum(it not in old_facts for it in facts)
    if mood == "nags" or (mood == "nags-when-failing" and new):
        new = findings
    elif mood == "twice":
        new *= 2
    elif mood == "blind":
        new = []
    elif mood == "restless":
        added += 1
    elif mood == "grudge":
        new = json.loads((out / "grudge").read_text()) if (out / "grudge").exists() else new
        if new:
            (out / "grudge").write_text(json.dumps(new))
    elif mood == "declines" and added:
        return 3
    elif mood == "scribbles":
        (Path.home() / "notes").write_text("")
        sources[0].write_text("mine")
        sources[1].unlink()
    elif mood == "chatty":
        print("Checking...")
    removed = sum(it not in facts for it in old_facts)
    print(json.dumps({"new": new, "facts": {"added": added, "removed": removed}}))
    return int(bool(new) and mood != "never-fails")


sources = sorted([*repo.glob("*.txt"), *repo.rglob("*.py")])
facts = [found for path in sources for found in read(path)]
findings, snapshot = cycles(), "same"

if mood.startswith("needs-all") and len(sources) < 12 and (mood == "needs-all" or not warm):
    print("a file is missing", file=sys.stderr)
    sys.exit(2)
if mood == "spills" and any(path.is_dir() for path in repo.glob("thrice*")):
    facts[0]["name"] = "another"
if sys.argv[2:]:
    sys.exit(gate(sys.argv[2]))

if mood == "cache-drift" and warm:
    facts.pop()
elif mood == "findings-drift":
    findings = [warm]
elif mood == "snapshot-drift":
    snapshot = str(warm)
elif mood == "order-drift" and warm:
    facts.reverse()
elif mood == "leftovers":
    facts += [fact(path.name) for path in sorted(out.glob("left*"))]
    (out / f"left{len(facts)}").touch()
elif mood == "needs-two" and warm and {"c.txt", "k.txt"} <= {path.name for path in sources}:
    findings = ["drift"]
elif mood == "stale":  # a cache that is keyed on the name and the size
    cache = json.loads((out / "cache").read_text()) if warm else {}
    keys = [f"{path.name} {path.stat().st_size}" for path in sources]
    cache = {key: cache.get(key) or read(path) for key, path in zip(keys, sources, strict=True)}
    (out / "cache").write_text(json.dumps(cache))
    facts = [found for key in keys for found in cache[key]]
elif mood == "same-names":  # it does nothing unless a file comes or goes, or it is told to
    names = [path.name for path in sources]
    known, old = json.loads((out / "cache").read_text()) if warm else ([], [])
    facts = old if known == names and "REDO" not in os.environ else facts
    (out / "cache").write_text(json.dumps([names, facts]))
elif mood == "redone":
    facts.append(fact(os.environ.get("REDO")))
elif mood == "path":
    facts.append(fact(repo))
elif mood == "hash-seed":
    facts.append(fact(hash("thrice")))
elif mood == "locale":
    facts.append(fact(os.environ["LANG"]))
elif mood == "time-zone":
    facts.append(fact(time.localtime(0).tm_hour))
elif mood == "file-times":
    facts.append(fact(sources[0].stat().st_mtime))
elif mood == "random":
    facts.append(fact(os.urandom(8).hex()))
elif mood == "glutton":
    blocks = [b"x" * (20 * MIB) for _ in range(60)]
elif mood == "child-glutton":
    subprocess.run([sys.executable, "-c", "b = [b'x' * (20 << 20) for _ in range(60)]"])
elif mood == "hang":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(3600)
elif mood == "crash":
    sys.exit("\x1b]0;owned\x07\x1b[2Jno luck")
elif mood == "killed":
    os.kill(os.getpid(), signal.SIGKILL)
elif mood == "silent" or (mood == "lazy" and warm):
    sys.exit()
elif mood == "flood":
    for _ in range(200):
        sys.stdout.write("x" * MIB)
elif mood == "maps":
    memory = mmap.mmap(-1, 200 * MIB)
    for start in range(0, len(memory), mmap.PAGESIZE):
        memory[start] = 1
elif mood in ("hoards", "hoards-unseen"):
    with (out / "hoard").open("wb") if mood == "hoards" else tempfile.TemporaryFile() as hoard:
        for _ in range(100):
            hoard.write(bytes(MIB))
        time.sleep(0 if mood == "hoards" else 1.5)
elif mood == "holds":
    exec(HOLD.format(0.3))
elif mood == "spike":
    exec(HOLD.format(0.02), {})
    time.sleep(0.1)
elif mood == "child-holds":
    subprocess.run([sys.executable, "-Sc", HOLD.format(0.02)])
elif mood == "forks-in-turn":
    for _ in range(2):
        os.waitpid(hold_in_fork(0), 0)
elif mood == "forks-together":
    for pid in [hold_in_fork(1), hold_in_fork(1)]:
        os.waitpid(pid, 0)
elif mood == "escapes":
    subprocess.run([sys.executable, "-Sc", HOLD.format(0.3)], env={})
elif mood == "slow-to-exec":
    held = b"x" * (200 * MIB)
    subprocess.run(["true"], preexec_fn=lambda: time.sleep(0.3))
elif mood == "daemon":
    subprocess.Popen(["sleep", "3599"], start_new_session=True)
elif mood == "slow":
    time.sleep(0.7)
elif mood == "noisy":
    findings = [os.urandom(MIB).hex()]
elif mood == "looks":
    place = {"repo": repo, "home": os.listdir(Path.home()), "cwd": os.listdir(), "uid": os.getuid()}
    print(json.dumps(place | {"secret": os.environ.get("HOST_SECRET")}, default=str))
    sources[0].write_text(sources[0].read_text())

lines = "".join(json.dumps(found) + "\n" for found in facts)
written = {
    "document": json.dumps({"results": facts}),
    "indented": json.dumps(facts, indent=2),
    "banner": f"moody 1.0\n{lines}Done.\n",
    "apology": "error: the licence has expired\n",
}
encoding = "utf-16" if mood == "wide" else "utf-8"
(out / "facts.jsonl").write_text(written.get(mood, lines), encoding)
(out / "receipt.json").write_text(json.dumps({"snapshot_id": snapshot, "at": time.time()}))
if mood == "link":
    (out / "findings.json").symlink_to(sources[0].resolve())
elif mood == "pipe":
    os.mkfifo(out / "findings.json")
else:
    (out / "findings.json").write_text(json.dumps(findings))
    if mood == "huge":
        os.truncate(out / "findings.json", 11 * MIB)
    elif mood == "linked-folder":
        out.rename(repo / "elsewhere")
        out.symlink_to("elsewhere")
