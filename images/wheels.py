"""Collecting a subject's Python packages on this machine, for an install with no network.

pip runs here, where the user's index settings and certificates are.
"""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from email.parser import BytesParser
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from thrice.images.recipe import BuildError, Recipe
from thrice.images.subject import filled
from thrice.images.system import System
from thrice.results.programs import ProgramError, pip


def collect_wheels(recipe: Recipe, target: System | None, folder: Path) -> list[str]:
    """Fill `folder` for `target`, or for this Python. Returns what to install from it."""
    folder.mkdir(parents=True)
    try:
        wanted = [_by_name(text, recipe, folder) for text in recipe.subject.pip]
        download_wheels([*wanted, "pip"], target, folder)
    except ProgramError as error:
        packages = ", ".join(recipe.subject.pip)
        raise BuildError(f"{recipe.reference}, pip: cannot get {packages}:\n{error}") from error
    return wanted


def download_wheels(requirements: Sequence[str], target: System | None, folder: Path) -> None:
    if not target:
        _download(requirements, None, folder)
        return
    # pip reads environment markers for its own Python, not for the one that it downloads for.
    asked: set[str] = set()
    while lacking := set(_lacking(requirements, target, folder)) - asked:
        _download(sorted(lacking), target, folder)
        asked |= lacking


def install_command(python: str, folder: Path, seen_as: str, wanted: Iterable[str]) -> list[str]:
    """Runs pip from its own wheel, since many images have none."""
    own = next(folder.glob("pip-[0-9]*.whl")).name
    offline = ("--isolated", "install", "--quiet", "--no-cache-dir", "--no-index", "--find-links")
    return [python, f"{seen_as}/{own}/pip", *offline, seen_as, *wanted]


def package_names(folder: Path) -> tuple[str, ...]:
    releases = (parse_wheel_filename(wheel.name)[:2] for wheel in folder.glob("*.whl"))
    return tuple(sorted(f"{name}=={version}" for name, version in releases if name != "pip"))


def _by_name(text: str, recipe: Recipe, folder: Path) -> str:
    """The requirement as it is, or the name of the wheel that a path or a URL builds to."""
    try:
        if not Requirement(text).url:
            return text
    except InvalidRequirement:
        pass
    with tempfile.TemporaryDirectory() as room:
        # A build writes into the project, and the recipe's files must stay as they were hashed.
        copy = shutil.copytree(recipe.folder, f"{room}/subject", symlinks=True)
        pip("wheel", "--quiet", "--no-deps", "--wheel-dir", room, filled(text, {"subject": copy}))
        wheel = Path(shutil.copy(next(Path(room).glob("*.whl")), folder))
    name, version, *_ = parse_wheel_filename(wheel.name)
    return f"{name}=={version}"


def _download(requirements: Sequence[str], target: System | None, folder: Path) -> None:
    common = ("--quiet", "--find-links", str(folder), *requirements)
    if target:
        platforms = [f"--platform={tag}" for tag in _platforms(target)]
        python = f"--python-version={target.base.python}"
        try:
            pip("download", "--only-binary=:all:", python, *platforms, "--dest", folder, *common)
        except ProgramError:
            pass  # some package has no wheel, and one built here serves if it is pure Python
        else:
            return
    pip("wheel", "--wheel-dir", folder, *common)


def _platforms(target: System) -> list[str]:
    if target.glibc is None:
        families = ["musllinux_1_2", "musllinux_1_1"]
    else:
        families = [f"manylinux_2_{minor}" for minor in range(target.glibc, 4, -1)]
        families.append("manylinux2014")
    return [f"{family}_{target.machine}" for family in (*families, "linux")]


def _lacking(wanted: Iterable[str], target: System, folder: Path) -> Iterator[str]:
    wheels = {parse_wheel_filename(wheel.name)[:2]: wheel for wheel in folder.glob("*.whl")}
    markers = {
        "python_full_version": target.base.python,
        "python_version": target.base.python.rpartition(".")[0],
        "platform_machine": target.machine,
        "platform_system": "Linux",
        "sys_platform": "linux",
    }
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
