"""Installing an entry's dependencies and running its set-up commands, once, in a sandbox."""

import json
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from thrice.corpus.files import Repo
from thrice.corpus.requirements import MEND
from thrice.images.build import Build
from thrice.images.subject import filled
from thrice.images.toolbox import Toolbox
from thrice.images.wheels import download_exactly, lacking
from thrice.jobs.errors import PreparationError
from thrice.jobs.prepared import (
    Places,
    Prepared,
    make_environment,
    open_entry,
    prepared_cache,
    setup_key,
    sound_entry,
    write_entry,
)
from thrice.jobs.project import dependencies_of
from thrice.jobs.sandbox import NewFile, OutputRefusedError, Sandbox, Stop
from thrice.jobs.tree import Tree
from thrice.jobs.workspace import require_free_disk
from thrice.results.records.blobs import chunks_of
from thrice.results.support.cache import scratch_folder
from thrice.results.support.disk import sha256_of
from thrice.results.support.indexes import IndexSettings
from thrice.results.support.programs import ProgramError, last_lines
from thrice.results.support.text import excerpt

_OWN_STEP_S = 900
_LIMITS = {
    Stop.TIME: "ran out of time. Give the entry a longer timeout",
    Stop.MEMORY: "ran out of memory. Give the entry more memory",
    Stop.DISK: "took more than --disk",
}
# Runs under an image's Python. It leaves out what `python -m venv` makes, and bytecode.
_PACK = r"""
import json, os, re, sys, tarfile
made = r"venv/(pyvenv\.cfg|lib64|\.gitignore|bin/(python[\d.]*t?|.thon|[Aa]ctivate(\.\w+)?))"
with tarfile.open(sys.argv[1], "w", format=tarfile.GNU_FORMAT) as tar:
    for top, folder in json.loads(sys.argv[2]).items():
        for parent, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if name != "__pycache__"]
            for path in (os.path.join(parent, name) for name in files + folders):
                member = tarfile.TarInfo(top + path[len(folder):])
                if re.fullmatch(made, member.name):
                    continue
                if os.path.islink(path):
                    member.type, member.linkname = tarfile.SYMTYPE, os.readlink(path)
                    tar.addfile(member)
                elif os.path.isfile(path):
                    member.size = os.path.getsize(path)
                    member.mode = 0o755 if os.stat(path).st_mode & 0o100 else 0o644
                    with open(path, "rb") as stream:
                        tar.addfile(member, stream)
"""


class Keeper(Protocol):
    """The head node, which keeps the first result of a set-up so that every node uses that one."""

    def checksum(self, key: str) -> str | None: ...

    def fetch(self, key: str, folder: Path) -> None: ...

    def offer(self, key: str, folder: Path) -> str:
        """Returns the checksum of the one that is kept, which may be another node's."""
        ...


@dataclass(frozen=True, kw_only=True)
class Preparation:
    repo: Repo
    pin: str
    tree: Tree
    build: Build
    timeout_s: float
    open_sandbox: Callable[[bool], AbstractContextManager[Sandbox]]
    """It is told whether the network is needed."""

    @contextmanager
    def result(self, keeper: Keeper | None) -> Iterator[Prepared | None]:
        """From the cache if it can be. Of two jobs that need the same, one waits for the other."""
        if not self.repo.setup and not self._pins:
            yield None
            return
        # Pinned wheels install alike everywhere.
        keeper, key = keeper if self.repo.setup else None, self._key
        kept = keeper.checksum(key) if keeper else None

        def fill(folder: Path) -> None:
            keeper.fetch(key, folder) if keeper and kept else self._make(folder)

        def is_sound(folder: Path) -> bool:
            about = sound_entry(folder)
            return about is not None and kept in (None, about.checksum)

        if keeper and not kept:
            with prepared_cache().use(key, fill, is_sound) as folder:
                kept = keeper.offer(key, folder)
        with prepared_cache().use(key, fill, is_sound) as folder, open_entry(folder) as prepared:
            yield prepared

    @property
    def _pins(self) -> tuple[str, ...]:
        return dependencies_of(self.repo, self.build)

    @property
    def _key(self) -> str:
        system = self.build.system
        if self.repo.setup:
            return setup_key(self.repo.name, self.pin, self.build.recipe.subject.name, system.base)
        return sha256_of(ascii((1, self._pins, system.model_dump())).encode())[:32]

    def _make(self, folder: Path) -> None:
        with scratch_folder() as room:
            wheels = self._download(room / "wheels")
            with self.open_sandbox(bool(self.repo.setup)) as sandbox:
                root = sandbox.root
                settings = (
                    IndexSettings.read(root) if self.repo.setup else IndexSettings(folder=root)
                )
                bench = _Bench(sandbox, Toolbox(settings), self._places(root))
                bench.set_out(self.build.programs_folder)
                if wheels:
                    bench.install(wheels)
                if self.repo.setup:
                    bench.set_up(self.tree, self.repo.setup, self.timeout_s)
                bench.pack(room / "packed.tar", with_repo=bool(self.repo.setup))
            write_entry(room / "packed.tar", bench.places, settings.telltales, folder)

    def _places(self, root: str) -> Places:
        return Places(root=root, repo=f"{root}/src/{self.repo.name}")

    def _download(self, folder: Path) -> list[Path]:
        """On this machine, where pip's settings work. Only wheels, so none of their code runs."""
        if not self._pins:
            return []
        system = self.build.system
        try:
            download_exactly(self._pins, system if self.build.image else None, folder)
        except ProgramError as error:
            cause = excerpt(IndexSettings.read("").hidden(str(error)).splitlines()[-1], 300)
            raise PreparationError(
                f"its dependencies' wheels for Python {system.base.python} cannot be fetched: "
                f"{cause}"
            ) from None
        if unmet := sorted(set(lacking(self._pins, system, folder))):
            raise PreparationError(
                f"its dependencies need {', '.join(unmet)}, which no pin meets. {MEND}"
            )
        return sorted(folder.glob("*.whl"))


@dataclass(frozen=True)
class _Bench:
    sandbox: Sandbox
    toolbox: Toolbox
    places: Places

    def set_out(self, programs: str) -> None:
        root = self.places.root
        self.sandbox.reset([*self.places.folders.values(), f"{root}/tmp"])
        if trouble := make_environment(self.sandbox, self.places, programs):
            raise PreparationError(f"it cannot be given a Python environment: {trouble}")
        lent = [
            NewFile(
                path=it.name,
                size=len(it.content),
                content=[it.content],
                executable=it.executable,
                modified=it.modified,
            )
            for it in self.toolbox.files()
        ]
        self.sandbox.write(root, lent)

    def install(self, wheels: Sequence[Path]) -> None:
        folder = f"{self.places.root}/wheels"
        for wheel in wheels:
            with wheel.open("rb") as stream:
                copy = NewFile(
                    path=wheel.name, size=wheel.stat().st_size, content=chunks_of(stream)
                )
                self.sandbox.write(folder, [copy])
        # By name, since pip would record a path as where the package came from.
        releases = ["==".join(wheel.name.split("-")[:2]) for wheel in wheels]
        offline = ["--isolated", "install", "--quiet", "--no-index", "--no-deps", "--no-compile"]
        command = ["pip", *offline, "--no-cache-dir", "--find-links", folder, *releases]
        self._run("installing its dependencies", shlex.join(command), _OWN_STEP_S)

    def set_up(self, tree: Tree, commands: Sequence[str], timeout_s: float) -> None:
        self.sandbox.write(self.places.repo, tree.copies())
        values = {"repo": self.places.repo, "python": f"{self.places.venv}/bin/python"}
        for number, command in enumerate(commands, start=1):
            script = filled(command, {key: shlex.quote(it) for key, it in values.items()})
            self._run(f"set-up command {number}", script, timeout_s)

    def pack(self, path: Path, *, with_repo: bool) -> None:
        root = self.places.root
        folders = {top: it for top, it in self.places.folders.items() if with_repo or top != "repo"}
        command = ["python3", "-ISc", _PACK, f"{root}/packed.tar", json.dumps(folders)]
        self._run("packing what it left", shlex.join(command), _OWN_STEP_S)
        try:
            with path.open("wb") as stream:
                stream.writelines(self.sandbox.read(root, "packed.tar", self.sandbox.disk_bytes))
        except OutputRefusedError as refusal:
            raise PreparationError(f"what set-up left {refusal}") from None

    def _run(self, what: str, script: str, timeout_s: float) -> None:
        root, inherited = self.places.root, self.sandbox.environment
        variables = {
            **inherited,
            **self.toolbox.variables,
            "PATH": f"{self.places.venv}/bin:{inherited.get('PATH', os.defpath)}",
            "VIRTUAL_ENV": self.places.venv,
            "HOME": self.places.folders["home"],
            "TMPDIR": f"{root}/tmp",
            "XDG_CACHE_HOME": f"{root}/tmp/cache",
            "USER": "thrice",
            "TZ": "UTC",
            "PYTHONHASHSEED": "1",
        }
        command = ["sh", "-ec", self.toolbox.before(script)]
        done = self.sandbox.run(command, env=variables, cwd=self.places.repo, timeout_s=timeout_s)
        code, stop = done.figures.exit_code, done.figures.stopped_for
        if not code and not stop:
            return
        if stop in _LIMITS:
            raise PreparationError(f"{what} {_LIMITS[stop]}")
        require_free_disk(done, f"{what} failed")
        # Hidden before it is cut, since half a login is not recognised.
        log = (done.stderr.strip() or done.stdout).decode(errors="replace")
        said = " ".join(last_lines(self.toolbox.settings.hidden(log), 3).split())[-400:]
        raise PreparationError(f"{what} exited with {code}{f': {said}' if said else ''}")
