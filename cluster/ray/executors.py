"""Where a driver's jobs run: a private Ray on this machine, or the cluster that it is in."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from typing import Protocol

import docker

from thrice.cluster.ray.nodes import NodeKind, Nodes, inspect_cluster
from thrice.cluster.ray.private import PrivateRay, private_ray
from thrice.cluster.sweep.isolation import refusal, require_harmless
from thrice.cluster.sweep.request import Request
from thrice.cluster.version import harness_version
from thrice.corpus.files import Repo
from thrice.corpus.sources import cached_summary, open_source
from thrice.corpus.tree import SourceError
from thrice.images.engine import NoEngineError, Notify, connect
from thrice.jobs.agent.machine import cpu_model
from thrice.jobs.cpus import capacity
from thrice.jobs.process import NOT_ISOLATED
from thrice.jobs.spec import JobSpec
from thrice.results.support.locations import Mirrors
from thrice.results.support.text import plural

FETCHERS = 4


class Executor(Protocol):
    engine: docker.DockerClient | None
    nodes: Nodes
    cpu_model: str | None
    """That of the node that will run the jobs, if it is known before they do."""

    def start(self, specs: Sequence[JobSpec]) -> object:
        """Get ready to take these jobs. Returns the image server, if workers need one."""


def _engine(request: Request, held: ExitStack, notify: Notify) -> docker.DockerClient | None:
    if request.invocation.sandbox == "process":
        notify(NOT_ISOLATED)
        return None
    return held.enter_context(closing(connect()))


class LocalExecutor:
    """Ray starts with the first sweep, and then serves every sweep until `held` closes."""

    def __init__(self, request: Request, held: ExitStack, notify: Notify) -> None:
        self._held, self._notify = held, notify
        self._ray: PrivateRay | None = None
        self._no_engine: NoEngineError | None = None
        try:
            self.engine = _engine(request, held, notify)
        except NoEngineError as error:
            self.engine, self._no_engine = None, error
        found = capacity(self.engine)
        self.cpu_model = cpu_model() if found.is_this_machine else None
        self._size = (len(found.cores), found.memory_bytes)
        self.nodes = Nodes(
            alive=(NodeKind(cpus=len(found.cores), memory_bytes=found.memory_bytes),)
        )

    def admit(self, request: Request) -> None:
        if self._no_engine:
            require_harmless(request, self._no_engine)
            self._notify(f"{self._no_engine}\n{NOT_ISOLATED}")
        self._ray = self._ray or self._held.enter_context(private_ray(*self._size))

    def start(self, specs: Sequence[JobSpec]) -> None:
        repos = dict.fromkeys(repo for spec in specs for repo in spec.group.repos)
        self._fetch([repo for repo in repos if not cached_summary(repo)], specs[0].mirrors)
        assert self._ray, "a sweep is admitted before it starts"
        self._ray.join()

    def _fetch(self, repos: Sequence[Repo], mirrors: Mirrors) -> None:
        """Ahead of the jobs, so that sizes are known and no download disturbs a measurement."""

        def fetch(repo: Repo) -> None:
            with suppress(SourceError), open_source(repo, mirrors):
                pass  # a failure is met again by its job, which records it

        if repos:
            self._notify(f"Fetching {plural(len(repos), 'repository', 'repositories')}.")
            pool = ThreadPoolExecutor(FETCHERS)
            try:
                list(pool.map(fetch, repos))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)


class ClusterExecutor:
    def __init__(self, request: Request, held: ExitStack, notify: Notify) -> None:
        import ray

        self._held = held
        self.cpu_model: str | None = None
        try:
            self.engine = _engine(request, held, notify)
        except NoEngineError as error:
            raise refusal(error, "The head node builds the subject's image. ") from error
        ray.init(address="auto", log_to_driver=False)
        self.nodes = inspect_cluster(harness_version(), needs_docker=self.engine is not None)

    def start(self, specs: Sequence[JobSpec]) -> object:
        from thrice.cluster.ray.image_server import open_image_server

        return self._held.enter_context(open_image_server()) if self.engine else None
