"""What could not be checked is no pass."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.extractor.support import Files, write
from thrice.extractor.commands.cli import main
from thrice.extractor.model import limits

BEFORE = {"p/a.py": "from p import b\n", "p/b.py": "", "z.py": ""}
CYCLE = "from p import a\n"
PADDING = "#\n" * limits.SOURCE_BYTES
RULE = (
    "version = 1\n[[component]]\nname = 'p'\npaths = ['p']\n{}\n"
    "[[rule]]\nname = 'alone'\nfrom = ['p']\nallow_only = []\nreason = 'So it is.'\n"
)


@pytest.mark.parametrize(
    ("change", "unread"),
    [
        ({"p/b.py": CYCLE + PADDING}, "p/b.py is not read (too_large)"),
        ({"p/b.py": CYCLE + "#" * 20_000}, "p/b.py is not read (minified)"),
        ({"p/b.py": CYCLE + "#" + "\0" * 99}, "p/b.py is not read (binary)"),
        ({"p/b.py": CYCLE, ".gitignore": "b.py"}, "p/b.py is not read (ignored)"),
        ({"p/b.py": CYCLE, "p/pyvenv.cfg": ""}, "p/ is not read (dependencies)"),
        (
            {"p/b.py": "from p import c", "p/c.py": CYCLE + PADDING},
            "p/c.py is not read (too_large)",
        ),
    ],
)
def test_a_cycle_in_a_file_that_is_not_read_does_not_pass(
    tmp_path: Path, capsys: pytest.CaptureFixture[str], change: Files, unread: str
) -> None:
    pin, check = ["baseline", "pin", str(tmp_path)], ["check", str(tmp_path), "--fail-on=cycles"]
    write(tmp_path, BEFORE)
    main(pin)
    write(tmp_path, change)
    assert main(check) == 3
    assert f"warning: {unread}" in capsys.readouterr().out
    assert (main(pin), main(check)) == (0, 0)


def test_deleted_files_and_new_build_products_pass(tmp_path: Path) -> None:
    main(["baseline", "pin", str(write(tmp_path, BEFORE | {".gitignore": "out/"}))])
    (tmp_path / "z.py").unlink()
    write(tmp_path, {"out/a.py": "", "a.min.js": "a;" * 20_000, "film.ts": "\0" * 99})
    assert main(["check", str(tmp_path), "--fail-on=cycles"]) == 0


def test_violations_that_hide_their_architecture_do_not_pass(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    layers = ("adapters", "application", "domain", "ports")
    files = {f"{layer}/{name}.py": "" for layer in layers for name in "abc"}
    main(["baseline", "pin", str(write(tmp_path, files | {"adapters/a.py": "import domain.a"}))])
    write(tmp_path, {f"domain/{name}.py": "import adapters.b" for name in "abc"})
    assert main(["check", str(tmp_path), "--fail-on=layers"]) == 3
    assert "hexagonal is no longer recognised" in capsys.readouterr().out


def test_constraints_does_not_pass_a_governed_file_that_is_not_read(tmp_path: Path) -> None:
    files = BEFORE | {"p/c.py": "import z\n" + PADDING, "thrice-graph.toml": RULE.format("")}
    assert main(["constraints", str(write(tmp_path, files))]) == 2
    write(tmp_path, {"thrice-graph.toml": RULE.format("exclude = ['p/c.py']")})
    assert main(["constraints", str(tmp_path)]) == 0


def test_a_plan_sees_the_cycle_that_its_diff_uncovers(tmp_path: Path) -> None:
    repo = write(tmp_path / "repo", BEFORE | {"p/b.py": CYCLE, ".gitignore": "b.py\n"})
    write(tmp_path, {"diff": "--- a/.gitignore\n+++ b/.gitignore\n@@ -1 +1 @@\n-b.py\n+c.py\n"})
    assert main(["plan", "--repo", str(repo), "--patch", str(tmp_path / "diff")]) == 1


def test_a_reader_that_has_left_does_not_change_the_exit_code(tmp_path: Path) -> None:
    write(tmp_path, {"thrice-graph.toml": "version = 1\nnonsense = 1\n"})
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "thrice.extractor", "index", str(tmp_path)]
    with open(writer, "wb") as pipe:
        assert subprocess.run(command, stdout=pipe, stderr=pipe).returncode == 2


def test_pinning_overwrites_nothing_through_a_link_of_the_repositorys(tmp_path: Path) -> None:
    write(tmp_path, {"mine": "kept", "repo/.thrice/other": ""})
    (tmp_path / "repo/.thrice/baseline.json").symlink_to(tmp_path / "mine")
    assert main(["baseline", "pin", str(tmp_path / "repo")]) == 2
    assert (tmp_path / "mine").read_text() == "kept"
