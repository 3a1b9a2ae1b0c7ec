"""Carry out seeded rename plans in real projects, and let each language's compiler judge them.

    python -m tests.benchmarks.extractor_compiled SET SEED PLANS_IN_EACH [PROJECT...]

The symbols are drawn without a look at their uses: any type, function, method or field outside
tests whose name is written at least twice, with the four sorts in turn.
"""

import json
import os
import random
import re
import shutil
import sys
import tarfile
import tempfile
import time
import tomllib
from collections import Counter
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path

from msgspec import to_builtins

from tests.benchmarks.compilers import TOLERANT, errors_in
from tests.benchmarks.sources import mirrors
from tests.extractor.renaming import apply_plans, moved_files
from tests.extractor.support import view_of
from thrice.corpus.files import Repo
from thrice.corpus.sources import open_source
from thrice.extractor.indexing.index import current_facts
from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.facts import ModuleFact, SymbolFact
from thrice.extractor.model.service_facts import facts_of_kind
from thrice.extractor.queries.rename import plan_rename

PROJECTS = tomllib.loads(Path(__file__).with_name("compiled_projects.toml").read_text())
SORTS = (
    ("class", "struct", "interface", "enum", "type", "trait"),
    ("function", "variable"),
    ("method",),
    ("field", "property", "variant"),
)
# A compiler that is given a project does not read these.
NOT_COMPILED = re.compile(r"(?:^|/)(?:_\w+/|examples?/|benches/|fuzz/|testdata/|build\.rs)")


def unpacked(project, folder):
    repo = Repo(name=project["name"], git=project["git"], commit=project["commit"])
    within = tuple(f"{it}/" for it in project.get("folders", ())) or ""
    with open_source(repo, mirrors()) as source, tarfile.open(source.tar) as tar:
        wanted = [it for it in tar if it.isfile() and it.name.removeprefix("./").startswith(within)]
        tar.extractall(folder, wanted, filter="data")
    return folder


def drawn(repo, language, seed):
    """Plans in a seeded order, one for each name."""
    facts, view, chance = current_facts(str(repo)), view_of(repo), random.Random(seed)
    symbols = [
        it
        for it in facts_of_kind(facts, "symbol", SymbolFact)
        if it.language == language and not it.test and not NOT_COMPILED.search(it.file)
    ]
    modules = facts_of_kind(facts, "module", ModuleFact)
    texts = [view.texts.text_of(it.file) for it in modules if it.language == language]
    written = Counter(chain.from_iterable(re.findall(r"\w+", it) for it in texts))
    symbols = [it for it in {it.id: it for it in symbols}.values() if written[it.name] > 1]
    chance.shuffle(symbols)
    sorts = [[it for it in symbols if it.symbol_kind in kinds] for kinds in SORTS]
    seen = set()
    for symbol in filter(None, chain.from_iterable(zip_longest(*sorts))):
        if symbol.name not in seen:
            seen.add(symbol.name)
            with suppress(GraphError):
                yield to_builtins(plan_rename(view.graph, view.texts, symbol))


def new_name(plan):
    return plan["name"] + ("ZQ" if plan["name"].isupper() else "Zq")


class Judge:
    def __init__(self, original, language, folder):
        self.original, self.language = original, language
        self.copy, self.scratch = folder / "copy", folder / "built"
        self.scratch.mkdir()
        self.known, self.clock = set(), 0
        before = self.errors([])
        assert not before or (language in TOLERANT and before[0].file), before[:5]
        self.known = {(it.file, it.line) for it in before}

    def errors(self, plans):
        """Those that are new once the plans are carried out, by the files' old names."""
        shutil.rmtree(self.copy, ignore_errors=True)
        ignored = shutil.ignore_patterns(".thrice")
        shutil.copytree(self.original, self.copy, ignore=ignored, copy_function=shutil.copy)
        renames = [(it, new_name(it)) for it in plans]
        apply_plans(self.copy, renames)
        # A compiler's cache goes by a file's size and its time in whole seconds.
        self.clock = max(self.clock + 1, time.time())
        for path in self.copy.rglob("*"):
            os.utime(path, (self.clock, self.clock))
        was = {new: old for old, new in moved_files(renames).items()}
        found = errors_in(self.copy, self.language, self.scratch)
        found = [it._replace(file=was.get(it.file, it.file)) for it in found]
        return [it for it in found if (it.file, it.line) not in self.known]

    def failures(self, plans):
        """Plans have different names, so if many compile together, each does alone."""
        errors = self.errors(plans) if plans else []
        if not errors or len(plans) == 1:
            return [(plans[0], errors)] if errors else []
        # One plan's error can cause others that name innocent plans, so each is tried alone.
        words = {word for it in errors for word in re.findall(r"\w+", it.message)}
        suspects = [it for it in plans if {it["name"], new_name(it)} & words]
        groups = [*([it] for it in suspects), [it for it in plans if it not in suspects]]
        if not suspects:
            groups = [plans[::2], plans[1::2]]
        return [it for group in groups for it in self.failures(group)]


def flagged(plan):
    rows = [it for it in plan["mentions"] if it["context"] not in ("comment", "doc")]
    rows += [it for it in plan["sites"] if it["ambiguous"]]
    return {(it["file"], it["line"]) for it in rows}


def only_definitions(plan):
    return plan | {"sites": [it for it in plan["sites"] if "definition" in it["kinds"]]}


def judged(project, seed, count, folder):
    repo, language = unpacked(project, folder / "original"), project["language"]
    judge, plans, counts = Judge(repo, language, folder), [], Counter()
    for plan in drawn(repo, language, seed):
        if len(plans) == count:
            break
        if plan["implements_outside"]:
            counts["set aside"] += 1
        else:
            plans.append(plan)
    assert judge.errors(list(map(only_definitions, plans))), "The compiler notices nothing."
    counts.update(plans=len(plans), sites=sum(len(it["sites"]) for it in plans))
    counts["plans with a guess"] += sum(
        any(site["ambiguous"] for site in it["sites"]) for it in plans
    )
    counts.update({"flagged lines": sum(len(flagged(it)) for it in plans)})
    for plan, errors in judge.failures(plans):
        lines = {(it.file, it.line) for it in errors}
        is_flagged = bool(lines & flagged(plan))
        counts.update(failed=1, unflagged=not is_flagged)
        counts["partly flagged"] += is_flagged and not lines <= flagged(plan)
        first = min(errors, key=lambda it: (it.file, it.line) in flagged(plan))
        print(f"  {plan['symbol']['id']}{'' if is_flagged else ' UNFLAGGED'}:", *first, flush=True)
    return counts


def compiled(folder, which="unseen", seed=8, count=30, names=()):
    total = Counter()
    for project in PROJECTS[which]:
        if not names or project["name"] in names:
            (folder / project["name"]).mkdir()
            counts = judged(project, seed, count, folder / project["name"])
            total.update(counts)
            yield f"{project['name']} ({project['language']})", json.dumps(counts), None
    yield "all", json.dumps(total), None
    yield "share that does not compile", total["failed"] / total["plans"], 0.05
    yield "failures with no error on a flagged line", total["unflagged"], 0


if __name__ == "__main__":
    which, seed, count, *names = sys.argv[1:]
    with tempfile.TemporaryDirectory(prefix="thrice-bench-") as home:
        for what, value, _ in compiled(Path(home), which, int(seed), int(count), names):
            print(f"{what}: {value}", flush=True)
