"""Compare the extractor's import edges with those that the TypeScript compiler resolves.

    python tests/benchmarks/extractor_typescript.py --typescript PATH/TO/typescript REPO...

It needs Node and the compiler's package, and works on a scratch copy of each repository. Nothing
is downloaded or built, but each workspace's packages are linked into its node_modules, as a package
manager would. `contradicted` counts our edges for which the compiler names another file.

A package whose entry points are build output cannot be followed even so. `--built dist=src` stands
in for the build: each absent entry point in `dist` becomes a link to its namesake in `src`.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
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


def _document(path: Path) -> dict[str, object]:
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return document if isinstance(document, dict) else {}


def workspace_globs(root: Path) -> list[str]:
    """Read here and not by the extractor, whose reading of workspaces is what is measured."""
    pnpm = root / "pnpm-workspace.yaml"
    if pnpm.exists():
        listing = re.split(r"(?m)^(?=\w)", pnpm.read_text(encoding="utf-8"))
        packages = "".join(part for part in listing if part.startswith("packages:"))
        return re.findall(r"""(?m)^\s*-\s*["']?([^\s"'#]+)""", packages)
    listed = _document(root / "package.json").get("workspaces")
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    return listed if isinstance(listed, list) else []


def link_workspaces(repo: Path) -> list[Path]:
    """Link each workspace's packages into its node_modules, and return their folders."""
    links: dict[Path, Path] = {}
    for root in sorted(path.parent for path in repo.rglob("package.json")):
        globs = workspace_globs(root)
        added, removed = (
            {
                path
                for glob in globs
                if glob.startswith("!") == is_negated
                for path in root.glob(f"{glob.lstrip('!').rstrip('/')}/package.json")
            }
            for is_negated in (False, True)
        )
        for manifest in sorted(added - removed):
            if isinstance(name := _document(manifest).get("name"), str):
                links.setdefault(root / "node_modules" / name, manifest.parent)
    for link, package in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(package)
    return list(links.values())


def stand_in_for_build(package: Path, output: str, sources: str) -> None:
    entry = rf'"(?:\./)?{re.escape(output)}/([\w/-]+)((?:\.d)?\.[cm]?[jt]s)"'
    for stem, suffix in re.findall(entry, json.dumps(_document(package / "package.json"))):
        built = package / output / (stem + suffix)
        for source in (package / sources / (stem + ending) for ending in SOURCES):
            if source.exists() and not built.exists():
                built.parent.mkdir(parents=True, exist_ok=True)
                built.symlink_to(source)


def both_edges(original: Path, typescript: Path, built: str) -> tuple[set[Edge], set[Edge]]:
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch).resolve() / "repo"
        left_out = shutil.ignore_patterns(".git", ".thrice", "node_modules")
        shutil.copytree(original, repo, symlinks=True, ignore=left_out)
        files, ours = our_edges(repo)
        output, _, sources = built.partition("=")
        for package in link_workspaces(repo):
            if output:
                stand_in_for_build(package, output, sources)
        return ours, compiler_edges(repo, files, typescript)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--typescript", type=Path, required=True, help="the compiler's package")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="sample disagreements")
    parser.add_argument("--built", default="", metavar="OUTPUT=SOURCES", help="as in dist=src")
    options = parser.parse_args()
    print("| repository | compiler's edges | precision | recall | only ours | contradicted |")
    print("|---|---|---|---|---|---|")
    passed = True
    for repo in map(Path.resolve, options.repos):
        ours, theirs = both_edges(repo, options.typescript, options.built)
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
