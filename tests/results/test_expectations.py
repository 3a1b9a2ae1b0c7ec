"""The graders of `thrice arch` and `thrice coverage`, their files, and pinning."""

import tomllib

import pytest

from tests.support.expectations import cluster, row, service
from tests.support.machine import write
from tests.support.subjects import load_clusters, load_expectations
from tests.support.sweeps import NOW, plan_for
from thrice.checks import find_subject, report_of
from thrice.checks.arch import Arch, pin_violations
from thrice.checks.arch.records import Architectures, Expectations, Named
from thrice.checks.coverage import CoverageCheck, pin_calls
from thrice.checks.coverage.records import Clusters, Counts, Coverage, ServiceSeen
from thrice.cluster.sweep.plan import require_same
from thrice.corpus.files import load_corpus
from thrice.results.errors import ThriceError
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Sweep
from thrice.results.report.blocks import Table
from thrice.results.report.terminal import text

ORDER = [["controller"], ["view"], ["model"]]
GAP = 'known_gap = "More rules."'
PINNED = "[pinned_violations.{}]\napp = 2\n"
WEB, API = service("web", "connected"), service("api", "isolated")
CALLS = "[pinned.{}.app]\nweb = {{ detected = 3, resolved = 2, unresolved = 1 }}\n"


def sweep_of(checks, status="ok", **seen):
    record = JobRecord(name="app", status=status, reason="why", pin="p", started_at=NOW, **seen)
    plan = plan_for([record]).model_copy(update={"checks": checks.choice()})
    return Sweep(plan=plan, records=[record], finished_at=NOW)


def arch(file, named, violations=None, **more):
    checks = Arch(expectations=Expectations.model_validate(tomllib.loads(file)))
    named = [Named(label=label, order=order) for label, order in named.items()]
    return sweep_of(checks, architectures=Architectures(named=named, violations=violations), **more)


def coverage(file, web="connected", api="isolated", resolved=2):
    checks = CoverageCheck(clusters=Clusters.model_validate(tomllib.loads(file)))
    counts = Counts(detected=3, resolved=resolved, unresolved=3 - resolved)
    classes = {"web": web, "api": api}.items()
    seen = {name: ServiceSeen(classification=it, counts=counts) for name, it in classes if it}
    return sweep_of(checks, coverage=Coverage(services=seen))


def said(sweep):
    report = report_of(sweep)
    (graded,) = report.document["repos"]
    assert report.exit_code == int(graded["verdict"] == "fail")
    return ": ".join(filter(None, (graded["verdict"], graded["reason"])))


def table(sweep):
    (grid,) = (block for block in report_of(sweep).blocks if isinstance(block, Table))
    return [" | ".join(text(cell).plain for cell in cells) for cells in grid.rows]


@pytest.mark.parametrize(
    ("file", "named", "verdict"),
    [
        (row("app"), {"mvc": ORDER}, "pass"),
        (row("app"), {}, "fail: it names nothing, expected mvc"),
        (row("app"), {"mvc": ORDER, "vue": []}, "fail: it names mvc and vue, expected mvc"),
        (row("app", 'not_graded = ["vue"]'), {"mvc": ORDER, "vue": []}, "pass"),
        (row("app"), {"mvc": ORDER[::-1]}, "fail: mvc puts view below model, not above"),
        (row("app"), {"mvc": [["view", "model"]]}, "fail: mvc puts view beside model, not above"),
        (row("app"), {"mvc": ORDER[:2]}, "fail: mvc orders fewer than two documented tiers"),
        (row("app"), {"mvc": None}, "partial: not all graded: it does not report layer orders"),
        (row("app", expect="nothing"), {}, "pass"),
        (row("app", expect="nothing"), {"mvc": ORDER}, "fail: it names mvc, expected nothing"),
        (row("app", GAP), {}, "known_gap: it names nothing, expected mvc. Planned: More rules."),
        (row("app", GAP), {"mvc": ORDER}, "gap_closed: it passes now. Remove its known_gap"),
        (row("app", GAP, "no_taxonomy"), {}, "known_gap: no taxonomy fits. Planned: More rules."),
        (
            row("app", GAP, "no_taxonomy"),
            {"mvc": None},
            "gap_closed: it names mvc. If the documentation agrees, expect that",
        ),
    ],
)
def test_labels_and_orders(file, named, verdict):
    assert said(arch(file, named)) == verdict


FORBIDDEN = "fail: it reports 1 violation of mvc, which the project's build forbids"
ENFORCED, BESIDE_VUE = row("app", enforced=True), row("app", 'not_graded = ["vue"]', enforced=True)


@pytest.mark.parametrize(
    ("file", "violations", "verdict"),
    [
        (ENFORCED, {}, "pass"),
        (ENFORCED, {"mvc": 1}, FORBIDDEN),
        (ENFORCED, {"": 1}, FORBIDDEN),
        (ENFORCED, None, "partial: not all graded: it does not report violations"),
        (BESIDE_VUE, {"vue": 1}, "pass"),
        (
            BESIDE_VUE,
            {"": 1},
            "partial: not all graded: it does not say which order a violation breaks",
        ),
        (row("app") + PINNED.format("tool"), {"mvc": 2}, "pass"),
        (row("app") + PINNED.format("tool"), {}, "fail: it reports 0 violations, pinned 2"),
        (row("app", GAP) + PINNED.format("tool"), {}, "fail: it reports 0 violations, pinned 2"),
        (row("app") + PINNED.format("another"), {}, "pass"),
    ],
)
def test_violations(file, violations, verdict):
    named = {"mvc": ORDER} | ({"vue": []} if "vue" in file else {})
    assert said(arch(file, named, violations)) == verdict


def test_a_known_gap_does_not_excuse_a_crash():
    assert said(arch(row("app", GAP), {}, status="crashed")) == "fail: crashed: why"


def test_the_tables_show_what_was_not_graded_and_what_to_promote():
    sweeps = [
        arch(row("app"), {"mvc": None}, {"mvc": 7}),
        arch(row("app", GAP, "no_taxonomy"), {}, {}),
        arch(row("app", GAP), {"mvc": ORDER}),
        coverage(cluster("app", WEB, API, more=GAP) + CALLS.format("tool"), web="isolated"),
    ]
    assert [line for sweep in sweeps for line in table(sweep)] == [
        "app | partial | mvc | mvc | not graded | 7 | not graded",
        "app | KNOWN | no_taxonomy | nothing | - | - | -",
        "app | PROMOTE | mvc | mvc | pass | - | not graded",
        "app | KNOWN | web | connected | isolated | KNOWN | 3 | 2 | 1 | pass",
        " |  | api | isolated | isolated | pass | 3 | 2 | 1 | not graded",
    ]


PLAIN, GAPPED = cluster("app", WEB, API), cluster("app", WEB, API, more=GAP)
ONE_GAPPED = cluster("app", service("web", "connected", more=GAP), API)
LOST = "web is coverage_gap, expected connected"
MOVED = "fail: web has 3 detected, 1 resolved, 2 unresolved, pinned 3 detected, 2 resolved, 1 unr"


@pytest.mark.parametrize(
    ("file", "answer", "verdict"),
    [
        (PLAIN + CALLS.format("tool"), {}, "pass"),
        (PLAIN + CALLS.format("tool"), {"resolved": 1}, f"{MOVED}esolved"),
        (GAPPED + CALLS.format("tool"), {"resolved": 1}, f"{MOVED}esolved"),
        (PLAIN + CALLS.format("another"), {"resolved": 1}, "pass"),
        (PLAIN, {"web": "isolated"}, "fail: web is isolated, expected connected"),
        (PLAIN, {"api": "coverage_gap"}, "fail: api is coverage_gap, expected isolated"),
        (GAPPED, {"api": None}, "fail: api is not in the answer"),
        (GAPPED, {"web": "coverage_gap"}, f"known_gap: {LOST}. Planned: More rules"),
        (GAPPED, {}, "gap_closed: it passes now. Remove its known_gap"),
        (ONE_GAPPED, {"web": "coverage_gap"}, f"known_gap: {LOST}. Planned: More rules"),
        (ONE_GAPPED, {}, "gap_closed: web: it passes now. Remove its known_gap"),
        (
            ONE_GAPPED,
            {"web": "coverage_gap", "api": "connected"},
            f"fail: api is connected, expected isolated; {LOST}. Planned: More rules",
        ),
    ],
)
def test_classes_and_counts(file, answer, verdict):
    assert said(coverage(file, **answer)) == verdict


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_pinning_keeps_comments_and_other_subjects(tmp_path, ending):
    before = {
        "c": f"# mine\n{PLAIN}{CALLS.format('another')}{CALLS.format('tool')}",
        "a": f"# mine\n{row('app')}{PINNED.format('another')}",
    }
    write(tmp_path, {name: it.replace("\n", ending) for name, it in before.items()})
    assert pin_calls(coverage(PLAIN, resolved=0), tmp_path / "c") == 2
    assert pin_violations(arch(row("app"), {"mvc": ORDER}, {"mvc": 5}), tmp_path / "a") == 1
    now = Counts(detected=3, resolved=0, unresolved=3)
    assert load_clusters(tmp_path / "c").pinned == {
        "another": {"app": {"web": Counts(detected=3, resolved=2, unresolved=1)}},
        "tool": {"app": {"web": now, "api": now}},
    }
    pins = load_expectations(tmp_path / "a").pinned_violations
    assert pins == {"another": {"app": 2}, "tool": {"app": 5}}
    assert [(tmp_path / name).read_text()[:7] for name in before] == ["# mine\n"] * 2
    with pytest.raises(ThriceError, match="no job gave any counts"):
        pin_violations(arch(row("app"), {"mvc": ORDER}, {}, status="crashed"), tmp_path / "a")


@pytest.mark.parametrize(
    ("load", "file", "message"),
    [
        (load_expectations, "", "has no row"),
        (load_expectations, row("a") + row("A"), 'the repository "A" is there twice'),
        (load_expectations, row("a", expect="no_taxonomy"), "needs known_gap"),
        (load_expectations, row("a").replace("labels", "nothing"), "cannot have a"),
        (load_expectations, row("a", 'not_graded = ["x"]', "nothing"), "allows no label"),
        (load_expectations, row("a").replace("model", "view"), 'layer "view" is there twice'),
        (load_expectations, row("apps") + PINNED.format("t"), 'no row "app". Did you mean "apps"'),
        (load_clusters, cluster("app", WEB), "needs two"),
        (load_clusters, cluster("app", WEB, service("b", "isolated", "web")), 'folder "web" is'),
        (load_clusters, PLAIN + 'folder = "../x"', "inside the repository"),
        (load_clusters, PLAIN + 'hosts = ["http://a"]', "Put a URL in base_urls"),
        (load_clusters, PLAIN + CALLS.format("t").replace("web", "wb"), 'no service "wb"'),
        (load_clusters, "format = 2\n" + PLAIN, "newer than this thrice reads"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, load, file, message):
    with pytest.raises(ThriceError, match=message):
        load(write(tmp_path, {"file": file}) / "file")


@pytest.mark.parametrize("kind", [Arch, CoverageCheck])
def test_the_shipped_files_fit_the_full_corpus_and_cite_their_sources(kind):
    checks = kind().completed(find_subject("graph"))
    entries = checks.expectations.repo if kind is Arch else checks.clusters.cluster
    cited = [entry.name for entry in entries if entry.says and entry.source]
    assert list(checks.jobs(load_corpus("full"), ())) == cited


def test_a_sweep_is_not_resumed_with_other_expectations():
    with pytest.raises(ThriceError, match=r"expectations\.repo\.app\.known_gap: More rules"):
        require_same(arch(row("app"), {}).plan, arch(row("app", GAP), {}).plan)
