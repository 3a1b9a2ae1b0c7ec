"""Each language's fixture gives exactly the facts listed beside it.

After a deliberate change, run these with UPDATE_EXPECTED=1 and read the difference in git.
"""

import json
import os
from pathlib import Path
from typing import Any

import pytest

from tests.extractor.support import FIXTURES, facts_of, fixture_files
from thrice.extractor.model.language import all_languages


def render(fact: dict[str, Any]) -> str:
    """Every field of a fact, on a line short enough to review."""
    rest = dict(fact)
    file, language, line, kind = (rest.pop(key) for key in ("file", "language", "line", "kind"))
    words = [rest.pop("name")] if "name" in rest else []
    for key, value in rest.items():
        text = value.replace(file, "~") if isinstance(value, str) else json.dumps(value)
        words.append(key if value is True else f"{key}={text}")
    heading = f"\n{file} ({language})\n" if kind == "module" else ""
    return f"{heading}{line:4} {kind} {' '.join(words)}\n"


@pytest.mark.parametrize("language", sorted({language.name for language in all_languages()}))
def test_the_fixture_gives_its_expected_facts(tmp_path: Path, language: str) -> None:
    actual = "".join(map(render, facts_of(tmp_path, fixture_files(language)))).lstrip("\n")
    expected = FIXTURES / language / "expected.txt"
    if os.environ.get("UPDATE_EXPECTED"):
        expected.write_text(actual, encoding="utf-8")
    assert actual == expected.read_text(encoding="utf-8")


def test_facts_have_the_documented_fields(tmp_path: Path) -> None:
    files = {"a.py": "from b import f\nf(x)\n", "b.py": "def f(): ...\n"}
    a, b = {"language": "python", "file": "a.py"}, {"language": "python", "file": "b.py"}
    use = {"name": "f", "source": "a.py", "target": "b.py:f"}
    imported = {"name": "b", "resolution": "resolved", "target": "b.py", "names": ["f"]}
    symbol = {"id": "b.py:f", "qualified_name": "b.f", "symbol_kind": "function", "parent": "b.py"}
    assert facts_of(tmp_path, files) == [
        {"kind": "module", **a, "line": 1, "name": "a", "package": "."},
        {"kind": "unresolved", **a, "line": 1, "names": {"x": 1}},
        {"kind": "import", **a, "line": 1, **imported},
        {"kind": "import_use", **a, "line": 1, **use},
        {"kind": "call", **a, "line": 2, **use},
        {"kind": "module", **b, "line": 1, "name": "b", "package": "."},
        {"kind": "symbol", **b, "line": 1, "name": "f", **symbol},
    ]
