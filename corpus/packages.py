"""Fetching the source archive in a Debian package, from where apt would. Nothing is installed."""

import re
from pathlib import Path

from thrice.corpus.tree import SourceError
from thrice.results.disk import sha256_of_file
from thrice.results.programs import ProgramError, run_program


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


def _apt(package: str, *command: str, cwd: Path | None = None) -> str:
    try:
        return run_program(command, cwd=cwd).decode(errors="replace")
    except ProgramError as error:
        raise SourceError(
            f"apt cannot fetch {package}: {error}\n"
            "It needs a Debian system that has run `apt-get update`. "
            "Elsewhere, name the source as an archive in a corpus file of your own"
        ) from error
