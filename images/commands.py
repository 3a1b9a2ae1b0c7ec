"""Running a subject's `build` commands, with what is only lent to them.

Nothing lent may stay in the image. A Dockerfile would keep it in a layer or in the history, so
the commands run in a container that is then committed. Their files lie in volumes, and their
variables belong to one process, and a commit takes neither.
"""

import io
import os
import secrets
import shlex
import shutil
import tarfile
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import docker
from docker.errors import NotFound
from docker.models.images import Image

from thrice.images import cargo_reuse
from thrice.images.build import shell_script
from thrice.images.engine import ENGINE_ERRORS, readable_by_all
from thrice.images.recipe import BuildError, Recipe
from thrice.images.toolbox import Lent, Toolbox
from thrice.results.errors import ThriceError
from thrice.results.support.cache import Cache, locked, scratch_folder
from thrice.results.support.disk import atomic_write, sha256_of
from thrice.results.support.indexes import CARGO_CONFIG, IndexSettings
from thrice.results.support.programs import ProgramError, last_lines, run_program

_LENT = "/run/thrice"
_LOG_PIECES = 2000
_TRUST_THE_IMAGE_TOO = 'cat /etc/ssl/certs/ca-certificates.crt >> "$SSL_CERT_FILE"'
# Prints the first file that the commands wrote a secret into.
_SEARCH = """
import mmap, os, stat, sys
since, top = os.stat(sys.argv[1]).st_ctime, os.stat("/").st_dev
secrets = open(sys.argv[1], "rb").read().splitlines()
for parent, folders, files in os.walk("/"):
    folders[:] = [it for it in folders if os.lstat(os.path.join(parent, it)).st_dev == top]
    for path in (os.path.join(parent, name) for name in files):
        found = os.lstat(path)
        if stat.S_ISREG(found.st_mode) and found.st_size and found.st_ctime >= since:
            with open(path, "rb") as file:
                whole = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
            if any(whole.find(secret) >= 0 for secret in secrets):
                sys.exit(f"build wrote a login for a package index into {path}, where it would "
                         "stay in the image. Remove that file in the last command.")
"""


def cargo_cache() -> Cache:
    return Cache.named("cargo")


@contextmanager
def _cargo_archive(recipe: Recipe, place: object) -> Iterator[Path | None]:
    """Where builds of this subject keep their dependencies. A second build waits for the first."""
    if not any(recipe.folder.rglob("Cargo.toml")):
        yield None
        return
    key = sha256_of(repr((recipe.subject.name, place)).encode())[:32]
    with cargo_cache().use(key, lambda _: None) as entry, locked(entry / "lock"):
        yield entry / "dependencies.tar"


def run_on_host(recipe: Recipe, root: Path, place: object) -> None:
    """The commands have this machine's settings already. Raises ProgramError."""
    script = shell_script(recipe, str(root))
    if not recipe.subject.build:
        run_program(["sh", "-c", script])
        return
    with scratch_folder() as room, _cargo_archive(recipe, place) as archive:
        # The user's own pip would install into the user's own environment.
        toolbox = Toolbox(IndexSettings(folder=str(room)))
        with _packed(toolbox.files()) as stream, tarfile.open(fileobj=stream) as tar:
            tar.extraction_filter = lambda member, _: member
            tar.extractall(room)
        if archive and archive.exists():
            with _discarding(archive, (OSError, tarfile.TarError)):
                cargo_reuse.restore(archive, root / "subject", None)
        try:
            run_program(["sh", "-c", toolbox.before(script)], env=os.environ | toolbox.variables)
        except ProgramError as error:
            raise ProgramError(IndexSettings.read("").hidden(str(error))) from None
        if archive:
            cargo_reuse.save(saved := room / archive.name, root / "subject", None)
            if saved.exists():
                shutil.move(saved, archive)


def run_in_container(
    client: docker.DockerClient, parent: Image, recipe: Recipe, root: str, tag: str
) -> None:
    """Makes the image `tag`, with the subject's files and all that its commands left."""
    subject = recipe.subject
    proxies = client.api._proxy_configs.get_environment()  # type: ignore[attr-defined]
    settings = IndexSettings.read(_LENT, proxies)
    toolbox = Toolbox(settings, has_pip=bool(subject.pip) or not subject.image)
    # The image is the subject's alone, so pip need not spare Debian's Python.
    variables = toolbox.variables | {"PIP_BREAK_SYSTEM_PACKAGES": "1"}
    with _cargo_archive(recipe, parent.id) as archive, _waiting(client, parent) as container:
        container.put(f"{root}/subject", _from_disk(recipe.folder))
        container.put(_LENT, _packed(toolbox.files()))
        if config := settings.files.get(CARGO_CONFIG):
            container.put("/.cargo", _packed([Lent(name="config.toml", content=config)]))
        container.run(_TRUST_THE_IMAGE_TOO, variables)
        telltales = "\n".join(settings.telltales).encode()
        container.put(_LENT, _packed([Lent(name="secrets", content=telltales)]))
        if archive:
            container.restore_cargo(archive, f"{root}/subject")
        if failure := container.run(toolbox.before(shell_script(recipe, root)), variables):
            raise BuildError(last_lines(settings.hidden(failure), 15))
        search = shlex.join(["python3", "-ISc", _SEARCH, f"{_LENT}/secrets"])
        if telltales and (failure := container.run(search)):
            raise BuildError(last_lines(settings.hidden(failure), 2))
        if archive:
            container.save_cargo(archive, f"{root}/subject")
        repository, _, name = tag.partition(":")
        client.api.commit(container.name, repository, name, pause=False)


class _Container:
    def __init__(self, client: docker.DockerClient, name: str) -> None:
        self._api, self.name = client.api, name

    def put(self, folder: str, tar: IO[bytes]) -> None:
        with tar:
            self._api.put_archive(self.name, folder, tar)

    def run(self, script: str, variables: Mapping[str, str] | None = None) -> str | None:
        """The end of what it printed, if it failed."""
        command = ["sh", "-c", f"umask 022; {script}"]
        started = self._api.exec_create(self.name, command, environment=dict(variables or {}))["Id"]
        log = b"".join(deque(self._api.exec_start(started, stream=True), _LOG_PIECES))
        code = self._api.exec_inspect(started)["ExitCode"]
        said = log.decode(errors="replace").rstrip()
        return None if code == 0 else f"{said}\nThe command exited with {code}."

    def restore_cargo(self, archive: Path, subject: str) -> None:
        helper = Lent(name="cargo_reuse.py", content=Path(cargo_reuse.__file__).read_bytes())
        self.put(_LENT, _packed([helper]))
        if archive.exists():
            self.put(_LENT, _from_disk(archive, "old.tar"))
            with _discarding(archive, (BuildError,)):
                if failure := self._cargo("restore", "old.tar", subject):
                    raise BuildError(last_lines(failure, 2))

    def save_cargo(self, archive: Path, subject: str) -> None:
        """If that fails, or cargo left nothing, the next build only takes longer."""
        if self._cargo("save", "new.tar", subject):
            return
        with suppress(NotFound), tempfile.TemporaryFile(dir=archive.parent) as wrapped:
            wrapped.writelines(self._api.get_archive(self.name, f"{_LENT}/new.tar")[0])
            wrapped.seek(0)
            with tarfile.open(fileobj=wrapped) as tar, atomic_write(archive) as stream:
                shutil.copyfileobj(tar.extractfile("new.tar") or io.BytesIO(), stream)

    def _cargo(self, verb: str, archive: str, subject: str) -> str | None:
        command = ["python3", "-IS", f"{_LENT}/cargo_reuse.py", verb, f"{_LENT}/{archive}", subject]
        return self.run(f'{shlex.join(command)} "${{CARGO_HOME:-$HOME/.cargo}}"')


@contextmanager
def _discarding(archive: Path, errors: tuple[type[Exception], ...]) -> Iterator[None]:
    """Half of an earlier build is not to be built upon."""
    try:
        yield
    except errors as error:
        archive.unlink()
        raise ThriceError(
            f"The cached build of cargo's dependencies was damaged, and is now removed ({error}). "
            "Run the command again."
        ) from error


@contextmanager
def _waiting(client: docker.DockerClient, image: Image) -> Iterator[_Container]:
    """It waits for its input to close, so it ends when we do, however that happens."""
    name = f"thrice-build-{secrets.token_hex(6)}"
    volumes = [docker.types.Mount(target, None) for target in (_LENT, "/.cargo")]

    def remove() -> None:
        with suppress(*ENGINE_ERRORS):
            client.api.remove_container(name, force=True, v=True)

    with ExitStack() as held:
        held.callback(remove)
        client.api.create_container(
            image.id,
            ["cat"],
            name=name,
            stdin_open=True,
            use_config_proxy=False,
            host_config=client.api.create_host_config(
                network_mode="host", mounts=volumes, auto_remove=True
            ),
        )
        attached: Any = client.api.attach_socket(name, params={"stdin": 1, "stream": 1})
        held.callback(getattr(attached, "_sock", attached).close)
        client.api.start(name)
        yield _Container(client, name)


def _packed(files: Iterable[Lent]) -> IO[bytes]:
    stream = tempfile.TemporaryFile()  # noqa: SIM115 - closed by whoever takes it
    with tarfile.open(fileobj=stream, mode="w") as tar:
        for file in files:
            member = tarfile.TarInfo(file.name)
            member.size, member.mtime = len(file.content), int(file.modified or 0)
            member.mode = 0o755 if file.executable else 0o644
            tar.addfile(member, io.BytesIO(file.content))
    stream.seek(0)
    return stream


def _from_disk(path: Path, name: str = ".") -> IO[bytes]:
    stream = tempfile.TemporaryFile()  # noqa: SIM115 - closed by whoever takes it
    with tarfile.open(fileobj=stream, mode="w") as tar:
        tar.add(path, name, filter=readable_by_all)
    stream.seek(0)
    return stream
