"""Finding stored jobs that are the very ones that a new sweep would run."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from thrice.jobs.prepared import pin_as_prepared
from thrice.results.errors import ThriceError
from thrice.results.records.job import JobRecord, Status
from thrice.results.records.shape import Conditions
from thrice.results.records.sweep import Plan
from thrice.results.store.sweeps import READERS, Store, blob_key

SWEEPS_CONSULTED = 200

# Running out of time, memory or disk can depend on the day, so such a job is run again.
_REPEATABLE = (Status.OK, Status.DRIFT, Status.CRASHED, Status.NO_OUTPUT)


def recent_plans(store: Store) -> list[Plan]:
    """Newest first. A damaged sweep is no reason not to run a new one."""

    def readable(sweep_id: str) -> Plan | None:
        with suppress(ThriceError):
            return store.plan(sweep_id)
        return None

    ids = sorted(store.backend.folders("sweeps"))[-SWEEPS_CONSULTED:]
    with ThreadPoolExecutor(READERS) as pool:
        return list(filter(None, pool.map(readable, reversed(ids))))


def stored_jobs(
    store: Store, plans: Sequence[Plan], wanted: Plan, cpu_model: str | None
) -> dict[str, JobRecord]:
    """By repository. `cpu_model` is that of the node that would run them, if it is known."""
    found: dict[str, JobRecord] = {}
    if wanted.invocation.instructions and not cpu_model:
        return found  # libraries choose their code by the CPU, so counts hold for one model only
    for plan in plans:
        repos = wanted.conditions.repos
        names = {it for it, repo in plan.conditions.repos.items() if repos.get(it) == repo}
        if names - found.keys() and _runs_alike(plan, wanted):
            with suppress(ThriceError):
                for record in store.sweep(plan.id).records:
                    if record.name in names - found.keys() and _can_stand_in(
                        record, wanted.conditions, cpu_model, store
                    ):
                        found[record.name] = _reused(record, plan.id)
    return found


def _runs_alike(plan: Plan, wanted: Plan) -> bool:
    """Another thrice may read an output otherwise, which would show as a change."""

    def traits(it: Plan) -> tuple[object, ...]:
        shape = it.conditions.model_dump(exclude={"repos"})
        return (
            shape,
            it.thrice_version,
            it.run_options,
            it.invocation.slots,
            it.invocation.instructions,
        )

    return plan.runs_the_same_as(wanted) and traits(plan) == traits(wanted)


def _can_stand_in(
    record: JobRecord, shape: Conditions, cpu_model: str | None, store: Store
) -> bool:
    pin = pin_as_prepared(record.name, shape.repos[record.name].pin, shape.subject, shape.base)
    if (
        record.status not in _REPEATABLE
        or record.pin != pin
        or not record.node
        or record.lacks_a_count
    ):
        return False
    is_whole = (store.backend.exists(blob_key(blob.sha256)) for _, blob in record.blobs())
    return cpu_model in (None, record.node.shape.cpu_model) and all(is_whole)


def _reused(record: JobRecord, sweep_id: str) -> JobRecord:
    return record.model_copy(update={"reused_from": record.reused_from or sweep_id})
