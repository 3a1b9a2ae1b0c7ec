"""Installing a subject on this machine, for the process sandbox."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from thrice.images.build import Build
from thrice.images.commands import run_on_host
from thrice.images.engine import Notify
from thrice.images.probe import install_libraries, libraries_for
from thrice.images.recipe import BuildError, Recipe
from thrice.images.system import System, this_system
from thrice.images.versions import Versions
from thrice.images.wheels import Wheelhouse
from thrice.results.errors import ThriceError
from thrice.results.support.cache import Cache, scratch_folder
from thrice.results.support.disk import sha256_of
from thrice.results.support.programs import ProgramError, run_program


def install_cache() -> Cache:
    return Cache.named("installs")


@contextmanager
def build_on_host(recipe: Recipe, notify: Notify) -> Iterator[Build]:
    subject, system = recipe.subject, this_system()
    if subject.image:
        raise ThriceError(
            f"{recipe.reference} runs in the image {subject.image}, so it needs Docker."
        )
    if subject.apt:
        notify(f"Without Docker, this machine must already have {', '.join(subject.apt)}.")
    probed = libraries_for(recipe)
    content = (recipe.files_digest, subject.pip, subject.build, probed, sys.base_prefix, system)

    def key(choices: Versions) -> str:
        return sha256_of(repr((content, choices)).encode())[:32]

    def fill(root: Path) -> None:
        notify(f"Installing {subject.name}.")
        _install(recipe, system, wheels, root)

    with ExitStack() as held:
        with scratch_folder() as room:
            wheels, choices = Wheelhouse(recipe, lambda: None, room), Versions()
            if subject.pip:
                choices = wheels.choices(
                    content, lambda it: bool(install_cache().peek(key(it))), notify
                )
            root = held.enter_context(install_cache().use(key(choices), fill))
        packages = tuple((root / "packages").read_text().split())
        # Each worker installs it too, and must get these versions.
        recipe = recipe.model_copy(update={"packages": packages})
        yield Build(recipe=recipe, system=system, root=str(root), packages=packages)


def _install(recipe: Recipe, system: System, wheels: Wheelhouse, root: Path) -> None:
    shutil.copytree(recipe.folder, root / "subject", symlinks=True)
    install_libraries(recipe, system, root)
    try:
        # Even without packages, so that python3 is a known Python and not a shim on the PATH.
        run_program([sys.executable, "-m", "venv", "--without-pip", root / "venv"])
        if recipe.subject.pip:
            run_program(wheels.install_command(f"{root}/venv/bin/python", str(wheels.folder)))
        run_on_host(recipe, root, system)
    except ProgramError as error:
        raise BuildError(f"{recipe.reference} does not build:\n{error}") from error
    (root / "packages").write_text("\n".join(wheels.packages() if recipe.subject.pip else ()))
