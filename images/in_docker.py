"""Building a subject's image in three stages, each cached by what went into it.

An edit to the subject's own files rebuilds only the last.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import docker
from docker.errors import ContainerError
from docker.models.images import Image

from thrice.images.base import BaseChoice, base_image, pulled
from thrice.images.build import Build, shell_script
from thrice.images.commands import run_in_container
from thrice.images.engine import (
    ENGINE_ERRORS,
    Notify,
    build_image,
    cached_image,
    find_image,
    has_cached_image,
    output_of,
)
from thrice.images.probe import install_libraries, libraries_for
from thrice.images.recipe import BuildError, Recipe
from thrice.images.system import DESCRIBE, System
from thrice.images.versions import NoIndexError, Versions, current_versions
from thrice.images.wheels import Wheelhouse
from thrice.results.errors import ThriceError
from thrice.results.support.cache import scratch_folder
from thrice.results.support.programs import last_lines

ROOT = "/opt/thrice"
JOB_ROOT = "/job"
JOB_USER = "10001:10001"

_SYSTEM_LABEL, _PACKAGES_LABEL, _APT_LABEL = "thrice.system", "thrice.packages", "thrice.apt"
_APT = (
    "apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy "
    '--no-install-recommends "$@" && rm -rf /var/lib/apt/lists/*'
)
_NO_SOURCES = 90
_ASK_APT = (
    "apt-get update -qq -o APT::Update::Error-Mode=any -o Acquire::Retries=1 "
    f"-o Acquire::http::Timeout=15 || exit {_NO_SOURCES}; "
    'apt-get install --simulate --reinstall --no-install-recommends "$@"'
)
_REQUIRE = (
    'command -v "$1" || apk add --no-cache "$1" || '
    f'{{ {_APT}; }} || {{ echo "The image needs $1."; false; }}'
)


@contextmanager
def build_in_docker(
    client: docker.DockerClient, recipe: Recipe, choice: BaseChoice, notify: Notify
) -> Iterator[Build]:
    """The subject's image, which `clean` leaves alone until the block ends."""
    with ExitStack() as held:
        try:
            stages = _Stages(client, recipe, notify, held)
            image = stages.earlier() or stages.files(stages.packages(stages.system(choice)))
        except ENGINE_ERRORS as error:
            raise ThriceError(f"Docker could not build {recipe.reference}: {error}") from error
        yield Build(
            recipe=recipe,
            system=System.model_validate_json(image.labels[_SYSTEM_LABEL]),
            root=ROOT,
            image=image.id,
            packages=tuple(image.labels[_PACKAGES_LABEL].split()),
            system_packages=tuple(image.labels.get(_APT_LABEL, "").split()),
        )


def system_of(client: docker.DockerClient, image: Image) -> System:
    return System.model_validate_json(output_of(client, image, "none", "python3", "-ISc", DESCRIBE))


def _label(labels: Mapping[str, str]) -> str:
    return "LABEL " + " ".join(f"{key}={json.dumps(value)}" for key, value in labels.items())


def _run(*command: str) -> str:
    return f"RUN {json.dumps(command)}"


@dataclass(frozen=True)
class _Stages:
    client: docker.DockerClient
    recipe: Recipe
    notify: Notify
    held: ExitStack

    def earlier(self) -> Image | None:
        """The very image that a sweep began with, if this engine still has it."""
        image = find_image(self.client, self.recipe.image) if self.recipe.image else None

        def keep(tag: str) -> None:
            assert image
            image.tag(*tag.split(":"))

        return image and self.held.enter_context(
            cached_image(self.client, "kept", [image.id], keep)
        )

    def system(self, choice: BaseChoice) -> Image:
        def steps(_: Path) -> list[str]:
            folders = f"mkdir -p {JOB_ROOT} && chown {JOB_USER} {JOB_ROOT}"
            python = _run("sh", "-c", f"{folders} && {{ {_REQUIRE}; }}", "sh", "python3")
            lines = ["USER 0", "ENTRYPOINT []", python]
            lines += [_run("sh", "-c", _APT, "sh", *apt)] if apt else []
            # A tag can name another image tomorrow.
            got = [*apt, *([f"image={base.short_id}"] if subject.image else [])]
            return [*lines, _label({_APT_LABEL: " ".join(got)})] if got else lines

        def content(apt: Versions) -> list[object]:
            return [apt, _APT_LABEL] if apt or subject.image else [apt]

        subject, apt = self.recipe.subject, self.recipe.subject.apt
        if subject.image:
            base = pulled(self.client, subject.image, self.notify)
        else:
            base = base_image(self.client, choice, self.notify)
        if not all("=" in package for package in apt):
            apt = current_versions(
                (base.id, apt),
                lambda _: self._ask_apt(base),
                lambda found: has_cached_image(self.client, "system", [base.id, *content(found)]),
                self.notify,
            )
        system = self._stage("system", base, content(apt), steps)
        if not self.recipe.counts_instructions:
            return system
        valgrind = [_run("sh", "-c", _REQUIRE, "sh", "valgrind")]
        return self._stage("system", system, valgrind, lambda _: valgrind)

    def _ask_apt(self, base: Image) -> Versions:
        """Each package as name=version. One that only stands for another stays as it is."""
        wanted = self.recipe.subject.apt
        try:
            said = output_of(self.client, base, "host", "sh", "-c", _ASK_APT, "sh", *wanted)
        except ContainerError as error:
            kind = NoIndexError if error.exit_status == _NO_SOURCES else BuildError
            cause = f"cannot get {', '.join(wanted)}:\n{last_lines(error.stderr or '')}"
            raise kind(f"{self.recipe.reference}, apt: {cause}") from error
        offered = dict(re.findall(r"(?m)^Inst (\S+) (?:\[\S+\] )?\((\S+)", said))
        return tuple(f"{it}={offered[it]}" if it in offered else it for it in wanted)

    def packages(self, parent: Image) -> Image:
        def steps(context: Path) -> list[str]:
            (root := context / "root").mkdir()
            (root / "subject").mkdir()
            install_libraries(self.recipe, system(), root)
            lines, packages = [], wheels.packages() if subject.pip else ()
            if subject.pip:
                inherit = ["--system-site-packages"] if subject.image else []
                lines = [
                    _run("python3", "-m", "venv", "--without-pip", *inherit, f"{ROOT}/venv"),
                    _run(*wheels.install_command(f"{ROOT}/venv/bin/python", f"{ROOT}/wheels")),
                ]
                shutil.move(wheels.folder, root / "wheels")
            labels = {
                _SYSTEM_LABEL: system().model_dump_json(),
                _PACKAGES_LABEL: " ".join(packages),
            }
            return [f"COPY root {ROOT}", *lines, _label(labels)]

        def is_built(choices: Versions) -> bool:
            return has_cached_image(self.client, "packages", [parent.id, *content, choices])

        subject, system = self.recipe.subject, cache(partial(system_of, self.client, parent))
        probed = libraries_for(self.recipe)
        content: list[object] = [subject.pip, probed, self.recipe.own_files]
        with scratch_folder() as room:
            wheels = Wheelhouse(self.recipe, system, room)
            if subject.pip:
                content.append(wheels.choices(parent.id, is_built, self.notify))
            return self._stage("packages", parent, content, steps)

    def files(self, parent: Image) -> Image:
        def steps(context: Path) -> list[str]:
            shutil.copytree(self.recipe.folder, context / "subject", symlinks=True)
            script = shell_script(self.recipe, ROOT)
            return [f"COPY subject {ROOT}/subject", _run("sh", "-c", script)]

        content = [self.recipe.files_digest, self.recipe.subject.build]
        if self.recipe.subject.build:
            with self._explained():
                run = partial(run_in_container, self.client, parent, self.recipe, ROOT)
                return self._cached("subject", parent, content, run)
        if not any(self.recipe.folder.iterdir()):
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
            with tempfile.TemporaryDirectory(prefix="thrice-build-") as context:
                lines = [f"FROM {parent.id}", *steps(Path(context))]
                with self._explained():
                    build_image(self.client, tag, lines, Path(context))

        return self._cached(stage, parent, content, make)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BuildError as error:
            raise BuildError(f"{self.recipe.reference} does not build:\n{error}") from error

    def _cached(
        self, stage: str, parent: Image, content: Sequence[object], build: Callable[[str], None]
    ) -> Image:
        def make(tag: str) -> None:
            self.notify(f"Building the {stage} image of {self.recipe.subject.name}.")
            build(tag)

        return self.held.enter_context(
            cached_image(self.client, stage, [parent.id, *content], make)
        )
