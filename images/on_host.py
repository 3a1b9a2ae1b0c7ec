"""Installing a subject on this machine, for the process sandbox."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thrice.images.build import Build, shell_script
from thrice.images.engine import Notify
from thrice.images.probe import install_probe, probe_version
from thrice.images.recipe import BuildError, Recipe
from thrice.images.system import System, this_system
from thrice.images.wheels import collect_wheels, install_command, package_names
from thrice.results.cache import Cache
from thrice.results.disk import sha256_of
from thrice.results.errors import ThriceError
from thrice.results.programs import ProgramError, run_program
from thrice.results.shape import HeapProbe


def install_cache() -> Cache:
    return Cache.named("installs")


@contextmanager
def build_on_host(recipe: Recipe, notify: Notify) -> Iterator[Build]:
    subject, system = recipe.subject, this_system()
    if subject.image:
        raise ThriceError(f"{recipe.reference} runs in the image {subject.image}, so needs Docker.")
    if subject.apt:
        notify(f"Without Docker, this machine must already have {', '.join(subject.apt)}.")
    probed = subject.heap.probe is HeapProbe.MALLOC and probe_version()
    content = (recipe.files_digest, subject.pip, subject.build, probed, sys.base_prefix, system)

    def fill(root: Path) -> None:
        notify(f"Installing {subject.name}.")
        _install(recipe, system, root)

    with install_cache().use(sha256_of(repr(content).encode())[:32], fill) as root:
        packages = tuple((root / "packages").read_text().split())
        yield Build(recipe=recipe, system=system, root=str(root), packages=packages)


def _install(recipe: Recipe, system: System, root: Path) -> None:
    shutil.copytree(recipe.folder, root / "subject", symlinks=True)
    if recipe.subject.heap.probe is HeapProbe.MALLOC:
        install_probe(system, root)
    wheels = root / "wheels"
    try:
        # Even without packages, so that python3 is a known Python and not a shim on the PATH.
        run_program([sys.executable, "-m", "venv", "--without-pip", root / "venv"])
        if recipe.subject.pip:
            wanted = collect_wheels(recipe, None, wheels)
            run_program(install_command(f"{root}/venv/bin/python", wheels, str(wheels), wanted))
        run_program(["sh", "-c", shell_script(recipe, str(root))])
    except ProgramError as error:
        raise BuildError(f"{recipe.reference} does not build:\n{error}") from error
    (root / "packages").write_text("\n".join(package_names(wheels)))
    shutil.rmtree(wheels, ignore_errors=True)
