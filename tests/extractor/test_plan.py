"""`plan`: the rules and dependents of an edit, and the verdict on a diff that is not applied."""

from pathlib import Path

import pytest

from tests.extractor.declared import CONFIG, LAYERS, Repo, config, steps
from tests.extractor.support import write
from tests.extractor.test_docs import words_in
from thrice.extractor.plan.subjects import Plan, Subject

HUNK = "@@ -1 +1,2 @@\n def total(): ...\n+import web.views\n"
UPWARD = f"--- a/domain/cart.py\n+++ b/domain/cart.py\n{HUNK}"
GIT = f"diff --git a/domain/cart.py b/domain/cart.py\n{UPWARD}"


@pytest.fixture
def repo(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> Repo:
    return Repo(write(tmp_path / "the répo", config(LAYERS)), capsys)


def tried(repo: Repo, diff: str | bytes, flags: str = "") -> tuple[int, dict]:
    """The plan for a diff, which must leave all in and around the repository as it was."""
    around = write(repo.path.parent, {"change.diff": diff})

    def state() -> dict[Path, object]:
        return {it: (it.lstat().st_mtime_ns, it.lstat().st_size) for it in around.rglob("*")}

    before = state()
    result = repo.run(f"plan --patch {around}/change.diff {flags}")
    assert state() == before
    return result


def new_file(path: str, line: str = "x = 1") -> str:
    return f"--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+{line}\n"


def test_a_plan_names_the_rules_and_the_dependents(repo: Repo) -> None:
    assert repo.text("plan ./domain/ store/new.py") == (
        0,
        "domain: in domain\n"
        "store/new.py (does not exist yet): in store\n"
        "rules: 1\n"
        "  r (thrice-graph.toml:8): web > domain\n"
        "    because: Because.\n"
        "dependents: 2\n"
        "  web/views.py:1 uses domain/cart.py\n"
        "  web/views.py:4 show uses domain/cart.py:total\n",
    )


def test_a_symbol_has_the_rules_of_its_file(repo: Repo) -> None:
    said = repo.run("plan total --limit 1")[1]
    assert (said["subjects"], said["total_count"], said["truncated"], len(said["dependents"])) == (
        [
            {
                "kind": "symbol",
                "id": "domain/cart.py:total",
                "components": ["domain"],
                "rules": ["r"],
            }
        ],
        2,
        True,
        1,
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "needs a path, a symbol"),
        ("totl", "no symbol has this name"),
        ("web/views.py:gone", "no symbol has this name"),
        ("../a.py", "is not in"),
        ("--patch gone.diff", "No such file"),
    ],
)
def test_bad_usage_exits_2(repo: Repo, arguments: str, cause: str) -> None:
    code, said = repo.run(f"plan {arguments}")
    assert (code, cause in said["error"]) == (2, True)


def test_the_verdict_is_the_one_that_check_gives(repo: Repo) -> None:
    code, said = tried(repo, GIT)
    repo.run("baseline pin")
    edited = {"domain/cart.py": "def total(): ...\nimport web.views\n"}
    assert (code, said["verdict"]) == repo.run("check --fail-on cycles,layers,constraints", edited)
    assert (code, [it["id"] for it in said["subjects"]]) == (1, ["domain/cart.py"])


@pytest.mark.parametrize(
    "diff",
    [
        UPWARD,
        UPWARD.rstrip(),
        GIT.replace(".py\n", ".py  \n"),
        UPWARD.replace("a/", "old/").replace("b/", "new/"),
        UPWARD.replace("a/", "").replace("b/", ""),
        GIT.replace("a/", "").replace("b/", ""),
        f"From: someone\nSubject: [PATCH] it\n\n---\n{GIT}-- \n2.47.3\n",
        GIT.replace("\n", "\r\n").encode("utf-8-sig"),
        GIT.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_a_diff_as_people_save_it(repo: Repo, diff: str | bytes) -> None:
    code, said = tried(repo, diff, "--fail-on constraints")
    breaches = [it for it in said["verdict"]["regressions"] if it["fails"]]
    assert (code, steps(breaches)) == (1, ["domain/cart.py:2 web/views.py"])


def test_a_rename_touches_both_names(repo: Repo) -> None:
    diff = "diff --git a/tool.py b/web/t.py\nsimilarity index 100%\nrename from tool.py\n"
    code, said = tried(repo, f"{diff}rename to web/t.py\n")
    assert (code, [(it["kind"], it["id"]) for it in said["subjects"]]) == (
        0,
        [("path", "tool.py"), ("new_path", "web/t.py")],
    )


def test_a_diff_cannot_loosen_a_rule_and_pass(repo: Repo) -> None:
    loosen = f'@@ -11 +11 @@\n-{LAYERS}\n+layers = ["web", "store"]\n'
    diff = (
        f"--- a/{CONFIG}\n+++ b/{CONFIG}\n{loosen}{new_file('b/domain/a.py', 'import web.views')}"
    )
    assert tried(repo, diff, "--fail-on constraints")[0] == 3


def test_without_rules_a_harmless_diff_passes(repo: Repo) -> None:
    (repo.path / CONFIG).unlink()
    code, said = tried(repo, new_file("b/a.py"))
    assert (code, said["verdict"]["fail_on"]) == (0, ["cycles", "layers"])


@pytest.mark.parametrize(
    "path", ["b/../out.py", "{around}/out.py", "b/link/out.py", "b/.thrice/a", "b/.git/config"]
)
def test_a_diff_that_leaves_the_repository_is_refused(repo: Repo, path: str) -> None:
    (repo.path / "link").symlink_to(repo.path.parent)
    code, said = tried(repo, new_file(path.format(around=repo.path.parent)))
    assert (code, "outside the repository's own files" in said["error"]) == (2, True)


def test_a_diff_cannot_write_through_a_link_of_its_own(repo: Repo) -> None:
    link = "diff --git a/l b/l\nnew file mode 120000\n" + new_file("b/l", str(repo.path))
    through = "diff --git a/l/x.py b/l/x.py\nnew file mode 100644\n" + new_file("b/l/x.py")
    assert tried(repo, f"{link}\\ No newline at end of file\n{through}")[0] == 2


@pytest.mark.parametrize("diff", ["", "hello", UPWARD.replace("total", "other")])
def test_a_diff_that_does_not_apply_is_an_error(repo: Repo, diff: str) -> None:
    code, said = tried(repo, diff)
    assert (code, "cannot be applied" in said["error"]) == (2, True)


def test_the_manual_has_every_key() -> None:
    fields = {*Plan.__struct_fields__, *Subject.__struct_fields__}
    assert fields - words_in("constraints.md") == set()
