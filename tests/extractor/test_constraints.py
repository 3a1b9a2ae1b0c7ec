"""Declared rules: what breaches them, what is a mistake in them, and how the gate grades them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractor.declared import COMPONENTS, CONFIG, LAYERS, Repo, config, steps
from tests.extractor.support import Files, mutate, outputs, write
from tests.extractor.test_docs import DOCS, words_in
from thrice.extractor.constraints.declarations import ComponentFact, RuleFact, selects
from thrice.extractor.constraints.loading import load_declarations
from thrice.extractor.gate.overview import Overview
from thrice.extractor.indexing.index import current_facts
from thrice.extractor.model.cycles import cycles_in, tour_of
from thrice.extractor.model.facts import ImportFact
from thrice.extractor.sources.config import Config
from thrice.extractor.sources.inventory import take_inventory

UPWARD = {"domain/cart.py": "def total(): ...\nimport web.views\n"}
PAGE = """---
title: Store
thrice-graph:
  version: 1
  component:
    - name: db
      paths: [store]
  rule:
    - name: alone
      from: db
      allow_only: []
      reason: >
        It is to become
        a service.
---
# The store
"""
GATE = "check --fail-on constraints"


@pytest.fixture
def repo(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> Repo:
    return Repo(tmp_path, capsys)


@pytest.mark.parametrize(
    ("rule", "files", "expected"),
    [
        (LAYERS, {}, []),
        (LAYERS, UPWARD, ["domain/cart.py:2 web/views.py"]),
        ('layers = [["web", "domain"], "store"]', {}, ["web/views.py:1 domain/cart.py"]),
        (LAYERS, {"domain/test_cart.py": "import web.views"}, []),
        (
            f"{LAYERS}\ninclude_tests = true",
            {"domain/test_cart.py": "import web.views"},
            ["domain/test_cart.py:1 web/views.py"],
        ),
        (
            LAYERS,
            {"domain/a.js": "import '../web/a.css'", "web/a.css": ""},
            ["domain/a.js:1 web/a.css"],
        ),
        (LAYERS, {"domain/README.md": "[a](../web/views.py)"}, []),
        (
            LAYERS,
            {"web/page.rb": "module Shop\nclass Page; end\nend", "domain/a.rb": "\nShop::Page.new"},
            ["domain/a.rb:2 web/page.rb"],
        ),
        (LAYERS, {"web/a.rb": "module Shop; end", "domain/b.rb": "module Shop; end\nShop"}, []),
        (
            LAYERS,
            {
                "go.mod": "module m",
                "web/w.go": "package web\nfunc F() {}",
                "domain/a.go": 'package domain\nimport "m/web"\nfunc a() { web.F() }',
                "domain/b.go": 'package domain\nimport _ "m/web"',
            },
            ["domain/a.go:3 web/w.go", "domain/b.go:2 web/"],
        ),
        (
            'from = ["domain", "store"]\nforbid = "http"',
            {"domain/a.py": "import requests_mock\nfrom requests.auth import A\nimport requests"},
            ["domain/a.py:2 requests", "store/db.py:1 requests"],
        ),
        (
            'from = "web"\nallow_only = "domain"',
            {"web/a.py": "import os, web.views, domain.cart\nimport store.db\nimport tool"},
            ["web/a.py:2 store/db.py", "web/a.py:3 tool.py"],
        ),
        ('no_cycles = ["web", "domain", "store"]', {}, []),
        (
            'no_cycles = ["web", "domain", "store"]',
            {"domain/a.py": "import store.db", "store/b.py": "import web.views"},
            ["domain/a.py:1 store", "store/b.py:1 web", "web/views.py:1 domain"],
        ),
    ],
)
def test_what_is_a_breach(repo: Repo, rule: str, files: Files, expected: list[str]) -> None:
    code, said = repo.run("constraints", {**config(rule), **files})
    assert (code, steps(said["breaches"]), said["errors"]) == (bool(expected), expected, [])


def test_the_manuals_example_gives_what_it_shows(repo: Repo) -> None:
    manual = (DOCS / "constraints.md").read_text(encoding="utf-8")
    example, shown = re.findall(r"(?s)```toml\n(.*?)```.*?constraints \.\n(.*?\n)\n", manual)[0]
    files = {CONFIG: example, "domain/cart.py": "import web.views\ndef total(): ..."}
    assert repo.text("constraints", files) == (1, re.sub(r"(?m)^    ", "", shown))


def test_an_import_that_cannot_be_judged_is_counted(repo: Repo) -> None:
    files = config(LAYERS) | {
        "domain/a.py": "from .gone import x",
        "store/a.py": "from .no import x",
    }
    assert repo.run("constraints", files)[1]["unresolved_imports"] == 1


def test_a_page_declares_facts_without_a_config(repo: Repo) -> None:
    code, said = repo.run("constraints", {"a.intent.md": PAGE, "store/a.py": "import tool"})
    place = {"language": "markdown", "file": "a.intent.md"}
    component = {"kind": "component", **place, "line": 6, "name": "db", "paths": ["store"]}
    rule = {"kind": "rule", **place, "line": 9, "name": "alone", "rule_kind": "allow_only"}
    rule |= {"reason": "It is to become a service.", "sources": ["db"]}
    assert (code, steps(said["breaches"])) == (1, ["store/a.py:1 tool.py"])
    assert [it for it in repo.facts() if it["kind"] in ("component", "rule")] == [component, rule]


def test_facts_stay_in_order_and_are_the_same_warm(repo: Repo) -> None:
    repo.run("index", config(LAYERS) | UPWARD | {"a.intent.md": PAGE})
    cold, places = outputs(repo.path), [(it["file"], it["line"]) for it in repo.facts()]
    repo.run("index")
    assert (outputs(repo.path), places) == (cold, sorted(places))


@pytest.mark.parametrize("file", [CONFIG, "a.intent.md"])
def test_an_edit_to_the_declarations_makes_the_index_stale(repo: Repo, file: str) -> None:
    files = config(LAYERS) | {"a.intent.md": PAGE}
    repo.run("index", files)
    repo.run("references total", {file: re.sub("Because|It is", "Anew", files[file])})
    facts = map(json.loads, current_facts(str(repo.path)).splitlines())
    assert [it["file"] for it in facts if "Anew" in it.get("reason", "")] == [file]


def test_a_repository_that_declares_nothing_loads_none_of_this(repo: Repo) -> None:
    script = (
        "import sys; from thrice.extractor.commands.cli import main;"
        "main(['baseline', 'pin', sys.argv[1]]); main(['check', sys.argv[1]]);"
        "print([it for it in sys.modules if '.constraints' in it or '.providers' in it])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, repo.path], text=True)
    assert printed.splitlines()[-1] == "[]"
    baseline = json.loads((repo.path / ".thrice/baseline.json").read_bytes())
    assert " ".join(baseline) == "baseline_version extractor_version config_digest findings facts"
    assert [repo.run(it)[0] for it in ("constraints", "constraints lint", GATE)] == [2, 2, 2]


@pytest.mark.parametrize(
    ("selector", "selected"),
    [
        ("a", ["a/b.py", "a/[id]/c.ts"]),
        ("*.py", ["ab.py"]),
        ("**/*.py", ["a/b.py", "ab.py"]),
        ("a/[id]", ["a/[id]/c.ts"]),
        ("*/[id]/**", ["a/[id]/c.ts"]),
        (".", ["a/b.py", "a/[id]/c.ts", "ab.py"]),
    ],
)
def test_selectors(selector: str, selected: list[str]) -> None:
    assert [it for it in ("a/b.py", "a/[id]/c.ts", "ab.py") if selects(selector, it)] == selected


def test_lint_gives_every_mistake_with_its_line(repo: Repo) -> None:
    text = """version = 1
[[component]]
name = "web"
paths = [
    ".\\\\web/",  # as Windows spells it
    "wbe",
]
[[component]]
name = "all"
paths = "."
exclude = "none"
[[ "component" ]]
name = "web"
path = "store"
[[rule]]
name = "a"
layers = ["web",
          "alll"]
[[rule]]
name = "b"
reason = 3
forbid = []
"""
    nowhere = " Paths start at the repository's root, and ignored files do not count."
    code, out = repo.text("constraints lint", {CONFIG: text, "stray.md": PAGE})
    assert (code, out.replace(f"{CONFIG}:", "").splitlines()) == (
        1,
        [
            f'6: Component "web": "wbe" in `paths` matches no file.{nowhere}',
            f'11: Component "all": "none" in `exclude` matches no file of the component.{nowhere}',
            '13: Component "web": 2 has this name too. Rename one.',
            '14: Component "web": unknown key "path". Did you mean "paths"?',
            '15: Rule "a": `reason` is missing. Add it.',
            '18: Rule "a": there is no component "alll". Did you mean "all"?',
            '19: Rule "b": `from` is missing. Name the components that it limits.',
            '21: Rule "b": `reason` should be text. Put it in quotes.',
            '22: Rule "b": `forbid` has an empty list. Fill it in or remove it.',
            "stray.md:3: This page is not read. End its name in .intent.md, or, if"
            " thrice-graph.toml has `pages`, add it there.",
            "files: 1, components: 2, rules: 0, mistakes: 10",
        ],
    )
    assert not (repo.path / ".thrice").exists()


@pytest.mark.parametrize(
    ("files", "line", "cause"),
    [
        ({CONFIG: "version = 1\n\nname = “a”"}, 3, "Not valid TOML"),
        ({CONFIG: "version = 1\na = [\n"}, 2, "Not valid TOML"),
        ({CONFIG: "a = " + "[" * 5000}, 1, "nested too deeply"),
        ({CONFIG: bytes(99)}, 1, "not text"),
        ({CONFIG: ""}, 1, "`version` is missing"),
        ({CONFIG: "\nversion = 2\nnew = 1"}, 2, "Version 2 is not"),
        ({f"{CONFIG}/a.txt": ""}, 1, "A folder, link or pipe"),
        ({CONFIG: 'version = 1\npages = "docs"'}, 2, "matches no file"),
        (config('layers = ["web"]'), 11, "nothing can breach it"),
        (config('layers = ["web", "store", "web"]'), 11, "in two layers"),
        (config('from = "web"\nallow_only = "http"'), 12, "only `forbid` can"),
        (config(f'{LAYERS}\nforbid = "web"'), 8, "give it one of"),
        (config(f'{LAYERS}\ninclude_tests = "no"'), 12, "true or false"),
        ({CONFIG: config(LAYERS)[CONFIG].replace('s = "web"', 's = "."')}, 11, "is in both"),
        (
            {"a.intent.md": PAGE.replace("[store]", "[tests]"), "tests/a.py": ""},
            11,
            "holds only tests",
        ),
        ({"a.intent.md": "# Title"}, 1, "declares nothing"),
        ({"a.intent.md": "\n" + PAGE.replace("---\n#", "#")}, 2, "does not end"),
        ({"a.intent.md": PAGE.replace("      paths", "\tpaths")}, 7, "Not valid YAML"),
        ({"a.intent.md": PAGE.replace("  rule:", "  component:")}, 8, "is there twice"),
        ({"a.intent.md": PAGE.replace("[store]", "[&a store, *a]")}, 7, "aliases"),
        ({"a.intent.md": PAGE.replace("---\n#", "  provider: {}\n---\n#")}, 15, "Unknown key"),
        ({"a.intent.md": "+++\n[thrice-graph]\nversion = 1\nrules = 1\n+++"}, 4, '"rule"?'),
    ],
)
def test_a_mistake_is_named_and_costs_no_fact_of_the_code(
    repo: Repo, files: Files, line: int, cause: str
) -> None:
    repo.run("index")
    before = repo.facts()
    code, receipt = repo.run("index", files)
    [mistake] = receipt["mistakes"]
    assert (code, mistake["line"], cause in mistake["message"]) == (2, line, True)
    assert repo.stderr == f"thrice-graph: {mistake['file']}:{line}: {mistake['message']}\n"
    assert [it for it in repo.facts() if it in before] == before
    assert repo.run("constraints lint")[1]["mistakes"] == [mistake]
    assert [repo.run(it)[0] for it in ("constraints", "baseline pin")] == [2, 2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_mean_the_same(repo: Repo, encoding: str) -> None:
    files = config(LAYERS, "é") | {"a.intent.md": PAGE}
    plain = repo.run("constraints", files)
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    assert repo.run("constraints", saved) == plain


def test_a_reason_may_have_joined_emoji(repo: Repo) -> None:
    reason = "Ask \U0001f468\u200d\U0001f527"
    said = repo.run("constraints", {CONFIG: config(LAYERS)[CONFIG].replace("Because.", reason)})[1]
    assert [it["reason"] for it in said["rules"]] == [reason]


def test_no_damage_to_the_files_is_a_crash(repo: Repo) -> None:
    text = config(LAYERS)[CONFIG].encode()
    root = bytes(write(repo.path, {"a.intent.md": PAGE}))
    inventory = take_inventory(root)

    @settings(derandomize=True, deadline=None, max_examples=150)
    @given(st.randoms(use_true_random=True))
    def damage(chance) -> None:
        write(repo.path, {"a.intent.md": mutate(chance, PAGE.encode())})
        declared = load_declarations(root, inventory, Config(content=mutate(chance, text)))
        assert all(it.line > 0 and it.message for it in declared.mistakes)
        assert all(name in declared.components for it in declared.rules for name in it.named())

    damage()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.permutations("abcde").map(lambda it: it[:2]), min_size=4, max_size=12))
def test_a_tour_is_a_real_round_trip_through_every_member(edges: list[list[str]]) -> None:
    fact = ImportFact("import", "x", "f", 1, "n", "resolved")
    graph = {a: {b: fact for source, b in edges if source == a} for a, _ in edges}
    for members in cycles_in(graph):
        tour = tour_of(graph, members)
        assert [it.source for it in tour[1:] + tour[:1]] == [it.target for it in tour]
        assert all([it.source, it.target] in edges for it in tour)
        assert {it.target for it in tour} == set(members)


def test_the_gate_grades_only_new_breaches(repo: Repo) -> None:
    repo.run("baseline pin", config(LAYERS) | UPWARD)
    moved = {CONFIG: "\n" + config(LAYERS)[CONFIG].replace("Because", "For"), "tool.py": "x = 1"}
    assert repo.run(GATE, moved)[0] == 0
    code, out = repo.text(GATE, {"domain/new.py": "from web import views"})
    assert (code, out.splitlines()[:3]) == (
        1,
        [
            'error: Dependency that a rule forbids: domain/new.py, web/views.py. Rule "r": For.',
            "  domain/new.py:1 uses web/views.py",
            "facts: 4 added, 1 removed; files changed: 3",
        ],
    )
    assert repo.run("check --fail-on layers")[0] == 0


def test_a_cycle_of_components_is_a_regression_if_it_grows(repo: Repo) -> None:
    grown = {"store/a.py": "import web.views", "web/a.py": "import store.db"}
    repo.run("baseline pin", config('no_cycles = ["web", "domain", "store"]') | UPWARD)
    code, said = repo.run(GATE, grown)
    [cycle] = [it for it in said["regressions"] if it["fails"]]
    assert (code, cycle["change"], cycle["new_members"]) == (1, "grew", ["store"])
    repo.run("baseline pin")
    assert repo.run(GATE, {"store/a.py": ""})[0] == 0


@pytest.mark.parametrize(
    ("before", "after", "change", "breaches"),
    [
        ({}, config(LAYERS), "added", 1),
        (config(LAYERS), {CONFIG: COMPONENTS}, "removed", 0),
        (config(LAYERS), config('layers = ["web", "store"]'), "changed", 0),
        (
            config(LAYERS),
            {CONFIG: config(LAYERS)[CONFIG].replace('s = "domain"', 's = "tool.py"')},
            "changed",
            0,
        ),
    ],
)
def test_a_changed_rule_neither_passes_nor_blames(
    repo: Repo, before: Files, after: Files, change: str, breaches: int
) -> None:
    repo.run("baseline pin", {**UPWARD, **before})
    code, said = repo.run(GATE, after)
    assert (code, said["regressions"], said["mended"], said["rule_changes"]) == (
        3,
        [],
        [],
        [{"rule": "r", "change": change, "breaches": breaches}],
    )
    assert repo.run("check --fail-on cycles")[0] == 0
    cycle = {"a.py": "import b", "b.py": "import a"}
    assert repo.run("check --fail-on cycles,constraints", cycle)[0] == 1


def test_renaming_a_folder_does_not_switch_its_rules_off(repo: Repo) -> None:
    repo.run("baseline pin", config(LAYERS))
    (repo.path / "domain").rename(repo.path / "core")
    code, said = repo.run(GATE)
    assert (code, said["status"], "matches no file" in repo.stderr) == (2, "error", True)


def test_our_own_rules_catch_planted_breaches(repo: Repo) -> None:
    for name in (CONFIG, "pyproject.toml"):
        shutil.copy(DOCS.parents[1] / name, repo.path)
    parts = ("checks", "cli", "cluster", "jobs", "images", "corpus", "results", "extractor")
    assert repo.run("constraints", {f"{it}/a.py": "" for it in parts})[0] == 0
    planted = {
        "results/a.py": "from thrice.jobs import a",
        "corpus/a.py": "import thrice.images.a",
        "jobs/a.py": "def f():\n    import ray.util",
        "cli/a.py": "from thrice.extractor.a import x",
        "extractor/a.py": "import thrice.results.a",
    }
    code, said = repo.run("constraints", planted)
    assert (code, steps(said["breaches"])) == (
        1,
        [
            "corpus/a.py:1 images/a.py",
            "results/a.py:1 jobs/a.py",
            "jobs/a.py:2 ray",
            "cli/a.py:1 extractor/a.py",
            "extractor/a.py:1 results/a.py",
        ],
    )


def test_the_manual_has_every_key() -> None:
    assert set(Overview.__struct_fields__) - words_in("constraints.md") == set()
    fields = {*ComponentFact.__struct_fields__, *RuleFact.__struct_fields__}
    assert fields - words_in("facts.md") == set()
