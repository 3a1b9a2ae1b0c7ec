"""Random edits of a project, and the comparison of each with an index made from nothing."""

import json
import random
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.extractor.support import mutate
from tests.support.machine import git
from thrice.extractor.indexing.index import INDEXING, Index, with_index
from thrice.extractor.indexing.options import Work
from thrice.extractor.model.errors import GraphError
from thrice.extractor.queries.impact import impact_of
from thrice.extractor.queries.references import references_to, symbol_in
from thrice.extractor.queries.rename import plan_rename
from thrice.extractor.queries.view import View, with_view

Fact = dict[str, Any]

FUNCTIONS = {
    "c": "int NAME(void) { return OTHER(); }",
    "cpp": "int NAME() { return OTHER(); }",
    "csharp": "static class NAME { public static OTHER Run(this object it) => new OTHER(); }",
    "dart": "OTHER NAME() => OTHER();",
    "fsharp": "let NAME () = OTHER ()",
    "go": "func NAME() OTHER { return OTHER() }",
    "java": "class NAME { OTHER run() { return new OTHER(); } }",
    "javascript": "export function NAME() { return new OTHER(); }",
    "kotlin": "fun NAME(): OTHER = OTHER()",
    "markdown": "## NAME",
    "php": "function NAME(): OTHER { return new OTHER(); }",
    "python": "def NAME() -> OTHER:\n    return OTHER()",
    "ruby": "def NAME\n  OTHER.new\nend",
    "rust": "pub fn NAME() -> OTHER { OTHER() }",
    "scala": "object NAME { def run: OTHER = new OTHER }",
    "swift": "func NAME() -> OTHER { OTHER() }",
    "typescript": "export function NAME(): OTHER { return new OTHER(); }",
}
# How often each is drawn. The last four add or remove files.
EDITS = {
    "blank_line": 2,
    "statement": 4,
    "drop_statement": 2,
    "add_function": 4,
    "drop_definition": 2,
    "rename_definition": 4,
    "add_import": 2,
    "drop_import": 2,
    "change_type": 3,
    "change_base": 2,
    "garble": 1,
    "undo": 3,
    "rename_file": 0.5,
    "delete_file": 0.5,
    "copy_file": 0.5,
    "switch_branch": 1,
}


class Editor:
    """It picks its places by the facts, so it needs no grammar. An edit need not compile."""

    def __init__(self, repo: Path, seed: int) -> None:
        self.repo, self.chance = repo, random.Random(seed)
        self.touched: list[str] = []
        self._undone: list[tuple[Path, bytes]] = []
        self._facts: dict[str, list[Fact]] = {}
        self._branch = "one"
        git(repo, "init", "--quiet")
        self._commit()
        # A repository of the corpus is one already, and is on no branch.
        git(repo, "switch", "--quiet", "--force-create", "one")
        git(repo, "branch", "other")

    def learn(self) -> None:
        self._facts = {}
        for line in (self.repo / ".thrice/facts.jsonl").read_bytes().splitlines():
            fact = json.loads(line)
            self._facts.setdefault(fact["kind"], []).append(fact)

    def edit(self) -> str:
        """Make one, and say which."""
        for _ in range(100):
            [name] = self.chance.choices(list(EDITS), list(EDITS.values()))
            try:
                getattr(self, name)()
            except (IndexError, FileNotFoundError):
                continue  # The project has no such place, or no longer.
            return name
        return "none"

    def some(self, *kinds: str, like: Fact | None = None) -> Fact:
        facts = [it for kind in kinds for it in self._facts.get(kind, ())]
        return self.chance.choice(
            [it for it in facts if not like or it["language"] == like["language"]]
        )

    def blank_line(self) -> None:
        self._put(self.some("symbol", "call", "import"), lambda line: b"\n" + line)

    def statement(self) -> None:
        place = self.some("call")
        self._add_line(place, self.chance.choice((place, self.some("call", like=place))))

    def drop_statement(self) -> None:
        self._put(self.some("call", "construction", "value_use"), lambda _: b"")

    def add_function(self) -> None:
        place = self.some("symbol")
        text = FUNCTIONS.get(place["language"], "").replace("NAME", self._name(place))
        text = text.replace("OTHER", self.some("symbol", like=place)["name"])
        path = self.repo / place["file"]
        self._write(path, path.read_bytes() + f"\n{text}\n".encode())

    def drop_definition(self) -> None:
        self._put(self._used(), lambda _: b"")

    def rename_definition(self) -> None:
        place = self._used()
        self._respell(place, self._name(place))

    def add_import(self) -> None:
        place = self.some("import")
        self._add_line(place, self.some("import", like=place))

    def drop_import(self) -> None:
        self._put(self.some("import"), lambda _: b"")

    def change_type(self) -> None:
        place = self.some("type_use", "construction")
        self._respell(place, self.some("type_use", "construction", like=place)["name"])

    def change_base(self) -> None:
        place = self.some("inheritance")
        self._respell(place, self.some("inheritance", "construction", like=place)["name"])

    def garble(self) -> None:
        path = self.repo / self.some("module")["file"]
        self._write(path, mutate(self.chance, path.read_bytes()))

    def undo(self) -> None:
        path, content = self._undone.pop()
        path.write_bytes(content)

    def rename_file(self) -> None:
        path = self.repo / self.some("module")["file"]
        path.rename(path.with_name(f"moved_{path.name}"))

    def delete_file(self) -> None:
        (self.repo / self.some("module")["file"]).unlink()

    def copy_file(self) -> None:
        path = self.repo / self.some("module")["file"]
        shutil.copyfile(path, path.with_name(f"copy_{path.name}"))

    def switch_branch(self) -> None:
        self._commit()
        self._branch = "other" if self._branch == "one" else "one"
        git(self.repo, "switch", "--quiet", self._branch)

    def _commit(self) -> None:
        git(self.repo, "add", "--all")
        git(self.repo, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message=edits")

    def _used(self) -> Fact:
        """A definition that something uses, more often than not."""
        uses = ("call", "construction", "type_use", "value_use", "symbol")
        use = self.some(*uses)
        wanted = use.get("target", use.get("id"))
        return self.chance.choice([it for it in self._facts["symbol"] if it["id"] == wanted])

    def _name(self, place: Fact) -> str:
        """A new one, one that is taken, or one that is used and was not found."""
        names = [f"added{self.chance.randrange(99)}", self.some("symbol", like=place)["name"]]
        missed = [
            it for it in self._facts.get("unresolved", ()) if it["language"] == place["language"]
        ]
        names += [self.chance.choice(list(self.chance.choice(missed)["names"]))] if missed else []
        self.touched.append(self.chance.choice(names))
        return self.touched[-1]

    def _respell(self, place: Fact, name: str) -> None:
        old = rb"\b%b\b" % re.escape(place["name"].encode())
        self._put(place, lambda line: re.sub(old, lambda _: name.encode(), line, count=1))

    def _add_line(self, place: Fact, source: Fact) -> None:
        added = self._lines(source)[source["line"] - 1].lstrip()
        self._put(place, lambda line: line[: len(line) - len(line.lstrip())] + added + line)

    def _lines(self, fact: Fact) -> list[bytes]:
        return (self.repo / fact["file"]).read_bytes().splitlines(keepends=True)

    def _put(self, place: Fact, change) -> None:
        lines = self._lines(place)
        lines[place["line"] - 1] = change(lines[place["line"] - 1])
        self.touched.append(place.get("target") or place.get("id") or place["name"])
        self._write(self.repo / place["file"], b"".join(lines))

    def _write(self, path: Path, content: bytes) -> None:
        self._undone.append((path, path.read_bytes()))
        if self.chance.random() < 0.5:
            path.write_bytes(content)
        else:
            # As many editors save.
            path.with_name("saving").write_bytes(content)
            path.with_name("saving").rename(path)


def indexed(repo: Path, *, relink: bool = False) -> Work:
    def work_of(index: Index) -> Work:
        return index.work

    return with_index(str(repo), work_of, INDEXING._replace(cpus=1, relink=relink))


def written(repo: Path) -> dict[str, list[bytes]]:
    """The three outputs, less the receipt's cache counts."""
    folder = repo / ".thrice"
    receipt = re.sub(rb'"cache": \{[^}]*\}', b"", (folder / "receipt.json").read_bytes())
    texts = {name: (folder / name).read_bytes() for name in ("facts.jsonl", "findings.json")}
    return {name: it.splitlines() for name, it in (texts | {"receipt.json": receipt}).items()}


def answers(repo: Path, symbols: list[str]) -> list[object]:
    def ask(view: View) -> Iterator[object]:
        for wanted in symbols:
            try:
                symbol = symbol_in(view.graph, wanted)
                yield from (references_to(view, symbol), impact_of(view, symbol, 2))
                yield plan_rename(view.graph, view.texts, symbol)
            except GraphError as error:
                yield str(error)

    return with_view(str(repo), lambda view: list(ask(view)))


def places(repo: Path) -> list[object]:
    """What each name means, which only rename plans show."""
    return with_index(str(repo), lambda it: list(map(View(it).texts.places_of, it.catalog.rows)))


def differences(repo: Path, twin: Path, symbols: list[str]) -> list[str]:
    """Between a repository's index and that of its twin, which is linked whole."""
    found = []
    for (name, ours), theirs in zip(written(repo).items(), written(twin).values(), strict=True):
        if ours != theirs:
            found.append(f"{name}: {sorted(set(ours) ^ set(theirs))[:4]}")
    found += ["places"] * (places(repo) != places(twin))
    return found + ["answers"] * (answers(repo, symbols) != answers(twin, symbols))


def mirror(repo: Path, twin: Path, known: dict[Path, bytes]) -> None:
    """Give the twin the repository's files and git's index. `known` is what it has."""
    paths = [it.relative_to(repo) for it in repo.rglob("*") if it.is_file()]
    wanted = [it for it in paths if it.parts[0] not in (".thrice", ".git")]
    for path in known.keys() - set(wanted):
        (twin / path).unlink()
        del known[path]
    for path in wanted:
        if known.get(path) != (content := (repo / path).read_bytes()):
            (twin / path).parent.mkdir(parents=True, exist_ok=True)
            (twin / path).write_bytes(content)
            known[path] = content
    (twin / ".git").write_text(f"gitdir: {repo}/.git\n")


def follow_edits(repo: Path, twin: Path, seed: int, steps: int) -> tuple[Counter[str], list[str]]:
    """How often each way of linking was taken, and the first differences from a whole link.

    The twin reads each content once, to save time. At the end it is indexed from nothing.
    """
    editor, ways, known, done = Editor(repo, seed), Counter[str](), dict[Path, bytes](), []
    indexed(repo)
    for step in range(1, steps + 1):
        editor.learn()
        done.append([editor.edit() for _ in range(editor.chance.choice((1, 1, 1, 2, 3)))])
        # A question may come first, and then it is what brings the store up to date.
        asked = with_index(str(repo), lambda it: it.work) if step % 3 == 0 else Work()
        work = max(asked, indexed(repo))
        alone = "alone" if work.linked <= max(work.read, 1) else "with others"
        ways["whole" if work.is_whole else alone if work.linked else "nothing"] += 1
        mirror(repo, twin, known)
        if step == steps:
            shutil.rmtree(twin / ".thrice", ignore_errors=True)
        indexed(twin, relink=True)
        if found := differences(repo, twin, editor.touched[-2:]):
            return ways, [f"after {done}, step {step}: {it}" for it in found]
    return ways, []
