"""Made-up sweeps of several subjects and kinds, for reports."""

from tests.support.sweeps import NOW, plan_for, put_sweep
from thrice.checks import CHECKS
from thrice.results.graders.steps import steps_of
from thrice.results.records.release import Release
from thrice.results.records.sweep import CheckChoice


def swept(store, *records, subject="tool", build=None, kind="three_runs", **conditions):
    plan = plan_for(records, build=build or subject, **conditions)
    asked = {"subject": subject, "probe": conditions.get("probe") != "none"}
    changes = {
        "subject": plan.subject.model_copy(update={"name": subject}),
        "invocation": plan.invocation.model_copy(update=asked),
        "checks": CheckChoice(kind=kind),
    }
    return put_sweep(store, plan.model_copy(update=changes), records)


def with_runs(record, **changes):
    runs = tuple(run.model_copy(update=changes) for run in record.runs)
    return record.model_copy(update={"runs": runs})


def released(store, **evidence):
    release = Release(
        id=f"release-{evidence['first'].id}",
        subject=evidence["first"].plan.subject.name,
        started_at=NOW,
        finished_at=NOW,
        steps=steps_of(store.open_blob, CHECKS, **evidence),
        ceilings=evidence.get("ceilings"),
    )
    store.save_release(release)
    return release
