"""Stored sweeps of a linter or a formatter, made by hand."""

import msgspec

from tests.support.sweeps import job, plan_for, put_blob, put_sweep
from thrice.results.formats.diagnostics import Diagnostic, RewrittenFile
from thrice.results.graders.drift import drift_in_three
from thrice.results.records.job import Status


def said(rule, line=1, message="bad", file="a.py", **more):
    return Diagnostic(file=file, line=line, kind=rule, name=message, **more)


def rewritten(file, before, after):
    return RewrittenFile(file=file, before=before, after=after)


def linted(store, *runs, name="one", status=None, reason=None):
    """A job whose three runs said these things. One list stands for all three."""
    record = job(store, name, [], status=status or Status.OK)
    if status:
        return record.model_copy(update={"reason": reason or record.reason})
    made = []
    for run, items in zip(record.runs, runs * (3 // len(runs)), strict=True):
        ordered = sorted(items, key=lambda it: msgspec.structs.astuple(it)[:5])
        blob = put_blob(store, [msgspec.json.encode(it) + b"\n" for it in ordered])
        parsed = blob if all(isinstance(it, Diagnostic) for it in items) else None
        output = run.outputs[0].model_copy(update={**dict(blob), "parsed": parsed})
        made.append(run.model_copy(update={"outputs": (output,)}))
    drift = tuple(drift_in_three(made, store.open_blob))
    ending = {"status": Status.DRIFT, "reason": "the runs differ"} if drift else {}
    seen = {"runs": tuple(made), "facts": len(runs[0]), "drift": drift}
    return record.model_copy(update=seen | ending)


def swept(store, build, *records, kind="diagnostics"):
    plan = plan_for(records, build=build)
    subject = type(plan.subject)(**dict(plan.subject) | {"output_kind": kind, "version": build})
    return put_sweep(store, plan.model_copy(update={"subject": subject}), records)
