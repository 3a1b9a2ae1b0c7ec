"""Building a wheel from a requirement that is a path or a URL, and not a name in an index."""

import re
import shutil
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from thrice.images.recipe import Recipe
from thrice.images.subject import filled
from thrice.results.support.cache import Cache
from thrice.results.support.disk import sha256_of
from thrice.results.support.programs import pip

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
# setuptools packs whatever an earlier build left in these, even a module that is deleted since.
_EARLIER_BUILD = ("build/lib", "build/lib.*", "build/bdist.*", "build/temp.*", "build/scripts-*")
_FIXED_CONTENT = re.compile(r"\{subject\}|@[0-9a-f]{40}\b|[#&]sha256=")


def wheel_cache() -> Cache:
    return Cache.named("wheels")


def is_project(text: str) -> bool:
    try:
        return Requirement(text).url is not None
    except InvalidRequirement:
        return True


def is_fixed(text: str) -> bool:
    """Whether a project is among the subject's files, or its URL pins the content."""
    return is_project(text) and _FIXED_CONTENT.search(text) is not None


def extras_of(text: str) -> str:
    found = re.search(r"\[[\w, .-]+\](?=\s*@|$)", text)
    return found[0] if found else ""


def build_wheel(text: str, recipe: Recipe, folder: Path) -> Path:
    """Into `folder`."""
    if not is_fixed(text):
        with tempfile.TemporaryDirectory() as room:
            return Path(shutil.copy(_build(text, recipe, Path(room)), folder))
    key = sha256_of(repr((text, recipe.files_digest, sys.version)).encode())[:32]
    with wheel_cache().use(key, partial(_build, text, recipe)) as entry:
        return Path(shutil.copy(next(entry.glob("*.whl")), folder))


def content_digest(wheel: Path) -> str:
    """Of its files, without the times that differ between two builds of them."""
    with zipfile.ZipFile(wheel) as archive:
        files = sorted((it.filename, it.file_size, it.CRC) for it in archive.infolist())
    return sha256_of(repr(files).encode())[:12]


def _build(text: str, recipe: Recipe, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as room:
        # A build writes into the project, and the recipe's files must stay as they were hashed.
        copy = Path(shutil.copytree(recipe.folder, f"{room}/subject", symlinks=True))
        for project in {file.parent for name in _PROJECT_FILES for file in copy.rglob(name)}:
            for left in [path for pattern in _EARLIER_BUILD for path in project.glob(pattern)]:
                shutil.rmtree(left, ignore_errors=True)
        requirement = filled(text, {"subject": str(copy)})
        # pip would keep a wheel by its URL, whatever is there now.
        fresh = () if is_fixed(text) else ("--no-cache-dir",)
        pip("wheel", "--quiet", "--no-deps", *fresh, "--wheel-dir", folder, requirement)
    return next(folder.glob("*.whl"))
