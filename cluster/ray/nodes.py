"""The nodes that a cluster has or can start, and whether jobs can run on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from thrice.jobs.spec import JobSpec
from thrice.results.errors import ThriceError
from thrice.results.support.text import format_size, plural

INSPECTION_S = 90


@dataclass(frozen=True, kw_only=True)
class NodeKind:
    cpus: int
    memory_bytes: int | None
    """None when the autoscaler's file does not say."""
    count: int = 1
    threads_per_core: int = 1
    """Above one where Ray was started with its default of a CPU per hyperthread."""

    def slots(self, cores: int, memory_bytes: int, wanted: int | None = None) -> int:
        most = self.cpus // self.threads_per_core // cores
        if self.memory_bytes is not None:
            most = min(most, self.memory_bytes // memory_bytes)
        return min(most, wanted or most)

    def __str__(self) -> str:
        memory = f" and {format_size(self.memory_bytes)}" if self.memory_bytes else ""
        return plural(self.cpus // self.threads_per_core, "core") + memory


@dataclass(frozen=True, kw_only=True)
class Nodes:
    alive: tuple[NodeKind, ...]
    startable: tuple[NodeKind, ...] = ()

    def require_room(self, specs: Iterable[JobSpec]) -> None:
        kinds = (*self.alive, *self.startable)
        for spec in specs:
            if not any(kind.slots(spec.cpus, spec.memory_bytes) for kind in kinds):
                offered = "; ".join(sorted({str(kind) for kind in kinds}))
                raise ThriceError(
                    f"No node can ever fit {spec.name}: its slot is "
                    f"{plural(spec.cpus, 'core')} and {format_size(spec.memory_bytes)}, and nodes "
                    f"offer {offered or 'nothing'}. Lower --cpus or --memory, or add a larger node."
                )

    def slots(self, spec: JobSpec) -> int:
        """The most jobs that could run at once, after the autoscaler has done all it may."""
        return max(
            sum(
                k.count * k.slots(spec.cpus, spec.invocation.memory_bytes, spec.invocation.slots)
                for k in kinds
            )
            for kinds in (self.alive, self.startable)
        )

    def cpus_to_ask(self, spec: JobSpec) -> int:
        """Enough of Ray's CPUs that it sends a node no more jobs than the node has slots."""
        shares = [
            kind.cpus // slots
            for kind in (*self.alive, *self.startable)
            if kind.slots(spec.cpus, spec.memory_bytes)
            and (
                slots := kind.slots(spec.cpus, spec.invocation.memory_bytes, spec.invocation.slots)
            )
        ]
        return min(shares, default=spec.cpus)


def launch_file() -> Path:
    """The copy of the cluster file that Ray's launcher leaves on the head node."""
    return Path.home() / "ray_bootstrap_config.yaml"


def startable_kinds(config_file: Path) -> tuple[NodeKind, ...]:
    """The worker types in a cluster file."""
    try:
        config = yaml.safe_load(config_file.read_text()) or {}
    except FileNotFoundError:
        return ()
    return tuple(
        NodeKind(
            cpus=kind["resources"]["CPU"],
            memory_bytes=kind["resources"].get("memory"),
            count=kind.get("max_workers", config.get("max_workers", 0)),
        )
        for name, kind in config.get("available_node_types", {}).items()
        if name != config.get("head_node_type")
        and kind.get("resources", {}).get("CPU")
        and kind.get("max_workers", config.get("max_workers"))
    )


def working_nodes() -> list[dict[str, Any]]:
    import ray

    nodes: Sequence[dict[str, Any]] = ray.nodes()  # type: ignore[no-untyped-call]
    return [node for node in nodes if node["Alive"] and node["Resources"].get("CPU")]


def inspect_cluster(version: str, needs_docker: bool) -> Nodes:
    """Ask each node that takes jobs whether it can run them. One that joins later asks itself."""
    import ray
    from ray.exceptions import GetTimeoutError, RayError, RayTaskError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    from thrice.cluster.ray.worker import inspect_node

    task, nodes = ray.remote(inspect_node), working_nodes()
    places = [NodeAffinitySchedulingStrategy(node["NodeID"], soft=False) for node in nodes]
    answers = [
        task.options(num_cpus=0, scheduling_strategy=place).remote(version, needs_docker)
        for place in places
    ]
    alive, problems = [], []
    if answers:
        ray.wait(answers, num_returns=len(answers), timeout=INSPECTION_S)
    for node, answer in zip(nodes, answers, strict=True):
        name = node["NodeManagerHostname"]
        try:
            report = ray.get(answer, timeout=0.1)
        except (RayTaskError, RuntimeError) as error:
            problems.append(f"Node {name} cannot run thrice {version}: {str(error)[-300:]}")
        except (GetTimeoutError, RayError):
            continue  # dying or dead, and so none of our concern
        else:
            if report.capacity:
                cpus = int(node["Resources"]["CPU"])
                alive.append(
                    NodeKind(
                        cpus=cpus,
                        memory_bytes=int(node["Resources"].get("memory", 0)),
                        threads_per_core=-(-cpus // len(report.capacity.cores)),
                    )
                )
            else:
                problems.append(f"Node {name}: {report.problem}")
    if problems:
        raise ThriceError("\n".join(problems))
    return Nodes(alive=tuple(alive), startable=startable_kinds(launch_file()))
