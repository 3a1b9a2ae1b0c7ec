"""Building a subject's image in three stages, each cached by what went into it.

An edit to the subject's own files rebuilds only the last.
"""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import docker
from docker.models.images import Image

from thrice.images.base import BaseChoice, base_image, pulled
from thrice.images.build import Build, shell_script
from thrice.images.engine import ENGINE_ERRORS, Notify, build_image, cached_image
from thrice.images.probe import install_probe, probe_version
from thrice.images.recipe import BuildError, Recipe
from thrice.images.system import DESCRIBE, System
from thrice.images.wheels import collect_wheels, install_command, package_names
from thrice.results.errors import ThriceError
from thrice.results.shape import HeapProbe

ROOT = "/opt/thrice"
JOB_ROOT = "/job"
JOB_USER = "10001:10001"

_SYSTEM_LABEL, _PACKAGES_LABEL = "thrice.system", "thrice.packages"
_APT = (
    "apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy "
    '--no-install-recommends "$@" && rm -rf /var/lib/apt/lists/*'
)
_PYTHON = (
    "command -v python3 || apk add --no-cache python3 || "
    f"{{ set -- python3; {_APT}; }} || {{ echo 'The image needs python3.'; false; }}"
)


@contextmanager
def build_in_docker(
    client: docker.DockerClient, recipe: Recipe, choice: BaseChoice, notify: Notify
) -> Iterator[Build]:
    """The subject's image, which `clean` leaves alone until the block ends."""
    subject = recipe.subject
    with ExitStack() as held:
        try:
            if subject.image:
                image = pulled(client, subject.image, notify)
            else:
                image = base_image(client, choice, notify)
            stages = _Stages(client, recipe, notify, held)
            image = stages.files(stages.packages(stages.system(image)))
        except ENGINE_ERRORS as error:
            raise ThriceError(f"Docker could not build {recipe.reference}: {error}") from error
        yield Build(
            recipe=recipe,
            system=System.model_validate_json(image.labels[_SYSTEM_LABEL]),
            root=ROOT,
            image=image.id,
            packages=tuple(image.labels[_PACKAGES_LABEL].split()),
        )


def system_of(client: docker.DockerClient, image: Image) -> System:
    answer = client.containers.run(
        image,
        ["-ISc", DESCRIBE],
        entrypoint="python3",
        remove=True,
        network_mode="none",
        # The answer is read from the log, which the engine's default driver may not keep.
        log_config=docker.types.LogConfig(type="json-file"),
    )
    return System.model_validate_json(answer)


def _run(*command: str) -> str:
    return f"RUN {json.dumps(command)}"


@dataclass(frozen=True)
class _Stages:
    client: docker.DockerClient
    recipe: Recipe
    notify: Notify
    held: ExitStack

    def system(self, base: Image) -> Image:
        def steps(_: Path) -> list[str]:
            folders = f"mkdir -p {JOB_ROOT} && chown {JOB_USER} {JOB_ROOT}"
            lines = ["USER 0", "ENTRYPOINT []", _run("sh", "-c", f"{folders} && {{ {_PYTHON}; }}")]
            return [*lines, _run("sh", "-c", _APT, "sh", *apt)] if apt else lines

        apt = self.recipe.subject.apt
        return self._stage("system", base, [apt], steps)

    def packages(self, parent: Image) -> Image:
        def steps(context: Path) -> list[str]:
            system, lines = system_of(self.client, parent), []
            (root := context / "root").mkdir()
            (root / "subject").mkdir()
            if probed:
                install_probe(system, root)
            if subject.pip:
                wanted = collect_wheels(self.recipe, system, root / "wheels")
                inherit = ["--system-site-packages"] if subject.image else []
                python, wheels = f"{ROOT}/venv/bin/python", f"{ROOT}/wheels"
                lines = [
                    _run("python3", "-m", "venv", "--without-pip", *inherit, f"{ROOT}/venv"),
                    _run(*install_command(python, root / "wheels", wheels, wanted)),
                ]
            packages = package_names(root / "wheels")
            labels = {_SYSTEM_LABEL: system.model_dump_json(), _PACKAGES_LABEL: " ".join(packages)}
            labelled = " ".join(f"{key}={json.dumps(value)}" for key, value in labels.items())
            return [f"COPY root {ROOT}", *lines, f"LABEL {labelled}"]

        subject = self.recipe.subject
        probed = subject.heap.probe is HeapProbe.MALLOC and probe_version()
        own_files = any("{subject}" in text for text in subject.pip) and self.recipe.files_digest
        return self._stage("packages", parent, [subject.pip, probed, own_files], steps)

    def files(self, parent: Image) -> Image:
        def steps(context: Path) -> list[str]:
            shutil.copytree(self.recipe.folder, context / "subject", symlinks=True)
            script = shell_script(self.recipe, ROOT)
            return [f"COPY subject {ROOT}/subject", _run("sh", "-c", script)]

        content = [self.recipe.files_digest, self.recipe.subject.build]
        if not self.recipe.subject.build and not any(self.recipe.folder.iterdir()):
            return parent
        return self._stage("subject", parent, content, steps)

    def _stage(
        self,
        stage: str,
        parent: Image,
        content: Sequence[object],
        steps: Callable[[Path], list[str]],
    ) -> Image:
        def make(tag: str) -> None:
            self.notify(f"Building the {stage} image of {self.recipe.subject.name}.")
            with tempfile.TemporaryDirectory(prefix="thrice-build-") as context:
                lines = [f"FROM {parent.id}", *steps(Path(context))]
                try:
                    build_image(self.client, tag, lines, Path(context))
                except BuildError as error:
                    raise BuildError(f"{self.recipe.reference} does not build:\n{error}") from error

        return self.held.enter_context(
            cached_image(self.client, stage, [parent.id, *content], make)
        )
