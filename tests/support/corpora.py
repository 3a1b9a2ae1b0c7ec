"""Corpora of tiny local repositories."""

from pathlib import Path

from tests.support.machine import write

MOODY = Path(__file__).with_name("moody.toml")
FILES = {f"{letter}.txt": f"{letter} one\n{letter} two\n" for letter in "abcdefghijkl"}


def corpus_of(folder, names, extra=None):
    """Each name is a repository with the same files. `extra` adds lines to a name's entry."""
    write(folder / "content", FILES)
    entries = (
        f'[[repo]]\nname = "{name}"\npath = "content"\n{(extra or {}).get(name, "")}\n'
        for name in names
    )
    (folder / "corpus.toml").write_text("".join(entries))
    return folder / "corpus.toml"


def statuses(sweep):
    return {repo["name"]: repo["status"] for repo in sweep["repos"]}


def by_name(sweep):
    return {repo["name"]: repo for repo in sweep["repos"]}


def hashes(sweep):
    return {
        repo["name"]: [[output["sha256"] for output in run["outputs"]] for run in repo["runs"]]
        for repo in sweep["repos"]
    }
