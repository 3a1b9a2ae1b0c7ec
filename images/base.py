"""The base image: a public one, or else one made from this machine's own package sources."""

import io
import os
import platform
import shutil
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import docker
from docker.models.images import Image

from thrice.images.engine import ENGINE_ERRORS, Notify, build_image, find_image, with_login
from thrice.results.errors import ThriceError
from thrice.results.support.cache import locked
from thrice.results.support.disk import cache_folder
from thrice.results.support.programs import last_lines, run_program
from thrice.results.support.redaction import without_login

PUBLIC_BASE = "python:3.13-slim"
LOCAL_BASE = "thrice:base"

_MERGED = ("bin", "sbin", "lib", "lib64")


@dataclass(frozen=True, kw_only=True)
class BaseChoice:
    image: str | None = None
    registry: str | None = None
    """Where to pull the public base from, in place of Docker's default registry."""


def pulled(client: docker.DockerClient, name: str, notify: Notify) -> Image:
    if image := find_image(client, name):
        return image
    notify(f"Pulling {name}.")
    try:
        with_login(lambda login: client.images.pull(name, auth_config=login))
        return client.images.get(name)
    except ENGINE_ERRORS as error:
        cause = last_lines(str(getattr(error, "explanation", None) or error))
        raise ThriceError(f"The image {name} cannot be pulled: {cause}") from error


def base_image(client: docker.DockerClient, choice: BaseChoice, notify: Notify) -> Image:
    if choice.image:
        return pulled(client, choice.image, notify)
    public = f"{choice.registry.rstrip('/')}/{PUBLIC_BASE}" if choice.registry else PUBLIC_BASE
    with locked(cache_folder() / "base.lock"):
        # Once made, the local base stays in use: a change of base is a change of shape.
        if local := find_image(client, LOCAL_BASE):
            notify(f"Using the locally built base image {LOCAL_BASE}.")
            return local
        try:
            return pulled(client, public, notify)
        except ThriceError as error:
            notify(f"{error}\nBuilding a base image locally instead. This happens once.")
        bootstrap(client, LOCAL_BASE)
        return client.images.get(LOCAL_BASE)


def bootstrap(client: docker.DockerClient, tag: str) -> None:
    """A minimal system with Python, of this machine's release. Needs apt, but not root.

    apt downloads and authenticates the packages. Their files, unpacked, make an image that is
    just able to run dpkg, which then installs them properly.
    """
    if not shutil.which("apt-get"):
        raise ThriceError(
            "A base image can only be built on Debian or Ubuntu. Load an image that has python3 "
            "and name it with --base-image, or use --sandbox process."
        )
    with tempfile.TemporaryDirectory(prefix="thrice-base-") as name:
        room = Path(name)
        sources = _apt_sources()
        rootfs = _unpacked(_download(sources, room), sources, room / "rootfs.tar")
        unconfigured = f"{tag}-unconfigured"
        repository, _, version = unconfigured.partition(":")
        client.api.import_image_from_file(str(rootfs), repository=repository, tag=version)
        (room / "context").mkdir()
        install = "DEBIAN_FRONTEND=noninteractive dpkg --force-depends --force-unsafe-io --install"
        steps = [
            f"FROM {unconfigured}",
            "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            f"RUN {install} /debs/base-passwd_* && {install} /debs/*.deb && rm -r /debs",
        ]
        try:
            build_image(client, tag, steps, room / "context")
        finally:
            client.images.remove(unconfigured)


def _apt_sources() -> str:
    release = platform.freedesktop_os_release()
    codename = release.get("VERSION_CODENAME", "")
    fields = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = run_program(["apt-get", "indextargets", "--no-release-info", "--format", fields])
    keyring = f"/usr/share/keyrings/{release['ID']}-archive-keyring.gpg"
    suites = {(f"{codename}{suffix}", "main") for suffix in ("", "-updates", "-security")}
    rows = {row for row in targets.decode().splitlines() if tuple(row.split()[1:]) in suites}
    if not rows:
        raise ThriceError(f"apt has no source for {codename}, so no base image can be built.")
    return "".join(f"deb [signed-by={keyring}] {row}\n" for row in sorted(rows))


def _download(sources: str, room: Path) -> list[Path]:
    for folder in ("lists/partial", "archives/partial", "empty"):
        (room / folder).mkdir(parents=True)
    (room / "sources.list").write_text(sources)
    (room / "status").touch()
    settings = {
        "Dir::State": room,
        "Dir::State::Lists": room / "lists",
        "Dir::State::status": room / "status",
        "Dir::Cache": room,
        "Dir::Cache::archives": room / "archives",
        "Dir::Etc::SourceList": room / "sources.list",
        "Dir::Etc::SourceParts": room / "empty",
        "Acquire::Languages": "none",
        "Debug::NoLocking": "true",
    }
    # Read after the machine's own settings: their proxies apply, but their hooks must not run.
    hooks = (
        "APT::Update::Pre-Invoke",
        "APT::Update::Post-Invoke",
        "APT::Update::Post-Invoke-Success",
    )
    lines = [f'{key} "{value}";' for key, value in settings.items()]
    (room / "apt.conf").write_text("\n".join([*lines, *(f"#clear {hook};" for hook in hooks), ""]))
    apt = ("apt-get", "--quiet", "--yes", "--config-file", room / "apt.conf")
    wanted = ("?essential", "?exact-name(usr-is-merged)", "apt", "mawk", "python-is-python3")
    try:
        run_program([*apt, "--error-on=any", "update"])
        run_program([*apt, "install", "--download-only", "--no-install-recommends", *wanted])
    except ThriceError as error:
        raise ThriceError(f"apt could not get the base image's packages:\n{error}") from error
    return sorted((room / "archives").glob("*.deb"))


def _unpacked(packages: list[Path], sources: str, path: Path) -> Path:
    seen = {".", *_MERGED}
    with tarfile.open(path, "w") as rootfs:
        for name in _MERGED:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, f"usr/{name}"
            rootfs.addfile(link)
        for package in packages:
            rootfs.add(package, f"debs/{package.name}")
            content = io.BytesIO(run_program(["dpkg-deb", "--fsys-tarfile", package]))
            with tarfile.open(fileobj=content) as files:
                for member in files:
                    stream = files.extractfile(member) if member.isfile() else None
                    member.name = _below_usr(member.name)
                    if member.name not in seen:
                        seen.add(member.name)
                        if member.islnk():
                            member.linkname = _below_usr(member.linkname)
                        rootfs.addfile(member, stream)
        for name, text in (
            ("etc/apt/sources.list", without_login(sources)),
            ("var/lib/dpkg/status", ""),
        ):
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            rootfs.addfile(member, io.BytesIO(text.encode()))
    return path


def _below_usr(name: str) -> str:
    path = os.path.normpath(name)
    return f"usr/{path}" if path.split("/")[0] in _MERGED else path
