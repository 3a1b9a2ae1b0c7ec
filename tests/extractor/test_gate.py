"""`baseline pin`, then `check`: only what a change introduced is reported."""

import json
import random
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from tests.extractor.support import Files, write
from tests.extractor.test_docs import words_in
from thrice.extractor.commands.cli import main
from thrice.extractor.gate.baseline import Baseline, BaselineFinding
from thrice.extractor.gate.check import ChangedFile, Report, RuleChange
from thrice.extractor.gate.policies import POLICIES, RULES
from thrice.extractor.gate.regressions import Regression, introduced, mended, with_new_witnesses
from thrice.extractor.model import limits
from thrice.extractor.model.cycles import find_cycles, import_graphs
from thrice.extractor.model.facts import ImportFact, ModuleFact
from thrice.extractor.model.findings import Finding, WitnessStep

Run = Callable[..., tuple[int, Any]]

TWO_CYCLES = {"a.py": "import b", "b.py": "import a", "x.py": "import y", "y.py": "import x"}
THREE = {"a.py": "import b", "b.py": "import a, c", "c.py": "import b"}


@pytest.fixture
def run(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> Run:
    """Write these files to the repository, and run a command on it."""

    def run(command: str, files: Files | None = None) -> tuple[int, Any]:
        repo = write(tmp_path / "repo", files or {})
        code = main([*command.split(), str(repo), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run


def changes(run: Run, before: Files, after: Files) -> list[str]:
    run("baseline pin", before)
    code, report = run("check --fail-on cycles", after)
    assert code == bool(report["regressions"])
    return [
        " ".join([it["kind"], it["change"], *it["new_members"], *(a["kind"] for a in it["also"])])
        for it in report["regressions"]
    ]


def test_moved_lines_change_nothing(run: Run) -> None:
    files = TWO_CYCLES | {"f.py": "def f(): ...\ndef g(): f()\n"}
    assert run("baseline pin", files)[1]["findings"] == 2
    moved = {"a.py": "\n" * 20 + "import b", "f.py": "def g(): f()\n\ndef f(): ...\n"}
    assert run("check --fail-on cycles,layers", moved) == (
        0,
        {
            "status": "pass",
            "fail_on": ["cycles", "layers"],
            "regressions": [],
            "mended": [],
            "baseline_findings": 2,
            "facts_added": 0,
            "facts_removed": 0,
            "files": [],
            "rule_changes": [],
            "unchecked": [],
            "errors": [],
        },
    )


def test_facts_are_counted_for_each_file(run: Run, tmp_path: Path) -> None:
    odd = 'é,"line":1.py'
    run("baseline pin", {"a.py": "def f(): ...\nf()\nx = 1", odd: "y = 1"})
    (tmp_path / "repo" / odd).unlink()
    report = run("check", {"a.py": "def f(): ...\nf()\nf()\nz = 1"})[1]
    assert (report["facts_added"], report["facts_removed"]) == (2, 3)
    assert report["files"] == [
        {"file": "a.py", "facts_added": 2, "facts_removed": 1},
        {"file": odd, "facts_added": 0, "facts_removed": 2},
    ]


def test_nothing_fails_without_its_policy(run: Run) -> None:
    run("baseline pin")
    results = [run(f"check {flag}", THREE) for flag in ("", "--fail-on layers", "--fail-on cycles")]
    assert [(code, [it["fails"] for it in said["regressions"]]) for code, said in results] == [
        (0, [False]),
        (0, [False]),
        (1, [True]),
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (TWO_CYCLES, {"m.py": "import n", "n.py": "import m"}, ["file_cycle new m.py n.py"]),
        (TWO_CYCLES, THREE, ["file_cycle grew c.py"]),
        (
            TWO_CYCLES,
            {"a.py": "import b, x", "y.py": "import x, a"},
            ["file_cycle merged x.py y.py"],
        ),
        (THREE, {"c.py": ""}, []),
        (THREE, {"c.py": "import a, b"}, []),
        (THREE, {"b.py": "import a, d", "d.py": "import b"}, ["file_cycle grew d.py"]),
        (TWO_CYCLES | {"a.py": "import b, x", "y.py": "import x, a"}, TWO_CYCLES, []),
        (
            TWO_CYCLES,
            {"p/m.ts": "import '../q/n'", "q/n.ts": "import '../p/m'"},
            ["file_cycle new p/m.ts q/n.ts package_cycle"],
        ),
        (
            {"p/a.ts": "import '../r/a'", "r/a.ts": "import '../q/a'", "q/a.ts": ""},
            {"p/m.ts": "import '../q/n'", "q/n.ts": "import '../p/m'"},
            ["file_cycle new p/m.ts q/n.ts package_cycle"],
        ),
        (
            {"p/a.ts": "import '../q/b'", "q/b.ts": "", "p/z.ts": ""},
            {"q/y.ts": "import '../p/z'", "p/m.ts": "import './n'", "p/n.ts": "import './m'"},
            ["file_cycle new p/m.ts p/n.ts", "package_cycle new p q"],
        ),
        ({}, {"lib.rs": "mod a;\npub struct S;", "a.rs": "use super::S;"}, []),
        (
            {},
            {"lib.rs": "mod a; mod b;", "a.rs": "use super::b;", "b.rs": "use crate::a;"},
            ["file_cycle new a.rs b.rs"],
        ),
    ],
)
def test_what_is_a_regression(run: Run, before: Files, after: Files, expected: list[str]) -> None:
    assert changes(run, before, after) == expected


def test_a_cycle_is_a_regression_exactly_if_two_files_newly_reach_each_other() -> None:
    chance, nodes = random.Random(0), "abcdefg"
    modules = [ModuleFact("module", "x", node, 1, node, ".") for node in nodes]

    def pairs(findings: Any) -> set[tuple[str, str]]:
        return {(a, b) for it in findings for a in it.members for b in it.members if a != b}

    for _ in range(500):
        edges = [(chance.choice(nodes), chance.choice(nodes)) for _ in range(13)]
        imports = [ImportFact("import", "x", a, 1, b, "resolved", b) for a, b in edges]
        old, new = find_cycles(modules, imports[:10]), find_cycles(modules, imports[3:])
        known = [BaselineFinding(id=it.id, kind=it.kind, members=it.members) for it in old]
        graphs = import_graphs(modules, imports[3:])
        found = with_new_witnesses(introduced(known, new, ()), known, graphs, ())
        assert [it.id for it in found] == [it.id for it in new if pairs([it]) - pairs(old)]
        assert mended(known, new) == [it for it in known if not pairs([it]) & pairs(new)]
        for it in found:
            steps = [(step.source, step.target) for step in it.witness]
            assert set(steps) <= set(edges[3:]) and steps[0] not in pairs(old)
            assert [a for a, _ in steps[1:] + steps[:1]] == [b for _, b in steps]


def test_other_findings_go_by_identity() -> None:
    def violation(*files: str) -> Finding:
        step = WitnessStep(source=files[0], target=files[1], file=files[0], line=1)
        return Finding(id="".join(files), kind="layer_violation", members=files, witness=(step,))

    known = [
        BaselineFinding(id=it, kind="layer_violation", members=tuple(it)) for it in ("ab", "cd")
    ]
    now = [violation("a", "b"), violation("b", "a"), violation("d", "c")]
    assert [
        (it.id, it.policy, it.change, it.fails) for it in introduced(known, now, ["layers"])
    ] == [
        ("ba", "layers", "new", True),
        ("dc", "layers", "new", True),
    ]
    assert mended(known, now) == known[1:]


def test_a_committed_baseline_works_in_another_checkout(run: Run, tmp_path: Path) -> None:
    place = tmp_path / "repo/ci/baseline.json"
    run(f"baseline pin --baseline {place}", TWO_CYCLES)
    other = shutil.copytree(tmp_path / "repo", tmp_path / "other", ignore=lambda *_: [".thrice"])
    assert main(["baseline", "pin", str(other)]) == 0
    assert (other / ".thrice/baseline.json").read_bytes() == place.read_bytes()


@pytest.mark.parametrize(
    ("change", "code", "message"),
    [
        ({"extractor_version": "0" * 64}, 3, "was pinned with another extractor version"),
        ({"config_digest": "0" * 64}, 3, "was pinned with another config"),
        ({"baseline_version": 2, "facts": None}, 3, "has format 2"),
        ({"facts": None}, 2, "is damaged or not a baseline"),
    ],
)
def test_a_baseline_that_cannot_be_used_is_no_pass(
    run: Run, tmp_path: Path, change: dict[str, object], code: int, message: str
) -> None:
    assert "there is no baseline" in run("check")[1]["error"]
    place = Path(run("baseline pin")[1]["baseline"])
    place.write_text(json.dumps(json.loads(place.read_text()) | change))
    found, said = run("check")
    assert (found, message in said["error"]) == (code, True)


def test_another_limit_is_another_config(run: Run, monkeypatch: pytest.MonkeyPatch) -> None:
    run("baseline pin")
    monkeypatch.setattr(limits, "SOURCE_BYTES", 1)
    assert run("check")[0] == 3


def test_bad_usage_exits_2(run: Run, tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert run(f"baseline pin --baseline {tmp_path}")[0] == 2
    with pytest.raises(SystemExit, match="2"):
        run("check --fail-on cycle")
    assert '"cycle" is not a policy. Choose from cycles, layers' in capsys.readouterr().err


def test_the_report_points_at_the_import_that_was_added(
    run: Run, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    files = {"a.ts": "import './b'", "b.ts": "import './a'\nimport './[c d]'", "[c d].ts": ""}
    run("baseline pin", files)
    repo, sarif = write(tmp_path / "repo", {"[c d].ts": "\n\nimport './b'"}), tmp_path / "out.sarif"
    assert main(["check", str(repo), "--fail-on", "cycles", "--sarif", str(sarif)]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "error: Import cycle between files grew to 3 members, with [c d].ts.",
        "  [c d].ts:3 imports b.ts",
        "  b.ts:2 imports [c d].ts",
        "facts: 1 added, 0 removed; files changed: 1",
        "regressions: 1, mended: 0, in the baseline: 1",
        "fail (--fail-on cycles)",
    ]
    [result] = json.loads(sarif.read_text())["runs"][0]["results"]
    assert (result["ruleId"], result["level"], result["baselineState"]) == (
        "file_cycle",
        "error",
        "updated",
    )
    assert result["locations"] == [
        {
            "physicalLocation": {
                "artifactLocation": {"uri": "%5Bc%20d%5D.ts", "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": 3},
            },
            "message": {"text": r"\[c d\].ts imports b.ts"},
        }
    ]
    assert len(result["codeFlows"][0]["threadFlows"][0]["locations"]) == 2


def test_the_manual_has_every_key_and_policy() -> None:
    records = (Baseline, Report, ChangedFile, Regression, RuleChange)
    fields = {field for record in records for field in record.__struct_fields__}
    assert {*fields, *RULES, *POLICIES} - words_in("gate.md") == set()
