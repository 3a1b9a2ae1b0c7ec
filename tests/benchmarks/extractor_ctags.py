"""Measure how many of the definitions that Universal Ctags finds the extractor also finds.

    python tests/benchmarks/extractor_ctags.py [--show N] REPO...

It indexes each repository in place. Definitions match by file, line and name. Variables and
properties are left out, since Ctags lists locals and object keys among them. So are Ctags'
misreadings of TypeScript: `type` in an import or a parameter, and keywords taken for names.
In C and C++, Ctags names a function that a macro makes, as in `TEST(a) {`, after the macro: the
extractor's `TEST(a)` matches that, and spaces in an operator's name do not count. On the JVM,
`<init>` matches its class's name, and Kotlin's lambdas and loop variables are left out.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

TARGET = 0.97
C_KINDS = {"function", "macro", "struct", "union", "enum", "typedef"}
KINDS = {
    "Python": {"class", "function", "member"},
    "TypeScript": {"class", "interface", "enum", "function", "method", "alias", "namespace"},
    "JavaScript": {"function", "method", "getter", "setter", "generator"},
    "Go": {"func", "methodSpec", "struct", "interface", "type", "talias"},
    "C": C_KINDS,
    "C++": C_KINDS | {"class", "namespace"},
    "C#": {"class", "struct", "interface", "enum", "method"},
    "Java": {"class", "interface", "enum", "method", "annotation"},
    "Kotlin": {"class", "interface", "object", "method", "typealias"},
    "Protobuf": {"message", "enum", "enumerator", "field", "service", "rpc"},
    "SQL": {"table", "view", "function", "procedure", "trigger"},
    "PHP": {"class", "interface", "trait", "function"},
    "Ruby": {"class", "module", "method", "singletonMethod", "accessor", "alias"},
    "Rust": {"function", "method", "struct", "enum", "interface", "typedef", "macro"},
}
MISREAD_LINE = re.compile(
    r"/\^\s*(import |export type [{*]|export \{|type \w+( as \w+)?,|type\??:)"
)
KOTLIN_LOCAL = re.compile(r"(?!.*\b(fun|class|interface|object|typealias)\b).*(->|\bfor \()")
KEYWORDS = {"as", "extends", "from", "typeof", "keyof", "if", "return", "const", "<lambda>"}

Place = tuple[str, int, str]


def plain(name: str) -> str:
    return name.replace(" ", "").partition("(")[0].strip("`")


def our_definitions(repo: Path) -> tuple[list[str], set[Place]]:
    command = [sys.executable, "-m", "thrice.extractor", "index", str(repo)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    facts = [json.loads(line) for line in (repo / ".thrice/facts.jsonl").read_bytes().splitlines()]
    files = [fact["file"] for fact in facts if fact["kind"] == "module"]
    symbols = [fact for fact in facts if fact["kind"] == "symbol"]
    return files, {(it["file"], it["line"], plain(ctags_name(it))) for it in symbols}


def ctags_name(symbol: dict[str, str]) -> str:
    if symbol["name"] != "<init>":
        return symbol["name"]
    return re.split("[:.]", symbol["parent"])[-1].partition("#")[0]


def ctags_definitions(repo: Path, files: list[str]) -> dict[str, set[Place]]:
    command = ["ctags", "--output-format=json", "--fields=+nl", "--extras=-{anonymous}", "-L", "-"]
    listing = "\n".join(files).encode()
    answer = subprocess.check_output(command, cwd=repo, input=listing, stderr=subprocess.DEVNULL)
    found = defaultdict(set)
    for tag in map(json.loads, answer.splitlines()):
        misread = KOTLIN_LOCAL if tag.get("language") == "Kotlin" else MISREAD_LINE
        is_misread = tag["name"] in KEYWORDS or misread.match(tag.get("pattern", ""))
        if tag.get("kind") in KINDS.get(tag.get("language"), ()) and not is_misread:
            found[tag["language"]].add((tag["path"], tag["line"], plain(tag["name"])))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="sample what is missed")
    options = parser.parse_args()
    print("| repository | language | Ctags' definitions | recall |\n|---|---|---|---|")
    passed = True
    for repo in map(Path.resolve, options.repos):
        files, ours = our_definitions(repo)
        for language, theirs in sorted(ctags_definitions(repo, files).items()):
            missed = sorted(theirs - ours)
            recall = 1 - len(missed) / len(theirs)
            print(f"| {repo.name} | {language} | {len(theirs):,} | {recall:.3f} |")
            for file, line, name in missed[:: len(missed) // max(options.show, 1) + 1][
                : options.show
            ]:
                text = (repo / file).read_bytes().splitlines()[line - 1].decode(errors="replace")
                print(f"    {name} at {file}:{line}: {text.strip()[:80]}")
            passed &= recall >= TARGET
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
