"""Time the extractor beside Enola on one pinned core, cold and warm.

    python tests/benchmarks/extractor_speed.py --enola PATH/TO/enola REPO...

Each repository is copied first, and left as it was. Times are CPU seconds, the least of the rounds.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import thrice.extractor

TARGETS = {"cold": 0.5, "warm": 0.33, "rss": 1.0}


@dataclass(frozen=True, kw_only=True)
class Figures:
    cold: float
    warm: float
    rss: float
    facts: int


def run(command: list[str], home: Path) -> tuple[float, float]:
    """CPU seconds and peak RSS in MiB."""
    environment = {
        **os.environ,
        "HOME": str(home),
        "ENOLA_NO_UPDATE_CHECK": "1",
        "ENOLA_NO_PROMPTS": "1",
    }
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=home, env=environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)}: exit code {process.returncode}. Run it by hand to see why.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(command: list[str], output: str, repo: Path, rounds: int) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        copy, home = Path(scratch, repo.name), Path(scratch, "home")
        outputs = shutil.ignore_patterns(".thrice", ".enola")
        shutil.copytree(repo, copy, symlinks=True, ignore=outputs)
        home.mkdir()
        cold, warm = [], []
        for _ in range(rounds):
            shutil.rmtree(copy / output, ignore_errors=True)
            cold.append(run([*command, str(copy)], home))
            warm.append(run([*command, str(copy)], home))
        with (copy / output / "facts.jsonl").open("rb") as lines:
            facts = sum(1 for _ in lines)
    rss = max(peak for _, peak in cold + warm)
    return Figures(cold=min(cold)[0], warm=min(warm)[0], rss=rss, facts=facts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--enola", default="enola", help="the Enola program")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    enola = shutil.which(options.enola)
    if enola is None:
        parser.error(f"{options.enola}: not found. Install enola-cli, or pass --enola.")
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    # An installed package has its bytecode. An editable one may not.
    compileall.compile_dir(Path(thrice.extractor.__file__).parent, quiet=1)
    ratios: dict[str, list[float]] = {name: [] for name in TARGETS}
    print("| repository | cold s | warm s | peak RSS MiB | facts |\n|---|---|---|---|---|")
    for repo in map(Path.resolve, options.repos):
        command = [sys.executable, "-m", "thrice.extractor", "index"]
        ours = measure(command, ".thrice", repo, options.rounds)
        peer = measure([os.path.abspath(enola), "--generate"], ".enola", repo, options.rounds)
        for name, values in ratios.items():
            values.append(getattr(ours, name) / getattr(peer, name))
        print(
            f"| {repo.name} | {ours.cold:.2f} / {peer.cold:.2f} | {ours.warm:.2f} / {peer.warm:.2f}"
            f" | {ours.rss:.0f} / {peer.rss:.0f} | {ours.facts:,} / {peer.facts:,} |",
            flush=True,
        )
    means = {name: round(geometric_mean(values), 3) for name, values in ratios.items()}
    print(json.dumps({"geometric_means": means, "targets": TARGETS}))
    return int(any(means[name] > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
