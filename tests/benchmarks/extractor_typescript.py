"""Compare the extractor's import edges with those that the TypeScript compiler resolves.

    python tests/benchmarks/extractor_typescript.py --typescript PATH/TO/typescript REPO...

It needs Node and the compiler's package, and indexes each repository in place. Nothing is
installed, so the compiler cannot follow a workspace's links in node_modules: `only ours` holds
those edges, and `contradicted` those where the compiler names another file.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

TARGET = 0.98
SOURCES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")

# A file, a specifier, and the file that it leads to.
Edge = tuple[str, str, str]

ASK_COMPILER = """
const ts = require(process.argv[1]), fs = require("fs"), path = require("path");
const root = process.cwd(), known = new Map(), edges = [];
function optionsFor(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (!known.has(config)) {
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    const parsed = config && ts.getParsedCommandLineOfConfigFile(config, {}, host);
    const moduleResolution = ts.ModuleResolutionKind.Bundler ?? ts.ModuleResolutionKind.NodeJs;
    known.set(config, { ...parsed?.options, allowJs: true, moduleResolution });
  }
  return known.get(config);
}
for (const name of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const file = path.join(root, name);
  const { importedFiles } = ts.preProcessFile(fs.readFileSync(file, "utf8"), true, true);
  for (const { fileName } of importedFiles) {
    const found = ts.resolveModuleName(fileName, file, optionsFor(file), ts.sys).resolvedModule;
    if (found) edges.push([name, fileName, path.relative(root, found.resolvedFileName)]);
  }
}
console.log(JSON.stringify(edges));
"""


def our_edges(repo: Path) -> tuple[list[str], set[Edge]]:
    command = [sys.executable, "-m", "thrice.extractor", "index", str(repo)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    lines = (repo / ".thrice/facts.jsonl").read_bytes().splitlines()
    facts = [fact for fact in map(json.loads, lines) if fact["file"].endswith(SOURCES)]
    files = [fact["file"] for fact in facts if fact["kind"] == "module"]
    edges = {
        (fact["file"], fact["name"], fact["target"])
        for fact in facts
        if fact["kind"] == "import" and fact.get("target", "").endswith(SOURCES)
    }
    return files, edges


def compiler_edges(repo: Path, files: list[str], typescript: Path) -> set[Edge]:
    command = ["node", "-e", ASK_COMPILER, str(typescript.resolve())]
    answer = subprocess.check_output(command, cwd=repo, input=json.dumps(files).encode())
    return {
        (file, specifier, target)
        for file, specifier, target in json.loads(answer)
        if target.endswith(SOURCES) and not target.startswith("..")
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--typescript", type=Path, required=True, help="the compiler's package")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="sample disagreements")
    options = parser.parse_args()
    print("| repository | compiler's edges | precision | recall | only ours | contradicted |")
    print("|---|---|---|---|---|---|")
    passed = True
    for repo in map(Path.resolve, options.repos):
        files, ours = our_edges(repo)
        theirs = compiler_edges(repo, files, options.typescript)
        both = len(ours & theirs)
        precision, recall = both / max(len(ours), 1), both / max(len(theirs), 1)
        answered = {edge[:2] for edge in theirs}
        contradicted = sum(edge[:2] in answered for edge in ours - theirs)
        print(
            f"| {repo.name} | {len(theirs):,} | {precision:.3f} | {recall:.3f}"
            f" | {len(ours - theirs)} | {contradicted} |"
        )
        for label, edges in (("only ours", ours - theirs), ("only theirs", theirs - ours)):
            for edge in sorted(edges)[:: len(edges) // max(options.show, 1) + 1][: options.show]:
                print(f"    {label}:", *edge)
        passed &= min(precision, recall) >= TARGET
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
