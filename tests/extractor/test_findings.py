"""Import cycles are found between files and between packages, each with a witness."""

import json
import random
from pathlib import Path
from typing import Any

import pytest

from tests.extractor.support import Files, outputs, write
from thrice.extractor.indexing.index import index
from thrice.extractor.model.cycles import find_cycles
from thrice.extractor.model.facts import ImportFact, ModuleFact


def findings_of(repo: Path, files: Files) -> list[dict[str, Any]]:
    index(str(write(repo, files)), cpus=1)
    document = json.loads(outputs(repo)[1])
    assert document["schema_version"] == 1
    return list(document["findings"])


def test_two_files_that_import_each_other_are_a_cycle(tmp_path: Path) -> None:
    files = {"a.py": "import b", "b.py": "\nimport a", "c.py": "import a"}
    assert findings_of(tmp_path, files) == [
        {
            "id": "file_cycle:622ee27f8dca0f8a",
            "kind": "file_cycle",
            "members": ["a.py", "b.py"],
            "witness": [
                {"source": "a.py", "target": "b.py", "file": "a.py", "line": 1},
                {"source": "b.py", "target": "a.py", "file": "b.py", "line": 2},
            ],
        }
    ]


def test_packages_can_form_a_cycle_that_no_files_do(tmp_path: Path) -> None:
    files = {"p/a.ts": "import '../q/b'", "p/z.ts": "", "q/b.ts": "", "q/y.ts": "import '../p/z'"}
    [finding] = findings_of(tmp_path, files)
    assert (finding["kind"], finding["members"]) == ("package_cycle", ["p", "q"])
    assert finding["witness"] == [
        {"source": "p", "target": "q", "file": "p/a.ts", "line": 1},
        {"source": "q", "target": "p", "file": "q/y.ts", "line": 1},
    ]


def test_a_test_does_not_tie_its_package_into_a_cycle(tmp_path: Path) -> None:
    files = {"p/a.ts": "import '../q/b'", "q/b.ts": "", "q/b.test.ts": "import '../p/a'"}
    assert findings_of(tmp_path, files) == []


def test_identity_survives_moved_lines_and_changes_with_the_members(tmp_path: Path) -> None:
    def identity(files: Files) -> str:
        return str(findings_of(tmp_path, files)[0]["id"])

    first = identity({"a.py": "import b", "b.py": "import a"})
    assert identity({"a.py": "x = 1\n\nimport b"}) == first
    assert identity({"b.py": "import c", "c.py": "import a"}) != first


@pytest.mark.parametrize(
    ("name", "source", "is_cycle"),
    [
        ("b.py", "if TYPE_CHECKING:\n    from a import A", False),
        ("b.py", "if t.TYPE_CHECKING:\n    pass\nelse:\n    from a import A", True),
        ("b.py", "def f():\n    from a import A", True),
        ("b.ts", "import type { A } from './a'", False),
        ("b.ts", "import { type A } from './a'", False),
        ("b.ts", "import { A } from './a'; let a: A", False),
        ("b.ts", "import * as a from './a'; let x: a.A", False),
        ("b.ts", "export type { A } from './a'", False),
        ("b.ts", "export type * from './a'", False),
        ("b.ts", "export { I } from './a'", False),
        ("b.ts", "let a: import('./a').A", False),
        ("b.ts", "import { A } from './a'; class B implements A {}", False),
        ("b.ts", "import { A } from './a'; class B extends A {}", True),
        ("b.ts", "import { A } from './a'; let a: A = new A()", True),
        ("b.ts", "import { type I, A } from './a'; export { A }", True),
    ],
)
def test_type_imports_do_not_count(tmp_path: Path, name: str, source: str, is_cycle: bool) -> None:
    files = {
        "a.py": "import b\nclass A: ...",
        "a.ts": "import './b'\nexport class A {}\nexport interface I {}",
        name: source,
    }
    assert len(findings_of(tmp_path, files)) == is_cycle


def cycles_in(edges: list[tuple[str, str]]) -> list[tuple[str, ...]]:
    modules = [ModuleFact("module", "x", file, 1, file, ".") for edge in edges for file in edge]
    imports = [ImportFact("import", "x", a, 1, b, "resolved", b) for a, b in edges]
    findings = find_cycles(modules, imports)
    for finding in findings:
        steps = [(step.source, step.target) for step in finding.witness]
        assert set(steps) <= set(edges)
        assert [a for a, _ in steps[1:] + steps[:1]] == [b for _, b in steps]
    return [finding.members for finding in findings]


def test_cycles_are_the_groups_that_reach_one_another() -> None:
    chance, nodes = random.Random(0), "abcdefgh"
    for _ in range(300):
        edges = [(chance.choice(nodes), chance.choice(nodes)) for _ in range(11)]
        reach = set(edges)
        for via in nodes:
            reach |= {(a, b) for a in nodes for b in nodes if {(a, via), (via, b)} <= reach}
        groups = {tuple(b for b in nodes if {(a, b), (b, a)} <= reach) for a in nodes}
        assert cycles_in(edges) == sorted(group for group in groups if len(group) > 1)


def test_a_very_long_cycle_is_found() -> None:
    files = [f"{number:05}" for number in range(5000)]
    assert cycles_in(list(zip(files, files[1:] + files[:1], strict=True))) == [tuple(files)]
