"""Compare the extractor's Go imports with `go list`, and its references with `go/types`.

    python tests/benchmarks/extractor_go.py [--go PATH] [--show N] REPO...

It indexes each repository in place, and downloads nothing. Only the files of the host's default
build are compared. An import edge is a folder, an import path and the folder that it leads to.
A reference is a file, a line, and the file and name of what it uses; the type checker lacks the
dependencies, so it too misses what comes through them. It has no answer for calls of local
closures or for literals that omit their type, so those are left out.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TARGET = 0.98
OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOTELEMETRY": "off", "CGO_ENABLED": "0"}
FILE_LISTS = ("GoFiles", "TestGoFiles", "XTestGoFiles")
IMPORT_LISTS = ("Imports", "TestImports", "XTestImports")

Edges = dict[str, set[tuple[str | int, ...]]]

# Reads each package's files by import path. Prints a line for each use and each implementation.
CHECKER = """package main

import ("encoding/json"; "fmt"; "go/ast"; "go/importer"; "go/parser"; "go/token"; "go/types"
	"os"; "strings")

var fset = token.NewFileSet()
var standard = importer.ForCompiler(fset, "source", nil)
var info = types.Info{Uses: map[*ast.Ident]types.Object{}}
var sources map[string][]string
var checked = map[string]*types.Package{}

type loader struct{}

func (loader) Import(path string) (*types.Package, error) {
	if sources[path] == nil {
		if strings.Contains(strings.Split(path, "/")[0], ".") { return nil, os.ErrNotExist }
		return standard.Import(path)
	}
	if checked[path] == nil {
		var files []*ast.File
		for _, name := range sources[path] {
			if file, _ := parser.ParseFile(fset, name, nil, 0); file != nil {
				files = append(files, file)
			}
		}
		checked[path] = types.NewPackage(path, "")
		config := types.Config{Importer: loader{}, Error: func(error) {}}
		types.NewChecker(&config, fset, checked[path], &info).Files(files)
	}
	return checked[path], nil
}

func file(it types.Object) string { return fset.PositionFor(it.Pos(), false).Filename }

func main() {
	json.NewDecoder(os.Stdin).Decode(&sources)
	var named []types.Object
	for path := range sources {
		found, _ := loader{}.Import(path)
		for _, name := range found.Scope().Names() {
			it, ok := found.Scope().Lookup(name).(*types.TypeName)
			if ok && !it.IsAlias() { named = append(named, it) }
		}
	}
	for name, it := range info.Uses {
		_, isType := it.(*types.TypeName)
		_, isParameter := it.Type().(*types.TypeParam)
		isLocal := it.Pkg() == nil || it.Parent() != nil && it.Parent() != it.Pkg().Scope()
		if at := fset.PositionFor(name.Pos(), false); !isLocal || isType && !isParameter {
			fmt.Printf("references\\t%s\\t%d\\t%s\\t%s\\n",
				at.Filename, at.Line, file(it), it.Name())
		}
	}
	for _, wanted := range named {
		if methods, ok := wanted.Type().Underlying().(*types.Interface); ok && !methods.Empty() {
			for _, it := range named {
				pointer := types.NewPointer(it.Type())
				// Implements alone says yes to a type that embeds one of a missing dependency.
				has, count := types.NewMethodSet(pointer), methods.NumMethods()
				ok := count > 0 && types.Implements(pointer, methods)
				for i := 0; ok && i < count; i++ {
					ok = has.Lookup(methods.Method(i).Pkg(), methods.Method(i).Name()) != nil
				}
				if ok {
					fmt.Printf("implementations\\t%s\\t%d\\t%s\\t%s\\n", file(it),
						fset.PositionFor(it.Pos(), false).Line, file(wanted), wanted.Name())
				}
			}
		}
	}
}
"""


def run_go(go: str, folder: Path, *arguments: str, given: str = "") -> str:
    environment = {**os.environ, **OFFLINE}
    command = [go, *arguments]
    return subprocess.check_output(command, cwd=folder, env=environment, input=given, text=True)


def go_list(go: str, module: Path, *patterns: str) -> list[dict[str, Any]]:
    text = run_go(go, module, "list", "-e", "-json", *patterns)
    packages: list[dict[str, Any]] = json.loads("[" + text.replace("}\n{", "},{") + "]")
    return [package for package in packages if "Dir" in package]


def toolchain_edges(go: str, repo: Path) -> tuple[set[str], Edges]:
    edges: Edges = {"imports": set(), "references": set(), "implementations": set()}
    sources: dict[str, list[str]] = {}
    for manifest in sorted(repo.rglob("go.mod")):
        packages = go_list(go, manifest.parent, "./...")
        paths = sorted(
            {path for it in packages for key in IMPORT_LISTS for path in it.get(key, ())}
        )
        found = go_list(go, manifest.parent, "-find", *paths) if paths else []
        places = {it["ImportPath"]: os.path.relpath(it["Dir"], repo) for it in found}
        for package in packages:
            folder = Path(package["Dir"]).relative_to(repo)
            for files, imports in zip(FILE_LISTS, IMPORT_LISTS, strict=True):
                name = package["ImportPath"] + ("_test" if files[0] == "X" else "")
                for file in package.get(files, ()):
                    sources.setdefault(name, []).append(str(folder / file))
                for path in package.get(imports, ()):
                    if not places.get(path, "..").startswith(".."):
                        edges["imports"].add((str(folder), path, places[path]))
    built = {file for files in sources.values() for file in files}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "check.go").write_text(CHECKER)
        run_go(go, Path(scratch), "build", "check.go")
        answer = run_go(f"{scratch}/check", repo, given=json.dumps(sources))
    for kind, file, line, place, name in (row.split("\t") for row in answer.splitlines()):
        if place in built:
            edges[kind].add((file, int(line), place, name))
    return built, edges


def our_edges(repo: Path, built: set[str]) -> Edges:
    command = [sys.executable, "-m", "thrice.extractor", "index", str(repo)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    facts = list(map(json.loads, (repo / ".thrice/facts.jsonl").read_bytes().splitlines()))
    symbols = {fact["id"]: fact for fact in facts if fact["kind"] == "symbol"}
    edges: Edges = {"imports": set(), "references": set(), "implementations": set()}
    for fact in facts:
        if fact["file"] not in built or "target" not in fact:
            continue
        if fact["kind"] == "import":
            edges["imports"].add((str(Path(fact["file"]).parent), fact["name"], fact["target"]))
            continue
        symbol = symbols[fact["target"]]
        is_closure = symbol["symbol_kind"] == "function" and symbol["parent"] != symbol["file"]
        if fact["kind"] == "construction":
            line = (repo / fact["file"]).read_bytes().splitlines()[fact["line"] - 1]
            if fact["name"].encode() not in line:
                continue
        if symbol["file"] in built and not is_closure:
            kind = "implementations" if fact["kind"] == "implementation" else "references"
            edges[kind].add((fact["file"], fact["line"], symbol["file"], fact["name"]))
    return edges


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--go", default="go", help="the go program")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="sample disagreements")
    options = parser.parse_args()
    print("| repository | edges | Go's | precision | recall |\n|---|---|---|---|---|")
    passed = True
    for repo in map(Path.resolve, options.repos):
        built, expected = toolchain_edges(options.go, repo)
        for kind, ours in our_edges(repo, built).items():
            theirs = expected[kind]
            both = len(ours & theirs)
            precision, recall = both / max(len(ours), 1), both / max(len(theirs), 1)
            print(f"| {repo.name} | {kind} | {len(theirs):,} | {precision:.3f} | {recall:.3f} |")
            for label, edges in (("only ours", ours - theirs), ("only theirs", theirs - ours)):
                for edge in sorted(edges)[:: len(edges) // max(options.show, 1) + 1][
                    : options.show
                ]:
                    print(f"    {label}:", *edge)
            passed &= kind != "imports" or min(precision, recall) >= TARGET
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
