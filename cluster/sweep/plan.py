"""From a request and its builds to the plans that are stored and the jobs that are run."""

from collections.abc import Sequence
from datetime import UTC, datetime

from thrice.checks import CHECKS, check_of
from thrice.cluster.sweep.request import Request
from thrice.cluster.version import harness_version
from thrice.corpus.files import ORIGINS, Repo
from thrice.corpus.groups import Group
from thrice.images.recipe import Recipe
from thrice.jobs.project import planned_pin
from thrice.jobs.spec import JobSpec, Side
from thrice.results.errors import ThriceError
from thrice.results.records.shape import (
    Conditions,
    RepoShape,
    SandboxKind,
    condition_differences,
    differences,
)
from thrice.results.records.sweep import Plan
from thrice.results.support.redaction import redacted

# These options reach the shape only through each job's node.
_OF_NODES = ("slots", "instructions")


def make_plan(request: Request, side: Side) -> Plan:
    asked, build = request.invocation, side.build
    sandbox = SandboxKind.DOCKER if build.image else SandboxKind.PROCESS
    return Plan(
        id=side.sweep_id,
        command=request.command,
        started_at=datetime.now(UTC),
        thrice_version=harness_version(),
        invocation=asked.model_copy(update={"subject": build.recipe.reference, "sandbox": sandbox}),
        subject=build.summary(),
        conditions=Conditions(
            sandbox=sandbox,
            memory_bytes=asked.memory_bytes,
            cpus=asked.cpus,
            base=build.system.base,
            subject=build.recipe.subject.name,
            heap_probe=build.heap_probe,
            repos={
                group.name: RepoShape(
                    pin=planned_pin(group, build), memory_bytes=_extra_memory(request, group)
                )
                for group in request.groups
            },
        ),
        checks=request.choice,
        rules=request.diff.rules if request.diff else None,
        source_links={repo.name: repo.source_link for repo in request.repos if repo.source_link},
        origins={repo.name: _origin(repo) for repo in request.repos},
        lacking_checks=lacking_checks(build.recipe),
    )


def make_spec(request: Request, sides: Sequence[Side], group: Group) -> JobSpec:
    return JobSpec(
        group=group,
        sides=tuple(sides),
        label=f"{group.name}, {sides[0].letter}"
        if request.diff and len(sides) == 1
        else group.name,
        task=request.check,
        invocation=request.invocation,
        mirrors=request.access.mirrors,
        shipped=request.shipped,
    )


def require_same(stored: Plan, wanted: Plan) -> None:
    """A sweep's records must all come from one build under one shape."""
    before, now = check_of(stored.checks), check_of(wanted.checks)
    may_change = {name: getattr(before, name) for name in before.may_change_on_resume}
    unrecorded = {"system_packages": None} if stored.subject.system_packages is None else {}
    found = [
        *differences(stored.subject, wanted.subject.model_copy(update=unrecorded), "build"),
        *condition_differences(stored.conditions, wanted.conditions),
        *differences(before, now.model_copy(update=may_change)),
        *(d for d in differences(stored.invocation, wanted.invocation) if d.field in _OF_NODES),
    ]
    if found:
        raise ThriceError(
            f"Sweep {stored.id} cannot be resumed with another subject build or shape:\n"
            + "\n".join(f"  {difference}" for difference in found[:12])
        )


def lacking_checks(recipe: Recipe) -> tuple[str, ...]:
    tables = {kind: check.subject_table for kind, check in CHECKS.items()}
    return tuple(kind for kind, table in tables.items() if table and table.key not in recipe.keys)


def _origin(repo: Repo) -> dict[str, str]:
    """Any value in a URL's query may be a secret, whatever its name."""
    keys = repo.model_dump(include={*ORIGINS, "commit", "sha256"}, exclude_none=True)
    return {key: redacted(value, whole_queries=True) for key, value in keys.items()}


def _extra_memory(request: Request, group: Group) -> int | None:
    return group.memory if group.memory > request.invocation.memory_bytes else None
