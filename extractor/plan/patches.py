"""Apply a unified diff to a scratch folder, with git, which needs no repository for that."""

from __future__ import annotations

import os
import re
import subprocess
import sys

from msgspec import Struct

from thrice.extractor.model.errors import GraphError
from thrice.extractor.reading.decoding import decode
from thrice.extractor.sources.files import OUTPUT_FOLDER

_WITH_PREFIXES = re.compile(rb'(?m)^(?:--- "?a/|\+\+\+ "?b/)')
_WITHOUT_PREFIXES = re.compile(rb"(?m)^diff --git (.+) \1\r?$")
_HEADER = re.compile(rb"(?m)^(?:(?:diff --git|rename|copy) .*\n|--- .*\n\+\+\+ .*\n(?=@@ ))")
_GIT_HEADER = re.compile(rb"(?m)^diff --git ")


class Patch(Struct, frozen=True, kw_only=True):
    name: str
    content: bytes
    # How many leading folders its paths have that are not the repository's.
    strip: int
    # Every file that it adds, changes or removes.
    paths: tuple[str, ...]

    def apply_in(self, folder: str) -> None:
        # Line ends and indentation often change on a diff's way through an editor or a mailer.
        _git_apply(self.name, self.content, folder, f"-p{self.strip}", "--ignore-whitespace")


def read_patch(name: str, repo: str, scratch: str) -> Patch:
    """The diff in this file, or on standard input for `-`, if it stays within the repository."""
    content = _content_of(name)
    whole = _paths(name, content, scratch, 0) if not _GIT_HEADER.search(content) else []
    starts_at_root = _WITHOUT_PREFIXES.search(content) or (
        whole
        and not _WITH_PREFIXES.search(content)
        and all(os.path.lexists(os.path.join(repo, it.split("/")[0])) for it in whole if "/" in it)
    )
    strip = 0 if starts_at_root else 1
    paths = _paths(name, content, scratch, strip)
    for path in (*whole, *paths):
        if not is_within(repo, path) or not {OUTPUT_FOLDER, ".git"}.isdisjoint(path.split("/")):
            raise GraphError(
                f"{name}: it changes {path!r}, which is outside the repository's own files."
                " Make the diff from the repository's root."
            )
    return Patch(name=name, content=content, strip=strip, paths=tuple(paths))


def is_within(repo: str, path: str) -> bool:
    """Whether a relative path stays in the repository, and passes through no link."""
    folder = os.path.normpath(os.path.join(os.path.realpath(repo), os.path.dirname(path)))
    escapes = os.path.isabs(path) or ".." in path.split("/")
    return not escapes and os.path.realpath(folder) == folder


def _content_of(name: str) -> bytes:
    try:
        if name == "-":
            content = sys.stdin.buffer.read()
        else:
            with open(name, "rb") as stream:
                content = stream.read()
        # Bytes that are not UTF-8 stay as they are, to match the file that they came from.
        content = decode(content, "surrogateescape").encode(errors="surrogateescape")
    except OSError as error:
        raise GraphError(
            f"{name}: {error.strerror}. Give --patch a diff, or - for stdin."
        ) from error
    except UnicodeDecodeError as error:
        raise GraphError(f"{name}: it is not text. Save the diff as UTF-8.") from error
    content = content.removesuffix(b"\n") + b"\n"
    # A terminal pads the lines that are copied from it, and git would take that for part of a name.
    return _HEADER.sub(lambda it: re.sub(rb" *\r?\n", b"\n", it[0]), content)


def _paths(name: str, content: bytes, folder: str, strip: int) -> list[str]:
    # Of a renamed file, git lists only the name that it ends up with.
    listed = b"".join(
        _git_apply(name, content, folder, f"-p{strip}", "--numstat", "-z", *way)
        for way in ((), ("--reverse",))
    )
    return sorted({os.fsdecode(it.split(b"\t", 2)[2]) for it in listed.split(b"\0") if it})


def _git_apply(name: str, content: bytes, folder: str, *options: str) -> bytes:
    # No repository above the folder, and no setting of the user's, may have a say.
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CEILING_DIRECTORIES": os.path.dirname(os.path.realpath(folder)),
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    command = ["git", "apply", "--whitespace=nowarn", *options]
    try:
        done = subprocess.run(
            command, input=content, cwd=folder, env=environment, capture_output=True
        )
    except OSError as error:
        raise GraphError(f"git: {error.strerror}. --patch needs git, so install it.") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").replace("error: ", "").strip().splitlines()
        cause = "; ".join(said[:4]).partition(" (allow with")[0]
        raise GraphError(
            f"{name}: it cannot be applied ({cause}). Give a unified diff against the files as"
            " they are now; for an edit that is already made, use `check`."
        )
    return done.stdout
