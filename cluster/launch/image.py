"""Building the image of a cluster's nodes, and pushing it to where they pull it from."""

import re
import secrets
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from docker.utils import parse_repository_tag

from thrice.images.engine import ENGINE_ERRORS, Notify, connect, with_login
from thrice.results.errors import ThriceError
from thrice.results.support.programs import last_lines

_CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True, kw_only=True)
class NodeImage:
    source: Path | None
    base: str | None

    def publish(
        self, repository: str, platform: str, login: dict[str, str] | None, notify: Notify
    ) -> str:
        """Returns its name by digest, so that every node gets this build and no later one."""
        if parse_repository_tag(repository)[1]:
            raise ThriceError(f"{repository} should be a repository, with no tag or digest.")
        source, tag = self._checkout(), f"{repository}:{secrets.token_hex(4)}"
        with closing(connect()) as engine:
            notify(f"Building the node image for {platform} from {source}.")
            self._build(source, tag, platform)
            notify(f"Pushing it to {repository}.")
            try:
                events = with_login(
                    lambda it: list(
                        engine.api.push(tag, stream=True, decode=True, auth_config=login or it)
                    )
                )
            except ENGINE_ERRORS as error:
                events = [{"error": str(error)}]
        said = "\n".join(event.get("error") or event.get("status", "") for event in events)
        if not (digest := re.search(r"digest: (sha256:[0-9a-f]{64})", said)):
            advice = "" if login else " If it needs a login, run `docker login`."
            raise ThriceError(f"{repository} refused the image: {last_lines(said, 1)}{advice}")
        return f"{repository}@{digest[1]}"

    def _checkout(self) -> Path:
        source = (self.source or _CHECKOUT).absolute()
        if not all((source / name).is_file() for name in ("Dockerfile", "cluster/ray/head.py")):
            raise ThriceError(
                f"The node image is built from thrice's repository, and {source} is not it. "
                "Clone the version that is installed here, and name the folder with --source."
            )
        return source

    def _build(self, source: Path, tag: str, platform: str) -> None:
        """With Docker's own command, since only BuildKit builds for another processor."""
        command = [
            *("docker", "build", f"--platform={platform}", "--network=host", "--force-rm"),
            *([f"--build-arg=BASE={self.base}"] if self.base else []),
            *("--build-arg=PIP_NO_INDEX", f"--tag={tag}", str(source)),
        ]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.__stderr__)
        except FileNotFoundError as error:
            raise ThriceError("The docker command was not found. Install it.") from error
        if done.returncode:
            raise ThriceError("The node image did not build. Docker's output is above.")
