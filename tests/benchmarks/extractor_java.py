"""Compare the extractor's Java references with those of javac, by symbol, file and line.

    python tests/benchmarks/extractor_java.py [--show N] REPO...

It needs a JDK, 17 or later, and indexes each repository in place. All Java files are compiled
together with no dependencies, so javac has no answer for code that rests on a library. Precision is
therefore taken over the names that javac could resolve.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PRECISION, RECALL = 0.98, 0.9
# Prints the file, line and name of each use, then the file and path of what it means, if any.
ORACLE = r"""
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.*;

class Oracle extends TreePathScanner<Void, Void> {
  static Trees trees;
  static Map<Element, String> places = new HashMap<>();
  CompilationUnitTree unit;
  boolean declaring;

  public static void main(String[] args) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, null)
        .getJavaFileObjectsFromStrings(Files.readAllLines(Path.of(args[0])));
    var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "1000000");
    var task = (JavacTask) compiler.getTask(null, null, it -> {}, options, null, files);
    trees = Trees.instance(task);
    var units = task.parse();
    task.analyze();
    for (boolean declaring : new boolean[] {true, false}) {
      for (var unit : units) {
        var oracle = new Oracle();
        oracle.unit = unit;
        oracle.declaring = declaring;
        oracle.scan(unit, null);
      }
    }
  }

  public Void scan(Tree tree, Void none) {
    if (tree == null || getCurrentPath() == null) return super.scan(tree, none);
    var path = new TreePath(getCurrentPath(), tree);
    var file = unit.getSourceFile().getName();
    if (declaring) {
      if (tree instanceof ClassTree || tree instanceof MethodTree || tree instanceof VariableTree) {
        var it = trees.getElement(path);
        if (it != null && (!(tree instanceof VariableTree) || it.getKind().isField())) {
          var holder = it.getEnclosingElement();
          var prefix = holder instanceof TypeElement ? holder.getSimpleName() + "." : "";
          places.put(it, file + "\t" + prefix + it.getSimpleName());
        }
      }
    } else if (tree instanceof IdentifierTree || tree instanceof MemberSelectTree
        || tree instanceof MemberReferenceTree) {
      var it = trees.getElement(path);
      long end = trees.getSourcePositions().getEndPosition(unit, tree);
      if (it != null && end > 0 && it.asType().getKind() != TypeKind.ERROR
          && it.getKind() != ElementKind.CONSTRUCTOR) {
        System.out.println(file + "\t" + unit.getLineMap().getLineNumber(end - 1) + "\t"
            + it.getSimpleName() + "\t" + places.getOrDefault(it, "\t"));
      }
    }
    return super.scan(tree, none);
  }
}
"""

# The file, line and name of a use; the file of its target, and the target with its class.
Use = tuple[str, int, str, str, str]


def our_uses(repo: Path) -> tuple[list[str], set[Use]]:
    command = [sys.executable, "-m", "thrice.extractor", "index", str(repo)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    facts = [json.loads(line) for line in (repo / ".thrice/facts.jsonl").read_bytes().splitlines()]
    facts = [fact for fact in facts if fact["language"] == "java"]
    kinds = {fact["id"]: fact["symbol_kind"] for fact in facts if fact["kind"] == "symbol"}
    parents = {fact["id"]: fact["parent"] for fact in facts if fact["kind"] == "symbol"}
    uses = set()
    for fact in facts:
        if "source" in fact and fact["kind"] != "import_use" and fact["target"] in kinds:
            file, _, path = fact["target"].partition(":")
            is_member = kinds.get(parents[fact["target"]]) in ("class", "interface", "enum")
            names = re.sub(r"#\d+|<anonymous>", "", path).split(".")[-1 - is_member :]
            uses.add((fact["file"], fact["line"], fact["name"], file, ".".join(names)))
    files = [fact["file"] for fact in facts if fact["kind"] == "module"]
    return [file for file in files if not file.endswith("module-info.java")], uses


def javac_uses(repo: Path, files: list[str]) -> set[Use]:
    with tempfile.TemporaryDirectory() as scratch:
        program, listing = Path(scratch, "Oracle.java"), Path(scratch, "files")
        program.write_text(ORACLE)
        listing.write_text("\n".join(files))
        command = ["java", "-XX:TieredStopAtLevel=1", str(program), str(listing)]
        answer = subprocess.check_output(command, cwd=repo, text=True)
    sources = {file: (repo / file).read_bytes().splitlines() for file in files}
    rows = (line.split("\t") for line in answer.splitlines())
    return {
        (file, int(line), name, home, path)
        for file, line, name, home, path in rows
        if not sources[file][int(line) - 1].startswith(b"import ")
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="sample disagreements")
    options = parser.parse_args()
    print("| repository | javac's references | precision | recall |\n|---|---|---|---|")
    passed = True
    for repo in map(Path.resolve, options.repos):
        files, ours = our_uses(repo)
        answers = javac_uses(repo, files)
        answered = {use[:3] for use in answers}
        theirs = {use for use in answers if use[3]}
        judged = {use for use in ours if use[:3] in answered}
        agreed = len(judged & theirs)
        precision, recall = agreed / max(len(judged), 1), agreed / max(len(theirs), 1)
        print(f"| {repo.name} | {len(theirs):,} | {precision:.3f} | {recall:.3f} |")
        for label, uses in (("extra", sorted(judged - theirs)), ("missed", sorted(theirs - ours))):
            step = len(uses) // max(options.show, 1) + 1
            for file, line, _, _, path in uses[::step][: options.show]:
                text = (repo / file).read_bytes().splitlines()[line - 1].decode(errors="replace")
                print(f"    {label} {path} at {Path(file).name}:{line}: {text.strip()[:100]}")
        passed &= precision >= PRECISION and recall >= RECALL
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
