"""Fetching the source archive in a Debian package, from where apt would. Nothing is installed."""

import re
from contextlib import suppress
from pathlib import Path

from thrice.corpus.tree import SourceError
from thrice.results.support.cache import scratch_folder
from thrice.results.support.disk import sha256_of_file
from thrice.results.support.programs import ProgramError, run_program


def offered(package: str) -> tuple[str, str]:
    """What apt would fetch now: `name=version`, and the file's sha256."""
    record = _apt(package, "apt-cache", "show", "--no-all-versions", package)
    fields = dict(re.findall(r"(?m)^(Package|Version|SHA256): (\S+)$", record))
    if len(fields) < 3:
        raise SourceError(f"apt has no file for {package}. Run `apt-get update`")
    return f"{fields['Package']}={fields['Version']}", fields["SHA256"]


def obtain_source_archive(package: str, sha256: str, room: Path) -> Path:
    _apt(package, "apt-get", "download", package, cwd=room)
    (file,) = room.glob("*.deb")
    if (found := sha256_of_file(file)) != sha256:
        raise SourceError(f"{file.name} has sha256 {found}, not {sha256}. Check the pin")
    run_program(["dpkg-deb", "--extract", file, room / "content"])
    archives = [it for it in (room / "content").glob("usr/src/*.tar*") if not it.is_symlink()]
    if len(archives) != 1:
        raise SourceError(f"{package} puts {len(archives)} tar files in /usr/src, not one")
    return archives[0]


def unpack_packages(packages: list[str], room: Path) -> Path:
    """The files of whichever versions apt offers, all in one folder."""
    _apt(", ".join(packages), "apt-get", "download", *packages, cwd=room)
    for file in sorted(room.glob("*.deb")):
        run_program(["dpkg-deb", "--extract", file, room / "content"])
    return room / "content"


def _apt(package: str, *command: str, cwd: Path | None = None) -> str:
    """With the system's lists of packages, or else fresh ones of our own: an image has none."""
    with suppress(ProgramError):
        return run_program(command, cwd=cwd).decode(errors="replace")
    try:
        with scratch_folder() as room:
            settings = ("--config-file", _own_settings(room))
            run_program(["apt-get", *settings, "--quiet", "update"])
            return run_program([*command, *settings], cwd=cwd).decode(errors="replace")
    except ProgramError as error:
        raise SourceError(
            f"apt cannot fetch {package}: {error}\n"
            "It needs a release of Debian that has the package. "
            "Elsewhere, name the source as an archive in a corpus file of your own"
        ) from error


def _own_settings(room: Path) -> Path:
    """An update with these needs no root, and neither changes the system nor runs its hooks."""
    (room / "lists/partial").mkdir(parents=True)
    hooks = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")
    lines = [
        f'Dir::State::Lists "{room}/lists";',
        f'Dir::Cache "{room}";',
        'Acquire::Languages "none";',
        *(f"#clear APT::Update::{hook};" for hook in hooks),
    ]
    (room / "apt.conf").write_text("\n".join([*lines, ""]))
    return room / "apt.conf"
