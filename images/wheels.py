"""Collecting a subject's Python packages on this machine, for an install with no network.

pip runs here, where the user's index settings and certificates are.
"""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from email.parser import BytesParser
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from thrice.images.engine import Notify
from thrice.images.projects import build_wheel, content_digest, extras_of, is_fixed, is_project
from thrice.images.recipe import BuildError, Recipe
from thrice.images.system import System
from thrice.images.versions import NoIndexError, Versions, current_versions
from thrice.results.support.programs import ProgramError, pip

_NO_ANSWER = re.compile(r"from versions: none|Max retries exceeded|HTTP error 5|timed out")


class Wheelhouse:
    """The wheels of one build. They are collected once, and only if they are needed."""

    def __init__(self, recipe: Recipe, target: Callable[[], System | None], room: Path) -> None:
        """`target` gives the system to collect for, or None for this Python."""
        self._recipe, self._target = recipe, target
        self.folder = room / "wheels"
        self._projects: dict[str, Path] = {}
        self._is_collected = False

    def choices(
        self, place: object, is_built: Callable[[Versions], bool], notify: Notify
    ) -> Versions:
        """The versions that the subject file leaves open. `place` is what they are installed on."""
        if self._recipe.packages is not None:
            return self._left_open(self._recipe.packages)
        if is_built(()):  # every package is pinned, so no index can change the build
            return ()

        def ask(may_give_up: bool) -> Versions:
            self._collect(("--retries=1",) if may_give_up else ())
            return self._left_open(self.packages())

        question = (place, self._recipe.subject.pip, self._recipe.own_files)
        return current_versions(question, ask, is_built, notify)

    def packages(self) -> Versions:
        """Each as name==version. One from a URL can change under its version, so it has a hash."""
        self._collect()
        marks = {
            it: f"#{content_digest(it)}" for t, it in self._projects.items() if not is_fixed(t)
        }
        wheels = [it for it in self.folder.glob("*.whl") if _name(it) != "pip"]
        return tuple(sorted(_release(it) + marks.get(it, "") for it in wheels))

    def install_command(self, python: str, seen_as: str) -> list[str]:
        """Runs pip from its own wheel, since many images have none."""
        self._collect()
        own = next(self.folder.glob("pip-[0-9]*.whl")).name
        offline = ("--isolated", "install", "--quiet", "--no-cache-dir", "--no-index")
        wanted = self._wanted(lambda wheel: f"{seen_as}/{wheel.name}")
        return [python, f"{seen_as}/{own}/pip", *offline, "--find-links", seen_as, *wanted]

    def _wanted(self, spelled: Callable[[Path], str]) -> list[str]:
        return [
            spelled(self._projects[text]) + extras_of(text) if is_project(text) else text
            for text in self._recipe.subject.pip
        ]

    def _collect(self, options: Sequence[str] = ()) -> None:
        if self._is_collected:
            return
        recipe, target = self._recipe, self._target()
        self.folder.mkdir(exist_ok=True)
        held = self.folder.with_name("constraints.txt")
        held.write_text("\n".join(it.partition("#")[0] for it in recipe.packages or ()))
        try:
            for text in filter(is_project, recipe.subject.pip):
                self._projects[text] = build_wheel(text, recipe, self.folder)
            # pip is given a project's path, or it may prefer the index's wheel of that version.
            wanted = self._wanted(_name if target else str)
            download_wheels(
                [*wanted, "pip"], target, self.folder, (*options, f"--constraint={held}")
            )
        except ProgramError as error:
            kind = NoIndexError if _NO_ANSWER.search(str(error)) else BuildError
            packages = ", ".join(recipe.subject.pip)
            raise kind(f"{recipe.reference}, pip: cannot get {packages}:\n{error}") from error
        own = {_name(wheel): wheel for wheel in self._projects.values()}
        for wheel in list(self.folder.glob("*.whl")):
            if own.get(_name(wheel), wheel) != wheel:
                wheel.unlink()
        self._is_collected = True

    def _left_open(self, packages: Versions) -> Versions:
        texts = self._recipe.subject.pip
        pinned = {_pinned_name(text) for text in texts if not is_project(text)}
        rest = tuple(it for it in packages if it.partition("==")[0] not in pinned)
        return rest if len(rest) > sum(map(is_fixed, texts)) else ()


def download_wheels(
    requirements: Sequence[str], target: System | None, folder: Path, options: Sequence[str] = ()
) -> None:
    if not target:
        _download([*options, *requirements], None, folder)
        return
    # pip reads environment markers for its own Python, not for the one that it downloads for.
    asked: set[str] = set()
    while unmet := set(lacking(requirements, target, folder)) - asked:
        _download([*options, *sorted(unmet)], target, folder)
        asked |= unmet


def download_exactly(pins: Sequence[str], target: System | None, folder: Path) -> None:
    """These wheels and no others. Nothing is built, so none of their code is run."""
    flags = ["--quiet", "--no-input", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    pip("download", *flags, *(_flags_for(target) if target else ()), *pins)


def _name(wheel: Path) -> str:
    return parse_wheel_filename(wheel.name)[0]


def _release(wheel: Path) -> str:
    return "{}=={}".format(*parse_wheel_filename(wheel.name))


def _pinned_name(text: str) -> str | None:
    requirement = Requirement(text)
    is_exact = any(
        it.operator[:2] == "==" and "*" not in it.version for it in requirement.specifier
    )
    return canonicalize_name(requirement.name) if is_exact else None


def _download(arguments: Sequence[str], target: System | None, folder: Path) -> None:
    common = ("--quiet", "--find-links", str(folder), *arguments)
    if target:
        try:
            pip("download", "--only-binary=:all:", *_flags_for(target), "--dest", folder, *common)
        except ProgramError:
            pass  # some package has no wheel, and one built here serves if it is pure Python
        else:
            return
    pip("wheel", "--wheel-dir", folder, *common)


def _flags_for(target: System) -> list[str]:
    if target.glibc is None:
        families = ["musllinux_1_2", "musllinux_1_1"]
    else:
        families = [f"manylinux_2_{minor}" for minor in range(target.glibc, 4, -1)]
        families.append("manylinux2014")
    platforms = [f"--platform={family}_{target.machine}" for family in (*families, "linux")]
    return [f"--python-version={target.base.python}", *platforms]


def lacking(wanted: Iterable[str], target: System, folder: Path) -> Iterator[str]:
    """The requirements, direct or not, that no wheel in the folder meets."""
    wheels = {parse_wheel_filename(wheel.name)[:2]: wheel for wheel in folder.glob("*.whl")}
    markers = target.markers
    queue, seen = [(text, "") for text in wanted], set()
    while queue:
        text, extra = entry = queue.pop()
        requirement = Requirement(text)
        marker, requirement.marker = requirement.marker, None
        if entry in seen or (marker and not marker.evaluate(markers | {"extra": extra})):
            continue
        seen.add(entry)
        fitting = [
            (name, version)
            for name, version in wheels
            if name == canonicalize_name(requirement.name)
            and requirement.specifier.contains(version, prereleases=True)
        ]
        if fitting:
            needs = _needs(wheels[max(fitting)])
            queue += [(need, extra) for need in needs for extra in ("", *requirement.extras)]
        else:
            yield str(requirement)


def _needs(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.endswith(".dist-info/METADATA")]
        metadata = BytesParser().parsebytes(archive.read(min(names, key=len)), headersonly=True)
    return [str(need) for need in metadata.get_all("Requires-Dist", [])]
