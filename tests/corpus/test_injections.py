"""The ratchet's files: where they go, and that the extractor's gate answers them rightly."""

import json

import pytest

from tests.extractor.support import FIXTURES, fixture_files
from tests.support.machine import ROOT, write
from thrice.checks import find_subject
from thrice.checks.ratchet.injections import (
    NoInjectionError,
    injection_for,
    languages,
    names_an_injected_module,
)
from thrice.corpus.tree import TreeFile
from thrice.extractor.commands.cli import main
from thrice.extractor.model.language import language_of

GO_MOD = b"// Ours.\nmodule example.com/shop/v2 // since 2.0\n"


def inject(files, language=None, links=()):
    tree = [TreeFile(path, 0, 0, False, "x" if path in links else None) for path in sorted(files)]
    return injection_for(tree, lambda file: [files[file.path]], language)


@pytest.mark.parametrize("name", [it.name for it in languages().values() if not it.not_applicable])
def test_the_four_states_give_the_expected_answers(name, tmp_path, capsys):
    reader = language_of(f"a{languages()[name].suffixes[0]}")
    if not reader or not (FIXTURES / reader.name).exists():
        pytest.skip(f"the extractor does not read {name}")
    files, gate = fixture_files(reader.name), find_subject("graph").read().gate
    injection, repo = inject(files, name), write(tmp_path, files)

    def run(command):
        words = command[command.index("thrice.extractor") + 1 :]
        return main([word.replace("{repo}", str(repo)) for word in words]), capsys.readouterr().out

    def check():
        code, out = run(gate.check)
        said = json.loads(out)
        named = [names_an_injected_module(json.dumps(it).encode()) for it in said["regressions"]]
        return code, named, {it["file"] for it in said["files"]}, said["facts_removed"]

    def sources(added):
        return {path for path in added if path.endswith(injection.language.suffixes)}

    assert run(gate.pin)[0] == 0
    assert check() == (0, [], set(), 0)
    write(repo, injection.leaf)
    code, named, changed, removed = check()
    assert (code, named, removed) == (0, [], 0)
    assert set() < sources(injection.leaf) <= changed <= set(injection.leaf)
    write(repo, injection.cycle)
    assert check()[:2] == (1, [True])
    for path in (*injection.leaf, *injection.cycle):
        (repo / path).unlink()
    assert check() == (0, [], set(), 0)


@pytest.mark.parametrize(
    ("paths", "language", "root"),
    [
        ("a.py b.py web/c.ts", "python", ""),
        ("src/shop/__init__.py setup.py", "python", "src/"),
        ("a.rb tests/b.py tests/c.py vendor/d.go vendor/e.go", "ruby", ""),
        ("tests/b.py", "python", ""),
        ("x/src/a.ts y/src/b.ts y/src/c/src/d.ts", "typescript", "y/src/"),
        ("app/src/main/java/com/example/A.kt tools/B.kt", "kotlin", "app/src/main/java/"),
        ("A/A.csproj A/a.cs A/B/B.csproj A/B/b.cs A/B/c/d.cs", "csharp", "A/B/"),
        ("Tests/A/A.vbproj Tests/A/a.vb", "visualbasic", ""),
        ("app/pubspec.yaml app/lib/a.dart", "dart", "app/lib/"),
    ],
)
def test_the_main_language_and_its_root_are_found(paths, language, root):
    injection = inject(dict.fromkeys(paths.split(), b""))
    roots = {path[: path.lower().index("thrice")] for path in (*injection.leaf, *injection.cycle)}
    assert (injection.language.name, roots) == (language, {root})


def test_go_imports_from_the_module_that_holds_the_files():
    files = {"go.mod": b"module other", "api/go.mod": GO_MOD, "api/a.go": b""}
    first = inject(files).cycle["api/thriceratchetfirst/first.go"]
    assert b'import "example.com/shop/v2/thriceratchetsecond"\n' in first


@pytest.mark.parametrize(
    ("paths", "options", "reason"),
    [
        ("a.go", {}, "go: no manifest gives the module to import from"),
        ("a.py", {"language": "rust"}, "it has no source in rust"),
        ("a.py thrice_ratchet_leaf/leaf.py", {}, "its thrice_ratchet_leaf/leaf.py is in the way"),
        ("a.dart lib", {"links": ["lib"]}, "its lib is in the way"),
    ],
)
def test_nothing_is_guessed_or_overwritten(paths, options, reason):
    with pytest.raises(NoInjectionError, match=reason):
        inject(dict.fromkeys(paths.split(), b""), **options)


def test_the_manual_has_every_language():
    page = (ROOT / "docs/reference/checks.md").read_text()
    assert [name for name in languages() if f"`{name}`" not in page] == []
