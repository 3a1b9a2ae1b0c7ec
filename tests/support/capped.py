"""A subject that finds uses by their spelling, and whose total is only what its limit lets by."""

import json
import re
import sys
from pathlib import Path


def facts_of(repo):
    for path in sorted(repo.glob("*.py")):
        for line, text in enumerate(path.read_text().splitlines(), start=1):
            for defined, name in re.findall(r"(def )?(\w+)\(", text):
                fact = {"kind": "function", "id": name} if defined else {"target": name}
                yield {**fact, "name": name, "file": path.name, "line": line}


def main(repo, symbol=None, limit=None, form=None):
    facts = list(facts_of(Path(repo)))
    if not symbol:
        Path(repo, "facts.jsonl").write_text("".join(json.dumps(it) + "\n" for it in facts))
        return
    if symbol == "secret":
        sys.exit(3)
    rows = [it for it in facts if it.get("target") == symbol][: int(limit)]
    if form:
        print(json.dumps({"total": len(rows), "rows": rows, "cut": symbol == "endless"}))
    else:
        print("".join(f"{it['file']}:{it['line']:03}\n" for it in rows), end="")


main(*sys.argv[1:])
