"""Submitting a sweep through Ray's Jobs API, and following it. The job outlives the submitter."""

import asyncio
import logging
import os
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import requests
from pydantic import ValidationError

from thrice.cluster.launch.file import SUFFIXES
from thrice.cluster.launch.tunnel import NoTunnelError, tunnel_to
from thrice.cluster.ray.upload import pack, runtime_env
from thrice.cluster.sweep.events import EVENT, EVENT_PREFIX, Notice, Observer
from thrice.cluster.sweep.outcome import Outcome
from thrice.cluster.sweep.request import Request
from thrice.results.errors import ThriceError, suggestion
from thrice.results.records.sweep import Sweep
from thrice.results.support.cache import scratch_folder
from thrice.results.support.programs import last_lines

RECONNECT_S, ANSWER_S = 120, 300
_SWEEP_KEY = "thrice_sweep"


class Cluster:
    def __init__(self, address: str) -> None:
        """`address` is that of the dashboard, or a cluster file."""
        self._tunnel = None
        if "://" not in address and address.endswith(SUFFIXES):
            self._tunnel = tunnel_to(Path(address).expanduser().absolute())
            self.address, url = address, self._tunnel.url
        else:
            self.address = url = (address if "://" in address else f"http://{address}").rstrip("/")
        if not url.startswith(("http://", "https://")):
            raise ThriceError(
                f"{address} is neither a cluster file nor the address of a Ray dashboard, "
                "such as http://127.0.0.1:8265."
            )
        from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
        from ray.job_submission import JobSubmissionClient

        # Ray keeps the first token that it loads, which may have been that of a private Ray.
        AuthenticationTokenLoader.instance().reset_cache()
        for name in ("ray", "ray.dashboard.modules.dashboard_sdk", "ray.dashboard.modules.job.sdk"):
            logging.getLogger(name).setLevel(logging.ERROR)
        # Ray lets these overrule the address that it is given.
        for name in ("RAY_ADDRESS", "RAY_API_SERVER_ADDRESS"):
            os.environ.pop(name, None)
        with self._translated():
            requests.head(url, timeout=10)  # Ray's client would wait for ever
            self._client: Any = JobSubmissionClient(url)

    def submit(self, request: Request) -> None:
        with scratch_folder() as folder, self._translated():
            earlier = self._jobs(request.sweep_ids[0])
            if any(not job.status.is_terminal() for job in earlier):
                raise ThriceError(f"Sweep {request.sweep_ids[0]} is still running. Attach to it.")
            self._client.submit_job(
                entrypoint="python -m thrice.cluster.ray.head",
                submission_id=f"thrice-{request.sweep_ids[0]}-{len(earlier) + 1}",
                runtime_env=runtime_env(pack(request, folder)),
                metadata={_SWEEP_KEY: request.sweep_ids[0]},
            )

    def resolve(self, reference: str) -> str:
        """The id of a sweep that was submitted here: whole, a unique prefix, or `latest`."""
        with self._translated():
            ids = list(dict.fromkeys(job.metadata[_SWEEP_KEY] for job in self._jobs()[::-1]))
        matches = ids[:1] if reference == "latest" else [i for i in ids if i.startswith(reference)]
        if len(matches) > 1:
            raise ThriceError(f'"{reference}" could be any of {", ".join(matches[:8])}.')
        if not matches:
            hint = suggestion(reference, ids)
            raise ThriceError(f'{self.address} has no sweep "{reference}". {hint}')
        return str(matches[0])

    def cancel(self, sweep_id: str) -> bool:
        """Whether it was still running. What it had recorded stays, ready to be resumed."""
        with self._translated():
            job = self._jobs(sweep_id)[-1].submission_id
            stopped = bool(self._client.stop_job(job))
            while not self._client.get_job_status(job).is_terminal():
                time.sleep(0.2)
            return stopped

    def follow(self, sweep_id: str, observe: Observer) -> list[Sweep]:
        """Replay the sweep's events from its start, and wait for the rest."""
        with self._translated():
            job = self._jobs(sweep_id)[-1].submission_id
        outcome, log = Outcome(observe), _Log()
        answered_at = time.monotonic()
        while not outcome.finished_at:
            try:
                with self._translated():
                    ended = self._client.get_job_status(job).is_terminal()
                    answered_at = time.monotonic()
                    if ended:
                        log.feed(self._client.get_job_logs(job) + "\n", outcome, from_start=True)
                        break
                    asyncio.run(self._tail(job, log, outcome))
            except (_UnreachableError, NoTunnelError):
                if time.monotonic() - answered_at > RECONNECT_S:
                    raise
                observe(Notice(text=f"Lost contact with {self.address}. Trying again."))
                time.sleep(5)
        if not outcome.finished_at:
            with self._translated():
                raise self._ended_early(sweep_id, job, log)
        return outcome.sweeps()

    async def _tail(self, job: str, log: "_Log", outcome: Outcome) -> None:
        first = True
        try:
            async for text in self._client.tail_job_logs(job):
                log.feed(text, outcome, from_start=first)
                first = False
        except RuntimeError as error:  # Ray's way to say that the connection broke
            raise ConnectionError(str(error)) from error

    def output_of(self, module: str, *arguments: str) -> str:
        """Run one of our modules on the head node, to its end."""
        with self._translated():
            command = shlex.join(["python", "-m", module, *arguments])
            job = self._client.submit_job(entrypoint=command)
            deadline = time.monotonic() + ANSWER_S
            while not self._client.get_job_status(job).is_terminal():
                if time.monotonic() > deadline:
                    self._client.stop_job(job)
                    raise ThriceError(f"The head node of {self.address} did not finish a job.")
                time.sleep(0.3)
            return str(self._client.get_job_logs(job))

    def _ended_early(self, sweep_id: str, job: str, log: "_Log") -> ThriceError:
        info = self._client.get_job_info(job)
        if info.status == "STOPPED":
            return ThriceError(f"Sweep {sweep_id} was cancelled.")
        if "No module named 'thrice" in log.other or "python: command not found" in log.other:
            return ThriceError(f"The head node of {self.address} has no thrice. Install it there.")
        cause = last_lines(log.other) or last_lines((info.message or "").partition("\n")[0])
        return ThriceError(
            f"The driver of sweep {sweep_id} died ({info.driver_exit_code}):\n{cause}"
        )

    def _jobs(self, sweep_id: str | None = None) -> list[Any]:
        """Ours, oldest first."""
        ours = [job for job in self._client.list_jobs() if _SWEEP_KEY in (job.metadata or {})]
        chosen = [job for job in ours if sweep_id in (None, job.metadata[_SWEEP_KEY])]
        return sorted(chosen, key=lambda job: job.start_time or 0)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        import aiohttp
        from ray.exceptions import AuthenticationError

        try:
            if self._tunnel:
                self._tunnel.keep_open()
            yield
        except AuthenticationError as error:
            raise ThriceError(
                f"{self.address} refused Ray's token, or there is none here. Put the cluster's "
                "token in RAY_AUTH_TOKEN or ~/.ray/auth_token."
            ) from error
        except (requests.RequestException, ConnectionError, aiohttp.ClientError) as error:
            raise _UnreachableError(
                f"No Ray dashboard answers at {self.address}. Is the cluster up?"
            ) from error
        except RuntimeError as error:
            raise ThriceError(f"{self.address}: {last_lines(str(error))}") from error


class _UnreachableError(ThriceError):
    pass


class _Log:
    """A driver's output, which starts again from the top after every reconnection."""

    def __init__(self) -> None:
        self._partial, self._position, self._delivered = "", 0, 0
        self.other = ""

    def feed(self, text: str, observe: Observer, *, from_start: bool) -> None:
        if from_start:
            self._partial, self._position, self.other = "", 0, ""
        *lines, self._partial = (self._partial + text).split("\n")
        for line in filter(None, lines):
            if not line.startswith(EVENT_PREFIX):
                self.other = f"{self.other}{line}\n"[-4000:]
                continue
            self._position += 1
            if self._position > self._delivered:
                self._delivered = self._position
                with suppress(ValidationError):  # the last line of a driver that was killed
                    observe(EVENT.validate_json(line.removeprefix(EVENT_PREFIX)))
