"""The way of a sweep on the head node: build, plan, dispatch, collect, seal."""

import time
from collections.abc import Sequence, Set
from contextlib import AbstractContextManager, ExitStack
from datetime import UTC, datetime

from thrice.checks.base import Budget
from thrice.cluster.options import Access
from thrice.cluster.ray.executors import Executor
from thrice.cluster.sweep.collect import Collector, collecting
from thrice.cluster.sweep.events import Finished, Notice, Observer, Planned, Recorded
from thrice.cluster.sweep.order import known_sizes, last_durations, weigh
from thrice.cluster.sweep.plan import make_plan, make_spec, require_same
from thrice.cluster.sweep.request import Request
from thrice.cluster.sweep.reuse import recent_plans, stored_jobs
from thrice.images.base import BaseChoice
from thrice.images.build import Build
from thrice.images.engine import Notify
from thrice.images.in_docker import build_in_docker
from thrice.images.on_host import build_on_host
from thrice.images.recipe import Recipe
from thrice.jobs.container import remove_containers_of
from thrice.jobs.spec import JobSpec, Result, Side
from thrice.results.errors import ThriceError
from thrice.results.records.sweep import Plan, RunOptions
from thrice.results.store.activity import writing
from thrice.results.store.sweeps import Store, open_store
from thrice.results.support.cache import scratch_folder
from thrice.results.support.text import plural

# For cancelled workers to die, and for Docker to finish a container that one had asked for.
_CANCEL_S = 1.0


def drive(request: Request, executor: Executor, observe: Observer) -> None:
    def notify(text: str) -> None:
        observe(Notice(text=text))

    access, is_stored = request.access, request.check.is_stored
    with ExitStack() as held:
        store = open_store(access.store if is_stored else held.enter_context(scratch_folder()))
        # The cheap refusals come first: bad credentials, and a slot that fits nowhere.
        held.enter_context(writing(store))
        executor.nodes.require_room(make_spec(request, (), group) for group in request.groups)
        like = store.plan(request.sweep_ids[0]).subject if request.resume else request.like
        sides = [
            Side(
                sweep_id=sweep_id,
                build=held.enter_context(_build(recipe.like(like), access, executor, notify)),
            )
            for sweep_id, recipe in zip(request.sweep_ids, request.recipes, strict=True)
        ]
        plans = [_plan(request, side, store) for side in sides]
        collector = held.enter_context(collecting(store, plans[0].id, notify))
        for plan in plans:
            collector.begin(plan)
        earlier = store.sweep(plans[0].id).by_name() if request.resume else {}
        for record in earlier.values():
            observe(Recorded(sweep_id=plans[0].id, record=record, earlier=True))
        specs = [make_spec(request, sides, it) for it in request.groups if it.name not in earlier]
        if request.diff:
            specs = _apart(
                request, sides, _reuse(request, plans, store, executor, collector, observe)
            )
        budget = request.check.budget(earlier.values())
        if budget and specs:
            notify(budget.outlook(len(specs)))
        left = _run_jobs(specs, plans, store, executor, collector, observe, budget)
        if budget and left:
            collector.seal((), access.store_patience)  # what was paid for reaches the store
            raise ThriceError(budget.exhausted(left))
        collector.seal(request.sweep_ids, access.store_patience)
    observe(Finished(at=datetime.now(UTC)))


def _build(
    recipe: Recipe, access: Access, executor: Executor, notify: Notify
) -> AbstractContextManager[Build]:
    if not executor.engine:
        return build_on_host(recipe, notify)
    base = BaseChoice(image=access.base_image, registry=access.registry)
    return build_in_docker(executor.engine, recipe, base, notify)


def _plan(request: Request, side: Side, store: Store) -> Plan:
    wanted = make_plan(request, side)
    if not request.resume:
        return wanted
    stored = store.plan(side.sweep_id)
    require_same(stored, wanted)
    return stored


def _reuse(
    request: Request,
    plans: Sequence[Plan],
    store: Store,
    executor: Executor,
    collector: Collector,
    observe: Observer,
) -> set[tuple[str, str]]:
    """Copy the stored jobs into the new sweeps. Returns their sweep ids and names."""
    recent, reused = recent_plans(store) if request.diff and request.diff.reuse else [], set()
    for plan in plans:
        records = stored_jobs(store, recent, plan, executor.cpu_model)
        for name, record in records.items():
            collector.add(Result(sweep_id=plan.id, record=record))
            observe(Recorded(sweep_id=plan.id, record=record, earlier=True))
            reused.add((plan.id, name))
        if records:
            observe(Notice(text=f"Reusing {plural(len(records), 'stored job')} of {plan.subject}."))
    return reused


def _apart(request: Request, sides: Sequence[Side], done: Set[tuple[str, str]]) -> list[JobSpec]:
    """A job for each side. But two counts of instructions must come from one node."""
    specs = []
    for group in request.groups:
        left = [side for side in sides if (side.sweep_id, group.name) not in done]
        jobs = [left] if request.invocation.instructions and left else [[side] for side in left]
        specs += [make_spec(request, together, group) for together in jobs]
    return specs


def _run_jobs(
    specs: Sequence[JobSpec],
    plans: Sequence[Plan],
    store: Store,
    executor: Executor,
    collector: Collector,
    observe: Observer,
    budget: Budget | None,
) -> int:
    """Returns how many the budget had no room for."""
    groups = [spec.group for spec in specs]
    durations = last_durations(store, plans[0].subject.name, groups)
    image_server = executor.start(specs) if specs else None
    by_label = {spec.label: spec for spec in specs}
    of_repos = weigh(list({it.name: it for it in specs}), durations, known_sizes(groups))
    order = {name: number for number, name in enumerate(of_repos)}
    weights = {it.label: of_repos[it.name] for it in sorted(specs, key=lambda it: order[it.name])}
    if budget:  # its jobs keep their order, since it may not reach the last
        weights = dict.fromkeys(by_label, 1.0)
    observe(
        Planned(
            plans=tuple(plans),
            store=store.location,
            weights=weights,
            weights_are_seconds=bool(durations) and plans[0].run_options == RunOptions(),
            slots=executor.nodes.slots(specs[0]) if specs else 0,
        )
    )
    if not specs:
        return 0
    from thrice.cluster.sweep.dispatch import Dispatcher

    try:
        dispatcher = Dispatcher(executor.nodes, collector, image_server, observe, budget)
        return dispatcher.run([by_label[label] for label in weights])
    except BaseException:
        time.sleep(_CANCEL_S)
        raise
    finally:
        if executor.engine:
            for plan in plans:
                remove_containers_of(executor.engine, plan.id)
