"""What a report is about, what it says of failures, and where it may be written."""

import io
import shlex

import pytest

from tests.support.machine import thrice, thrice_json, write
from tests.support.reports import released, swept, with_runs
from tests.support.sweeps import MIB, fact, job, plan_for, put_blob, put_sweep
from thrice.checks import CHECKS
from thrice.cli.main import thrice as commands
from thrice.results.errors import ThriceError
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.job import Status, Unchecked
from thrice.results.records.release import Row, Step
from thrice.results.records.sweep import CheckChoice
from thrice.results.report.site import tables
from thrice.results.report.site.charts import chart_data
from thrice.results.report.site.contents import gather
from thrice.results.report.site.failures import Log, failures_of
from thrice.results.report.site.writing import write_report
from thrice.results.store.archive import archive
from thrice.results.store.prune import prune_blobs
from thrice.results.store.sweeps import blob_key, open_store, plan_key, release_key
from thrice.results.store.verify import verify

FILES = ["data.js", "index.html", "plotly.min.js", "report.json"]


def named(contents):
    return {step.name: (step.verdict, *step.sweeps) for step in contents.steps if step.sweeps}


def texts(rows):
    return [[cell.text.replace("\N{EN DASH}", "-") for cell in row] for row in rows]


def test_the_steps_come_from_the_newest_sweeps_of_the_same_build(store):
    no_gate = job(store).model_copy(update={"unchecked": Unchecked(reason="no gate")})
    earlier = swept(store, job(store), build="old")
    swept(store, job(store), kind="arch", build="old")
    _, first, second = (swept(store, job(store)) for _ in range(3))
    swept(store, job(store), subject="peer")
    _, ratchet = (swept(store, no_gate, kind="ratchet") for _ in range(2))
    contents = gather(store, CHECKS)
    assert (contents.sweep, contents.verdict) == (second, "error")
    assert named(contents) == {
        "first_sweep": ("pass", first.id),
        "second_sweep": ("pass", second.id),
        "drift": ("pass", first.id, second.id),
        "comparison": ("pass", earlier.id, second.id),
        "ratchet": ("unsupported", ratchet.id),
    }


def test_a_release_is_shown_for_its_own_sweeps_only(store):
    earlier = swept(store, job(store), build="old")
    first, second = (swept(store, job(store)) for _ in range(2))
    release = released(store, first=first, second=second, earlier=earlier)
    later = swept(store, job(store))
    found = [gather(store, CHECKS, it) for it in (first.id, release.id, earlier.id, later.id)]
    assert [(it.release, it.sweep) for it in found] == [
        (release, first),
        (release, second),
        (None, earlier),
        (None, later),
    ]


def test_each_failure_has_its_evidence_and_commands_that_parse(store, tmp_path):
    log = put_blob(store, [b"start\n" * 1000, b"boom\n"])
    crash = with_runs(job(store, "crash", status=Status.CRASHED), stderr=log)
    earlier = swept(store, job(store, "crash"), job(store, "loss"), job(store, "fat"), build="old")
    fewer = [fact(str(number)) for number in range(99)]
    first = swept(store, crash, job(store, "loss", fewer), job(store, "fat", heaps=(MIB << 8,) * 3))
    swept(store, crash, job(store, "loss", fewer[::-1]), job(store, "fat"))
    pin_to_file([earlier], tmp_path / "ceilings.toml")
    contents = gather(store, CHECKS, ceilings=read_ceilings(tmp_path / "ceilings.toml"))
    crashed, drifted, fat, lost = failures = failures_of(contents, store)

    assert crashed.steps == ["first_sweep", "second_sweep", "drift", "ceilings", "comparison"]
    assert crashed.logs[0] == Log(
        "cold run, exit code 0, stderr", "...\n" + "start\n" * 249 + "boom"
    )
    assert crashed.commands["Run it again"] == (
        "thrice sweep --subject tool --corpus test --repos crash --memory 2048MiB --cpus 1 "
        "--timeout 60 --disk 32768MiB --sandbox docker"
    )
    assert [(it.output, it.order_only) for it in drifted.drift] == [("facts.jsonl", True)]
    assert (fat.readings[0].value, first.id in fat.commands["Grade it again"]) == (MIB << 8, True)
    assert [example.name for group in lost.lost for example in group.examples] == ["99"]
    for line in (line for failure in failures for line in failure.commands.values()):
        command, words = commands, shlex.split(line)[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("thrice", words)


def test_a_failed_contract_has_a_command_though_no_sweep(store):
    row = Row(name="one", verdict="fail", reason="exit code 3")
    step = Step(name="contracts", verdict="fail", summary="1 fail", rows=[row])
    release = released(store, first=swept(store, job(store)))
    release = release.model_copy(update={"steps": (*release.steps[:-1], step)})
    (failure,) = failures_of(gather(store, CHECKS, release=release), store)
    assert [line.split()[:2] for line in failure.commands.values()] == [["thrice", "contracts"]]


def test_a_job_that_was_cut_short_is_no_gain(store):
    go = [fact("a", language="go")]
    swept(store, job(store), job(store, "two", go), memory=512 * MIB)
    swept(store, job(store), job(store, "two", go))
    swept(store, job(store), job(store, "two", status=Status.TIMEOUT))
    contents = gather(store, CHECKS)
    trend = [(it["changed"], it["all"]["cold"]) for it in chart_data(contents)["trend"]]
    assert trend == [([], 2), (["memory_bytes"], 1), ([], 1)]
    assert texts(tables.repositories(contents).rows) == [
        ["two", "go", "timeout", "fail", "-", "-", "-", "-", "-"],
        ["one", "python", "ok", "pass", "100", "1.00 s", "1.00 s", "100.0 MiB", "150.0 MiB"],
    ]
    assert texts(tables.languages(contents).rows)[1] == ["go", "0", "0", "1", "1 of 1", *"---", ""]


def test_the_trend_has_instructions_and_marks_a_heap_that_is_measured_otherwise(store):
    for count, method in ((100, "malloc"), (110, "malloc"), (120, "anonymous")):
        record = job(store, methods=(method,), instructions=(count, 1, 1), counted_by="valgrind")
        plan = plan_for([record])
        asked = plan.invocation.model_copy(update={"instructions": True})
        put_sweep(store, plan.model_copy(update={"invocation": asked}), [record])
    contents = gather(store, CHECKS)
    trend = [(it["all"]["instructions"], it["remeasured"]) for it in chart_data(contents)["trend"]]
    assert trend == [(100, []), (110, []), (120, ["one"])]
    assert texts(tables.repositories(contents).rows)[0][-1] == "120"


def test_memory_is_divided_only_between_like_conditions_and_single_times_never(store):
    def ratios():
        (total,) = texts([tables.subjects(*gather(store, CHECKS, own.id).pair).total])
        return total[5::3]

    own = swept(store, job(store))
    swept(store, with_runs(job(store), wall_s=4), subject="peer", probe="none")
    assert ratios() == ["1.00\N{MULTIPLICATION SIGN}", "-", "-", "-"]
    swept(store, job(store), probe="none")
    assert [it[:4] for it in ratios()] == ["1.00", "-", "-", "1.00"]


def test_the_times_of_an_ab_are_divided_as_ab_does(store):
    for side, seconds in (("a", (1, 4)), ("b", (4, 4))):
        record = job(store)
        runs = [
            run.model_copy(update={"round": number, "wall_s": wall_s})
            for number, wall_s in enumerate(seconds, 1)
            for run in record.runs
        ]
        plan = plan_for([record], build=side)
        as_ab = {"id": f"3-{side}", "command": "ab", "checks": CheckChoice(rounds=2)}
        put_sweep(
            store, plan.model_copy(update=as_ab), [record.model_copy(update={"runs": tuple(runs)})]
        )
    (total,) = texts([tables.subjects(*gather(store, CHECKS).pair).total])
    assert [it[:4] for it in total[5::3]] == ["1.00", "2.00", "2.00", "1.00"]


def test_an_ab_of_two_builds_is_compared_and_shown_side_by_side(store):
    swept(store, job(store), subject="peer")
    for side, record in (("a", job(store)), ("b", job(store, facts=[fact("a")]))):
        plan = plan_for([record], build=side)
        put_sweep(store, plan.model_copy(update={"id": f"3-{side}", "command": "ab"}), [record])
    contents = gather(store, CHECKS)
    assert named(contents)["comparison"] == ("fail", "3-a", "3-b")
    assert tables.labels(*contents.pair) == ["B", "A"]


def test_failures_do_not_push_a_known_gap_out_of_sight(store, tmp_path):
    rows = [Row(name=f"r{number}", verdict="fail", reason=str(number)) for number in range(9)]
    rows.append(Row(name="gap", verdict="known_gap", reason="planned"))
    release = released(store, first=swept(store, job(store)))
    steps = (*release.steps, Step(name="later_check", verdict="fail", summary="", rows=rows))
    write_report(
        store, tmp_path / "site", CHECKS, release=release.model_copy(update={"steps": steps})
    )
    page = (tmp_path / "site/index.html").read_text()
    assert page.index("<b>gap</b>") < page.index("<details><summary>7 more")


def test_damage_is_named_and_hides_nothing_else(store, tmp_path):
    broken, log = swept(store, job(store), build="old"), put_blob(store, [b"boom"])
    swept(store, with_runs(job(store, status=Status.CRASHED), stderr=log))
    for key in (plan_key(broken.id), release_key("broken")):
        store.backend.put(key, io.BytesIO(b"{"))
    store.backend.delete(blob_key(log.sha256))
    written = thrice_json("report", "--out", tmp_path / "site", code=2)
    assert (written["verdict"], len(written["damaged"])) == ("fail", 3)
    assert f"{log.sha256}.zst is missing" in (tmp_path / "site/index.html").read_text()


@pytest.mark.parametrize("pending", [[], ["two"]])
def test_a_store_with_only_a_check_or_no_record_has_a_report(store, tmp_path, pending):
    swept(store, *([] if pending else [job(store)]), kind="ratchet", pending=pending)
    assert write_report(store, tmp_path / "site", CHECKS).verdict == "error"


@pytest.mark.parametrize("files", [{"index.html": "mine"}, {"report.json": "{}"}, {"a/.b": ""}])
def test_a_folder_that_is_no_report_is_left_alone(store, tmp_path, files):
    swept(store, job(store))
    folder = write(tmp_path / "site", files)
    with pytest.raises(ThriceError, match="is not an earlier report"):
        write_report(store, folder, CHECKS)
    with pytest.raises(ThriceError, match="is a file"):
        write_report(store, folder / next(iter(files)) / "below", CHECKS)
    found = [it for it in folder.rglob("*") if it.is_file()]
    assert {str(it.relative_to(folder)): it.read_text() for it in found} == files


def test_an_earlier_report_is_replaced_and_what_was_added_to_it_stays(store, tmp_path):
    swept(store, job(store))
    write_report(store, tmp_path / "site", CHECKS)
    folder, later = write(tmp_path / "site", {"CNAME": ""}), swept(store, job(store))
    assert f"Open {folder}/index.html" in thrice("report", "--out", folder).stdout
    assert sorted(path.name for path in folder.iterdir()) == ["CNAME", *FILES]
    assert later.id in (folder / "index.html").read_text()


def test_a_bucket_gets_files_that_a_browser_will_show(store, s3):
    swept(store, job(store))
    url = s3.new_store()
    for _ in range(2):
        assert write_report(store, f"{url}/site", CHECKS).index == f"{url}/site/index.html"
    heads = [
        s3.client.head_object(Bucket="thrice", Key=f"{url.split('/', 3)[3]}/site/{name}")
        for name in FILES
    ]
    kinds = [head["ContentType"].partition("/")[2] for head in heads]
    assert kinds == ["javascript", "html", "javascript", "json"]
    with pytest.raises(ThriceError, match="is not an earlier report"):
        write_report(store, url, CHECKS)


def test_a_release_travels_with_its_sweeps_and_outlives_a_clean(store, tmp_path):
    earlier, first, second = (swept(store, job(store)) for _ in range(3))
    release = released(store, first=first, second=second, earlier=earlier)
    store.backend.put(release_key("broken"), io.BytesIO(b"{"))
    assert (prune_blobs(store), store.release(release.id)) == ([], release)
    assert [it.what for it in verify(store, "broken").problems] == ["release"]

    piecemeal, whole = open_store(tmp_path / "piecemeal"), open_store(tmp_path / "whole")
    assert [archive(store, it.id, piecemeal).releases for it in (first, second)] == [
        (),
        (release.id,),
    ]
    assert f"Release {release.id} is in" in thrice("archive", release.id, whole.location).stdout
    assert whole.sweep_ids() == [earlier.id, first.id, second.id]
    assert (whole.release(release.id), verify(whole, release.id).problems) == (release, ())
    whole.backend.delete(plan_key(first.id))
    assert [it.key for it in verify(whole, release.id).problems] == [plan_key(first.id)]
