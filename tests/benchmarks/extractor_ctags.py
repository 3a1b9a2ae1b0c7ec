"""Measure how many of the definitions that Universal Ctags finds the extractor also finds.

    python tests/benchmarks/extractor_ctags.py [--show N] REPO...

It indexes each repository in place. Definitions match by file, line and name; in formats whose
names the two spell differently, by file and line. Variables and properties are left out, since
Ctags lists locals and object keys among them. The target leaves out what `is_left_out` recognises,
and what is missed in the generated and vendored files that the receipt says are abridged.

In C and C++, Ctags names a function that a macro makes, as in `TEST(a) {`, after the macro: the
extractor's `TEST(a)` matches that, and spaces in an operator's name do not count. On the JVM,
`<init>` matches its class's name. In C#, `Bar` matches `IFoo.Bar`.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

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
    "Markdown": {"chapter", "section", "subsection", "subsubsection", "l4subsection"},
    "Terraform": {"resource", "data", "variable", "module", "output", "local"},
    "AnsiblePlaybook": {"play"},
    "OpenAPI": {"schema", "response", "parameter"},
}
BY_LINE = ("Markdown", "Terraform", "AnsiblePlaybook", "OpenAPI")
MISREAD_LINE = re.compile(
    r"/\^\s*(import |export type [{*]|export \{|type \w+( as \w+)?,|type\??:)"
)
KOTLIN_LOCAL = re.compile(r"(?!.*\b(fun|class|interface|object|typealias)\b).*(->|\bfor \()")
KEYWORDS = {"as", "extends", "from", "typeof", "keyof", "if", "return", "const", "<lambda>", "IF"}

Place = tuple[str, int, str]


def plain(name: str) -> str:
    return name.replace(" ", "").partition("(")[0].strip("`")


def our_definitions(repo: Path) -> tuple[list[str], set[Place]]:
    command = [sys.executable, "-m", "thrice.extractor", "index", str(repo)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    facts = [json.loads(line) for line in (repo / ".thrice/facts.jsonl").read_bytes().splitlines()]
    files = [fact["file"] for fact in facts if fact["kind"] == "module"]
    symbols = [fact for fact in facts if fact["kind"] == "symbol"]
    named = {(it["file"], it["line"], plain(ctags_name(it))) for it in symbols}
    return files, named | {(file, line, "") for file, line, _ in named}


def ctags_name(symbol: dict[str, str]) -> str:
    if symbol["name"] != "<init>":
        return symbol["name"]
    return re.split("[:.]", symbol["parent"])[-1].partition("#")[0]


@cache
def lines_in_raw_strings(file: Path) -> set[int]:
    inside, lines = False, set()
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        lines |= {number} if inside else set()
        inside ^= len(re.findall(b'"{3,}', line)) % 2 == 1
    return lines


def is_left_out(repo: Path, tag: dict[str, Any]) -> bool:
    """Whether Ctags took something else for a definition, or lists what is a local here."""
    language, pattern = tag["language"], tag.get("pattern", "")
    if language == "Ruby":
        # `base = Class.new` assigns a local.
        return tag["kind"] in ("class", "module") and not tag["name"][0].isupper()
    if language == "JavaScript" and "anonymousObject" in tag.get("scope", ""):
        # A function in an object that has no name, such as an argument.
        return True
    if language == "C#":
        # A declaration has a type or a modifier before its name. A top-level call has none.
        is_call = re.search(rf"(?:\^|[.(=>]|await)\s*{re.escape(tag['name'])}[(<].*;", pattern)
        is_call = is_call and not re.search(r"\b(?:public|private|internal|protected)\b", pattern)
        return bool(is_call) or tag["line"] in lines_in_raw_strings(repo / tag["path"])
    if language == "Terraform":
        # The keys of a map inside a local are indented further than the local.
        return tag["kind"] == "local" and pattern.startswith("/^    ")
    misread = KOTLIN_LOCAL if language == "Kotlin" else MISREAD_LINE
    return tag["name"] in KEYWORDS or bool(misread.match(pattern))


def ctags_definitions(repo: Path, files: list[str]) -> Iterator[tuple[str, Place, bool]]:
    command = ["ctags", "--output-format=json", "--fields=+nl", "--extras=-{anonymous}", "-L", "-"]
    listing = "\n".join(files).encode()
    answer = subprocess.check_output(command, cwd=repo, input=listing, stderr=subprocess.DEVNULL)
    for tag in map(json.loads, answer.splitlines()):
        language = tag.get("language")
        if tag.get("kind") in KINDS.get(language, ()):
            name = "" if language in BY_LINE else plain(tag["name"])
            name = name.rpartition(".")[2] if language == "C#" else name
            yield language, (tag["path"], tag["line"], name), is_left_out(repo, tag)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="sample what is missed")
    options = parser.parse_args()
    # For each language and definition: whether we have it, and whether it is left out.
    seen: dict[str, dict[tuple[Path, int, str], tuple[bool, bool]]] = defaultdict(dict)
    for repo in map(Path.resolve, options.repos):
        files, ours = our_definitions(repo)
        census = json.loads((repo / ".thrice/receipt.json").read_bytes())["census"]
        abridged = {it["file"] for it in census if it.get("abridged")}
        for language, place, left_out in ctags_definitions(repo, files):
            left_out = left_out or place[0] in abridged
            seen[language][repo / place[0], *place[1:]] = (place in ours, left_out)
    print("| language | Ctags' definitions | recall | comparable |\n|---|---|---|---|")
    passed = True
    for language, found in sorted(seen.items()):
        # One that we have too is comparable after all.
        hits = sum(is_ours for is_ours, _ in found.values())
        missed = sorted(place for place, verdict in found.items() if not any(verdict))
        recall = hits / max(hits + len(missed), 1)
        print(f"| {language} | {len(found):,} | {hits / len(found):.3f} | {recall:.3f} |")
        for file, line, name in missed[:: len(missed) // max(options.show, 1) + 1][: options.show]:
            text = file.read_bytes().splitlines()[line - 1].decode(errors="replace")
            print(f"    {name} at {file}:{line}: {text.strip()[:80]}")
        passed &= recall >= TARGET
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
