"""A cold run is cold, or its job is refused, whatever an earlier run left in the repository."""

import json

import pytest

from tests.support.corpora import by_name
from tests.support.machine import thrice_json, write

# It loses a fact when it finds a cache, and gains one for its settings and each source.
TOOL = """\
import json, pathlib, sys
repo = pathlib.Path(sys.argv[1])
caches = [repo / it for it in (".out/cache", "build/cache/a", ".tool_cache/a")]
names = [str(it.relative_to(repo)) for it in (*repo.rglob("*.py"), *repo.glob(".out/*.toml"))]
is_warm = any(it.exists() for it in (*caches, repo / ".out/old-cache"))
for path in caches:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("")
facts = [json.dumps({"kind": "file", "name": it}) + "\\n" for it in sorted(names)]
(repo / ".out/facts.jsonl").write_text("".join(facts[is_warm:]))
(repo / "build/done").write_text("done")
"""
SUBJECT = """\
name = "cached"
files = ["tool.py"]
[index]
command = ["python3", "-S", "{subject}/tool.py", "{repo}"]
outputs = [".out/facts.jsonl", "build/done"]
keep = [".out/settings.toml"]
[facts]
file = ".out/facts.jsonl"
"""
LEFT = {
    "clean": [],
    "indexed": [".out/cache", ".out/facts.jsonl", ".out/harmless", "build/done"],
    "among-sources": ["build/cache/a", "build/cache/b", "build/script.py"],
    "own-cache": [".tool_cache/a"],
    "settings": [".out/settings.toml", ".out/cache"],
    "unknown-cache": [".out/old-cache"],
    "unknown-settings": [".out/other.toml"],
}


@pytest.fixture(scope="module")
def repos(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("cold"), {"tool.py": TOOL, "subject.toml": SUBJECT})
    for name, left in LEFT.items():
        write(folder / name, dict.fromkeys(["a.py", "b.py", *left], ""))
    entries = (f'[[repo]]\nname = "{name}"\npath = "{name}"\n' for name in LEFT)
    write(folder, {"corpus.toml": "".join(entries)})
    options = ("--subject", "subject.toml", "--corpus", "corpus.toml", "--sandbox", "process")
    return by_name(thrice_json("sweep", *options, cwd=folder, code=1))


@pytest.mark.parametrize(
    ("name", "facts"),
    [("clean", 2), ("indexed", 2), ("among-sources", 3), ("own-cache", 2), ("settings", 3)],
)
def test_the_cache_bug_shows_and_the_repositorys_own_files_stay(repos, name, facts):
    repo = repos[name]
    assert (repo["status"], repo["facts"]) == ("drift", facts)
    assert ("Left out" in json.dumps(repo["notes"])) == (name != "clean")


@pytest.mark.parametrize("name", ["unknown-cache", "unknown-settings"])
def test_a_file_that_could_be_either_is_named_and_the_job_refused(repos, name):
    assert (repos[name]["status"], LEFT[name][0] in repos[name]["reason"]) == ("not_cold", True)
