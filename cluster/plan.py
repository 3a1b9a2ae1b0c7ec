"""From a request and its builds to the plans that are stored and the jobs that are run."""

from collections.abc import Sequence
from datetime import UTC, datetime

from thrice.cluster.options import Request
from thrice.cluster.version import harness_version
from thrice.corpus.groups import Group
from thrice.jobs.spec import JobSpec, Side
from thrice.results.errors import ThriceError
from thrice.results.shape import (
    Conditions,
    RepoShape,
    SandboxKind,
    condition_differences,
    differences,
)
from thrice.results.sweep import Invocation, Plan


def make_plan(request: Request, side: Side) -> Plan:
    options, build = request.options, side.build
    return Plan(
        id=side.sweep_id,
        command=request.command,
        started_at=datetime.now(UTC),
        thrice_version=harness_version(),
        invocation=Invocation(
            corpus=request.corpus,
            subject=build.recipe.reference,
            slots=options.slots,
            timeout_s=options.timeout,
            disk_bytes=options.disk,
            probe=options.probe,
        ),
        subject=build.summary(),
        conditions=Conditions(
            sandbox=SandboxKind.DOCKER if build.image else SandboxKind.PROCESS,
            memory_bytes=options.memory,
            cpus=options.cpus,
            base=build.system.base,
            subject=build.recipe.subject.name,
            heap_probe=build.heap_probe,
            repos={
                group.name: RepoShape(pin=group.pin, memory_bytes=_extra_memory(request, group))
                for group in request.groups
            },
        ),
        checks=request.checks,
        source_links={repo.name: repo.source_link for repo in request.repos if repo.source_link},
    )


def make_spec(request: Request, sides: Sequence[Side], group: Group) -> JobSpec:
    options = request.options
    return JobSpec(
        group=group,
        sides=tuple(sides),
        memory_bytes=_extra_memory(request, group) or options.memory,
        sweep_memory_bytes=options.memory,
        disk_bytes=options.disk,
        cpus=options.cpus,
        timeout_s=max(options.timeout, group.timeout),
        checks=request.checks,
        slots=options.slots,
        mirrors=options.mirrors,
        shipped=request.shipped,
    )


def require_same(stored: Plan, wanted: Plan) -> None:
    """A sweep's records must all come from one build under one shape."""
    may_change = {"allowance": stored.checks.allowance}
    unrecorded = {"system_packages": None} if stored.subject.system_packages is None else {}
    found = [
        *differences(stored.subject, wanted.subject.model_copy(update=unrecorded), "build"),
        *condition_differences(stored.conditions, wanted.conditions),
        *differences(stored.checks, wanted.checks.model_copy(update=may_change)),
        *(d for d in differences(stored.invocation, wanted.invocation) if d.field == "slots"),
    ]
    if found:
        raise ThriceError(
            f"Sweep {stored.id} cannot be resumed with another subject build or shape:\n"
            + "\n".join(f"  {difference}" for difference in found[:12])
        )


def _extra_memory(request: Request, group: Group) -> int | None:
    return group.memory if group.memory > request.options.memory else None
