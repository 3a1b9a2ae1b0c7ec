"""Following a guide as a reader does: its commands in one shell, in order."""

import re
import subprocess
from dataclasses import dataclass

from tests.support.machine import ROOT

GUIDES = sorted((ROOT / "docs/guides").glob("*.md"))

_BLOCK = re.compile(r"^```(sh|console)\n(.*?)^```", re.M | re.S)
# A line, with those that a backslash or a here-document joins to it.
_COMMAND = r"(?:.*<<'EOF'\n(?:.*\n)*?EOF\n|(?:.*\\\n)*.+\n)"
_END = "the command exited with"


@dataclass(frozen=True)
class Step:
    block: str
    command: str
    shown: str = ""
    """Its output. A line of three dots stands for any lines."""

    @property
    def exit_code(self):
        return 1 if re.search(r"\bfail\b", self.shown) else 0

    def problem_with(self, output, exit_code):
        """The shown lines must come in order, with any numbers. A busy machine adds notes."""
        rest = iter(_plain(output))
        is_as_shown = all(line in rest for line in _plain(self.shown) if line != "...")
        if is_as_shown and exit_code == self.exit_code:
            return None
        return f"$ {self.command}exited with {exit_code}, and printed:\n{output}"


def _plain(text):
    text = re.sub(r"\b[0-9a-f]{7,}\b|\d[\d,.]*", "0", re.sub("─+", "─", text))
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def steps_of(page):
    steps = []
    for language, block in _BLOCK.findall(page.read_text()):
        if language == "sh":
            steps += [Step(block, it) for it in re.findall(_COMMAND, block)]
        else:
            pairs = re.findall(rf"^\$ ({_COMMAND})((?:(?!\$ ).*\n)*)", block, re.M)
            steps += [Step(block, *it) for it in pairs]
    return steps


def follow(steps, folder, environment):
    """What went otherwise than the guide says. Only stdout is compared, as stderr has progress."""
    script = "".join(f'{step.command}echo "{_END} $?"\n' for step in steps)
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    results = re.findall(rf"(.*?){_END} (\d+)\n", done.stdout, re.S)
    assert len(results) == len(steps), done.stdout + done.stderr
    found = (
        it.problem_with(out, int(code)) for it, (out, code) in zip(steps, results, strict=True)
    )
    problems = [it for it in found if it]
    return [*problems, done.stderr[-3000:]] if problems else []
