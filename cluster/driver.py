"""The way of a sweep on the head node: build, plan, dispatch, collect, seal."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from datetime import UTC, datetime

from thrice.cluster.budget import Budget, budget_of
from thrice.cluster.collect import Collector, collecting
from thrice.cluster.events import Finished, Notice, Observer, Planned, Recorded
from thrice.cluster.options import Options, Request
from thrice.cluster.order import known_sizes, last_durations, weigh
from thrice.cluster.plan import make_plan, make_spec, require_same
from thrice.cluster.venue import Venue
from thrice.images.base import BaseChoice
from thrice.images.build import Build
from thrice.images.engine import Notify
from thrice.images.in_docker import build_in_docker
from thrice.images.on_host import build_on_host
from thrice.images.recipe import Recipe
from thrice.jobs.container import remove_containers_of
from thrice.jobs.spec import JobSpec, Side
from thrice.results.cache import scratch_folder
from thrice.results.errors import ThriceError
from thrice.results.store.activity import writing
from thrice.results.store.sweeps import Store, open_store
from thrice.results.sweep import Checks, Plan

# For cancelled workers to die, and for Docker to finish a container that one had asked for.
_CANCEL_S = 1.0


def drive(request: Request, venue: Venue, observe: Observer) -> None:
    def notify(text: str) -> None:
        observe(Notice(text=text))

    options, is_stored = request.options, request.checks.kind.is_stored
    with ExitStack() as held:
        store = open_store(options.store if is_stored else held.enter_context(scratch_folder()))
        # The cheap refusals come first: bad credentials, and a slot that fits nowhere.
        held.enter_context(writing(store))
        venue.nodes.require_room(make_spec(request, (), group) for group in request.groups)
        like = store.plan(request.sweep_ids[0]).subject if request.resume else request.like
        sides = [
            Side(
                sweep_id=sweep_id,
                build=held.enter_context(_build(recipe.like(like), options, venue, notify)),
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
        budget = budget_of(request.checks, earlier.values())
        if budget and specs:
            notify(budget.outlook(len(specs)))
        left = _run_jobs(specs, plans, store, venue, collector, observe, budget)
        if budget and left:
            collector.seal((), options.store_patience)  # what was paid for reaches the store
            raise ThriceError(budget.exhausted(left))
        collector.seal(request.sweep_ids, options.store_patience)
    observe(Finished(at=datetime.now(UTC)))


def _build(
    recipe: Recipe, options: Options, venue: Venue, notify: Notify
) -> AbstractContextManager[Build]:
    if not venue.engine:
        return build_on_host(recipe, notify)
    base = BaseChoice(image=options.base_image, registry=options.registry)
    return build_in_docker(venue.engine, recipe, base, notify)


def _plan(request: Request, side: Side, store: Store) -> Plan:
    wanted = make_plan(request, side)
    if not request.resume:
        return wanted
    stored = store.plan(side.sweep_id)
    require_same(stored, wanted)
    return stored


def _run_jobs(
    specs: Sequence[JobSpec],
    plans: Sequence[Plan],
    store: Store,
    venue: Venue,
    collector: Collector,
    observe: Observer,
    budget: Budget | None,
) -> int:
    """Returns how many the budget had no room for."""
    groups = [spec.group for spec in specs]
    durations = last_durations(store, plans[0].subject.name, groups)
    depot = venue.start(specs) if specs else None
    by_name = {spec.name: spec for spec in specs}
    weights = weigh(list(by_name), durations, known_sizes(groups))
    if budget:  # its jobs keep their order, since it may not reach the last
        weights = dict.fromkeys(by_name, 1.0)
    observe(
        Planned(
            plans=tuple(plans),
            store=store.location,
            weights=weights,
            weights_are_seconds=bool(durations) and plans[0].checks == Checks(),
            slots=venue.nodes.slots(specs[0]) if specs else 0,
        )
    )
    if not specs:
        return 0
    from thrice.cluster.dispatch import Dispatcher  # Ray may be imported only once it is set up

    try:
        dispatcher = Dispatcher(venue.nodes, collector, depot, observe, budget)
        return dispatcher.run([by_name[name] for name in weights])
    except BaseException:
        time.sleep(_CANCEL_S)
        raise
    finally:
        if venue.engine:
            for plan in plans:
                remove_containers_of(venue.engine, plan.id)
