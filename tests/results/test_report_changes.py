"""Which changes a report holds, with what source, and which steps it shows."""

import json
import re
import shutil

import pytest

from tests.support.diffs import diff_of, diffed, parsed_job, repository, said
from tests.support.machine import ROOT, commit, thrice_json
from tests.support.reports import released, swept
from tests.support.sweeps import fact, job, plan_for, put_sweep
from thrice.checks import CHECKS, find_subject
from thrice.cli.source_files import source_opener
from thrice.cluster.sweep.plan import lacking_checks
from thrice.corpus.files import Repo
from thrice.images.recipe import load_recipe
from thrice.results.formats.diagnostics import OutputKind
from thrice.results.graders.compare import compare
from thrice.results.records.accepted import Acceptance, Rules
from thrice.results.records.changes import Change, Changed
from thrice.results.records.job import Status, Unchecked
from thrice.results.records.sweep import CheckChoice
from thrice.results.report.site import changes_page
from thrice.results.report.site.changes import Changes
from thrice.results.report.site.contents import gather
from thrice.results.report.site.writing import write_report
from thrice.results.store.sweeps import blob_key, plan_key

TEN_LINES = "".join(f"line {number}\n" for number in range(1, 11))
NO_FILE = "The pinned repository has no such file."


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THRICE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def repo(tmp_path):
    return repository(tmp_path / "one", {"a.py": TEN_LINES})


def reported(store, site, **more):
    return write_report(store, site, CHECKS, open_source=source_opener({}), **more)


def sources_in(site):
    """By path, what the page has of it."""
    blocks = re.findall(r'class="\w+">(.*)</script>\n', (site / "changes.html").read_text())
    parts = [json.loads(it) for it in blocks]
    return {
        path: lines
        for changes, sources in zip(parts[::2], parts[1::2], strict=True)
        for (path, _), lines in zip(changes["files"], sources, strict=True)
    }


def lacking(store, record, checks, kind="three_runs"):
    own = {"lacking_checks": checks, "checks": CheckChoice(kind=kind)}
    return put_sweep(store, plan_for([record]).model_copy(update=own), [record])


@pytest.mark.parametrize(
    ("rules", "old", "new", "verdict"),
    [
        ({}, Status.OK, Status.OK, "fail"),
        ({"fail_on": ["went"]}, Status.OK, Status.OK, "pass"),
        ({"accepted": [Acceptance(reason="a new rule", kind="E1")]}, Status.OK, Status.OK, "pass"),
        ({"fail_on": []}, Status.OK, Status.CRASHED, "pass"),
        ({}, Status.CRASHED, Status.CRASHED, "not_comparable"),
        ({}, Status.OK, Status.INFRASTRUCTURE, "error"),
    ],
)
def test_either_side_of_a_diff_has_the_diffs_verdict(store, repo, rules, old, new, verdict):
    a, b = diffed(
        store,
        [repo],
        [parsed_job(store, repo, [], status=old)],
        [parsed_job(store, repo, [said("a.py", 1)], status=new)],
        rules=Rules(only_new_failures=True, **rules),
    )
    code = compare(a, b, store.open_blob).exit_code
    assert ["pass", "fail", "error", "not_comparable"][code] == verdict
    for side in (a, b):
        contents = gather(store, CHECKS, side.id)
        assert (contents.verdict, contents.sweep, contents.compared) == (verdict, b, (a, b))
        assert [step.name for step in contents.steps] == ["comparison"]


def test_a_new_crash_is_in_sight_and_is_not_taken_for_no_change(store, repo, tmp_path):
    crash = parsed_job(store, repo, [], status=Status.CRASHED)
    diffed(store, [repo], [parsed_job(store, repo, [])], [crash])
    reported(store, tmp_path / "site")
    index = (tmp_path / "site/index.html").read_text()
    assert "No diagnostic came, went or changed. 1 repository could not be compared." in index
    assert "new: crashed" in index
    assert "one could not be compared." in (tmp_path / "site/changes.html").read_text()


def test_half_a_diff_is_no_pass(store, repo, tmp_path):
    a, _ = diff_of(store, [(repo, [], [])])
    store.backend.delete(plan_key(a.id))
    written = reported(store, tmp_path / "site")
    assert (written.verdict, written.changes) == ("error", None)


def test_a_diff_is_no_second_sweep_and_an_ab_compares_its_own_sides(store, repo):
    diff_of(store, [(repo, [], [])], kind=OutputKind.FACTS)
    alone = swept(store, job(store, pin=repo.pin), build="b")
    steps = {step.name: step for step in gather(store, CHECKS, alone.id).steps}
    assert (steps["first_sweep"].sweeps, steps["drift"].verdict) == ((alone.id,), "not_graded")

    a, b = diff_of(store, [(repo, [], [said("a.py", 1)])], command="ab")
    contents = gather(store, CHECKS, a.id)
    assert (contents.sweep, contents.compared) == (a, (a, b))
    assert contents.changes.sentence() == "1 diagnostic came, in 1 repository"


def test_no_path_leads_outside_the_pinned_tree(store, tmp_path):
    secret, folder = tmp_path / "secret.txt", tmp_path / "one"
    secret.write_text("the secret\n")
    folder.mkdir()
    links = {"out": secret, "up": "../secret.txt", "loop": "loop", "in": "a.py"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    head = commit(folder, {"a.py": TEN_LINES, "binary": "\0\n"})
    outside = [str(secret), "../secret.txt", "a.py/../../secret.txt", ".git/config"]
    paths = [*outside, *links, "./a.py", "binary"]
    repo = Repo(name="one", git=str(folder), commit=head)
    diff_of(store, [(repo, [], [said(path, 1) for path in paths])])
    reported(store, tmp_path / "site")
    start = {"1": "line 1", "2": "line 2", "3": "line 3"}
    assert sources_in(tmp_path / "site") == {
        **dict.fromkeys([*outside, "out", "up", "loop"], NO_FILE),
        **dict.fromkeys(["in", "./a.py"], start),
        "binary": "The file is not text.",
    }


def test_source_comes_from_the_cache_or_an_origin_that_still_matches(store, repo, tmp_path, cache):
    def report():
        return reported(store, tmp_path / "site").notices, sources_in(tmp_path / "site")

    diff_of(store, [(repo, [], [said("a.py", 10)])])
    end = (), {"a.py": {"8": "line 8", "9": "line 9", "10": "line 10"}}
    (tmp_path / "one/a.py").write_text("edited\n" * 10)
    assert report() == end
    shutil.rmtree(cache)
    (notice,), sources = report()
    assert ("no source lines of one" in notice, sources) == (True, {"a.py": None})
    assert "This page has no source lines of one" in (tmp_path / "site/changes.html").read_text()
    (tmp_path / "one/a.py").write_text(TEN_LINES)
    assert report() == end


def test_the_command_fetches_through_a_mirror_and_can_leave_source_out(store, tmp_path):
    head = commit(tmp_path / "mirror/one", {"a.py": "only line\n"})
    repo = Repo(name="one", git="https://me:hunter2@127.0.0.1:9/one", commit=head)
    _, b = diff_of(store, [(repo, [], [said("a.py", 1)])])
    assert b"hunter2" not in store.read(plan_key(b.id))
    site = tmp_path / "site"
    written = thrice_json(
        "report", "--out", site, f"--mirror=https://127.0.0.1:9/={tmp_path}/mirror"
    )
    assert (written["changes"], written["notices"]) == (f"{site}/changes.html", [])
    assert sources_in(site) == {"a.py": {"1": "only line"}}
    thrice_json("report", "--out", site, "--no-source")
    assert sources_in(site) == {"a.py": None}


@pytest.mark.parametrize("is_the_same", [True, False])
def test_a_plan_without_origins_goes_by_its_corpus(store, repo, tmp_path, is_the_same):
    other = repo if is_the_same else repository(tmp_path / "two", {"a.py": "other\n"})
    corpus = tmp_path / "corpus.toml"
    corpus.write_text(f'[[repo]]\nname = "one"\npath = "{other.path}"\n')
    invocation = plan_for(()).invocation.model_copy(update={"corpus": str(corpus)})
    diff_of(store, [(repo, [], [said("a.py", 1)])], origins={}, invocation=invocation)
    reported(store, tmp_path / "site")
    assert bool(sources_in(tmp_path / "site")["a.py"]) == is_the_same


def test_each_repository_has_its_share_of_the_room_for_source(store, tmp_path, monkeypatch):
    monkeypatch.setattr(changes_page, "MOST_SOURCE", 40)
    files = {name: {f"{name}{it}": "x" * 30 for it in range(2)} for name in "ab"}
    repos = {name: repository(tmp_path / name, files[name]) for name in files}
    diff_of(store, [(repos[it], [], [said(path, 1) for path in files[it]]) for it in files])
    reported(store, tmp_path / "site")
    shown = [path for path, it in sources_in(tmp_path / "site").items() if isinstance(it, dict)]
    assert shown == ["a0", "b0"]


@pytest.mark.parametrize("limits", [{"most": 100}, {"most_text": 1000}])
def test_a_flood_is_counted_and_pushes_out_no_other_change(limits):
    changes = Changes(OutputKind.DIAGNOSTICS, **limits)
    for repo, rule, count in (("a", "flood", 5000), ("a", "rare", 3), ("b", "flood", 7)):
        for line in range(count):
            place = {"repo": repo, "path": "a.py", "line": line + 1}
            changes.add(Changed(change=Change.ADDED, kind=rule, name="wrong!", **place))
    kept = [(repo, it.rule) for repo, found in changes.repos() for it in found]
    assert sorted(kept) == [("a", "flood")] * 90 + [("a", "rare")] * 3 + [("b", "flood")] * 7
    assert (changes.kept, changes.total) == (100, 5010)


def test_a_release_has_its_changes_until_they_are_damaged(store, tmp_path):
    earlier = swept(store, job(store, facts=[fact("a"), fact("b")]), build="old")
    release = released(store, first=swept(store, job(store, facts=[fact("a")])), earlier=earlier)
    site = tmp_path / "site"
    write_report(store, site, CHECKS, release=release)
    assert "1 fact went, in 1 repository" in (site / "changes.html").read_text()
    store.backend.delete(blob_key(earlier.records[0].runs[0].outputs[0].sha256))
    written = write_report(store, site, CHECKS, release=release)
    assert (written.verdict, len(written.damaged)) == ("fail", 1)
    assert not (site / "changes.html").exists()


def test_a_check_is_lacking_if_the_subject_has_no_table_for_it(tmp_path):
    def lacks(recipe):
        return {"ratchet", "arch", "contracts"} & set(lacking_checks(recipe))

    file = tmp_path / "bare.toml"
    file.write_text('name = "bare"\n[index]\ncommand = ["true"]\noutputs = ["out"]\n')
    bare, moody = (
        load_recipe(find_subject(str(it)), {}, tmp_path)
        for it in (file, ROOT / "tests/support/moody.toml")
    )
    assert (lacks(bare), lacks(moody)) == ({"ratchet", "arch", "contracts"}, {"arch"})


def test_only_the_checks_that_the_subject_has_are_steps(store):
    def checks(sweep):
        return [step.name for step in gather(store, CHECKS, sweep.id).steps[5:]]

    assert checks(lacking(store, job(store), None)) == ["ratchet", "arch", "coverage", "contracts"]
    without = ("ratchet", "coverage", "contracts")
    assert checks(lacking(store, job(store), without)) == ["arch"]
    assert checks(lacking(store, job(store), without, "ratchet")) == ["ratchet", "arch"]


def test_a_release_keeps_its_steps_but_its_page_folds_the_lacking_away(store, tmp_path):
    no_gate = job(store).model_copy(update={"unchecked": Unchecked(reason="no gate")})
    first = lacking(store, job(store, facts=[fact("a", language="")]), ("ratchet",))
    release = released(
        store, first=first, checks=[lacking(store, no_gate, ("ratchet",), "ratchet")]
    )
    written = write_report(store, tmp_path / "site", CHECKS, release=release)
    assert (written.steps, written.verdict) == (release.steps, release.verdict)
    page = (tmp_path / "site/index.html").read_text()
    assert "does not set up these checks: ratchet. A release counts that as a gap." in page
    headings = re.findall("<h2>(.*?)</h2>", page)
    assert {"Ratchet", "Languages", "Coverage"} & set(headings) == {"Coverage"}
