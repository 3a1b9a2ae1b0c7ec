"""A half-typed line costs a file none of its other facts, in any language that has brackets."""

from pathlib import Path

import pytest

from tests.extractor.support import facts_of
from thrice.extractor.indexing.index import index

METHODS = "{first} {{\n    LINE\n    two();\n  }}\n  {second} {{\n    one();\n  }}\n"
FUNCTIONS = METHODS.replace("\n  ", "\n")
TYPED = {"first": "void one()", "second": "void two()"}


def named(keyword):
    return {"first": f"{keyword} one()", "second": f"{keyword} two()"}


SOURCES = {
    "a.c": FUNCTIONS.format(**TYPED),
    "a.cpp": "namespace n {\nclass A {\n  " + METHODS.format(**TYPED) + "};\n}\n",
    "A.cs": "class A {\n  " + METHODS.format(**TYPED) + "}\n",
    "A.java": "class A {\n  " + METHODS.format(**TYPED) + "}\n",
    "A.kt": "class A {\n  " + METHODS.format(**named("fun")) + "}\n",
    "a.go": "package a\n" + FUNCTIONS.format(**named("func")),
    "a.rs": "mod m {\n  " + METHODS.format(**named("fn")) + "}\n",
    "a.php": "<?php\n" + FUNCTIONS.format(**named("function")),
    "a.ts": "namespace n {\n  " + METHODS.format(**named("function")) + "}\n",
    "A.scala": "class A {\n  " + METHODS.format(**named("def")).replace("() {", "() = {") + "}\n",
    "a.swift": "class A {\n  " + METHODS.format(**named("func")) + "}\n",
    "a.dart": "class A {\n  " + METHODS.format(**TYPED) + "}\n",
    "a.py": "class A:\n  def one(s):\n    LINE\n    s.two()\n  def two(s):\n    s.one()\n",
    "a.rb": "class A\n  def one\n    LINE\n    two\n  end\n  def two\n    one\n  end\nend\n",
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("line", ["broken(1, [", "if (x) {", 'f("(", g('])
def test_only_the_broken_line_is_lost(tmp_path: Path, name: str, line: str) -> None:
    whole = facts_of(tmp_path, {name: SOURCES[name].replace("LINE", "")})
    assert [fact["name"] for fact in whole if fact["kind"] == "call"] == ["two", "one"]
    assert facts_of(tmp_path, {name: SOURCES[name].replace("LINE", line)}) == whole
    (entry,) = index(str(tmp_path), cpus=1).census
    number = SOURCES[name].partition("LINE")[0].count("\n") + 1
    assert (entry.reason, entry.line) == ("syntax_error", number)
