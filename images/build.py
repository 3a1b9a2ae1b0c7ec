"""A subject, installed and ready to run."""

import shlex

from thrice.images.probe import FORK_MARKS, HEAP_PROBE
from thrice.images.recipe import Recipe
from thrice.images.subject import filled
from thrice.images.system import System
from thrice.results.records.base import Record
from thrice.results.records.shape import HeapProbe
from thrice.results.records.sweep import SubjectBuild


class Build(Record):
    recipe: Recipe
    system: System
    root: str
    """Holds `subject`, `venv` and the probe: inside the image, or on this machine."""
    image: str | None = None
    packages: tuple[str, ...] = ()
    system_packages: tuple[str, ...] = ()

    @property
    def subject_folder(self) -> str:
        return f"{self.root}/subject"

    @property
    def programs_folder(self) -> str:
        return f"{self.root}/venv/bin"

    @property
    def heap_probe(self) -> HeapProbe:
        """The probe that the subject asks for, if this system can have it."""
        probe = self.recipe.subject.heap.probe
        return HeapProbe.NONE if probe is HeapProbe.MALLOC and not self.system.is_linux else probe

    @property
    def probe_library(self) -> str | None:
        return f"{self.root}/{HEAP_PROBE}" if self.system.glibc else None

    @property
    def fork_marks(self) -> str | None:
        return f"{self.root}/{FORK_MARKS}" if self.system.glibc else None

    def summary(self) -> SubjectBuild:
        subject = self.recipe.subject
        return SubjectBuild(
            name=subject.name,
            version=subject.version,
            key=self.recipe.key,
            image=self.image,
            packages=self.packages,
            system_packages=self.system_packages,
            facts=subject.layout,
            output_kind=subject.output_kind,
        )


def shell_script(recipe: Recipe, root: str) -> str:
    """The subject's build commands. Bytecode is compiled now, since no run may write it."""
    folder = shlex.quote(f"{root}/subject")
    commands = [f"( {filled(line, {'subject': folder})}\n)" for line in recipe.subject.build]
    return " && ".join(
        [
            f'cd {folder} && export PATH={shlex.quote(f"{root}/venv/bin")}:"$PATH"',
            *commands,
            "{ python3 -Im compileall -qq --invalidation-mode unchecked-hash . || true; }",
        ]
    )
