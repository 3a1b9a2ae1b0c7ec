"""Changes to a repository's files: worked out first, then made all or not at all."""

from __future__ import annotations

import difflib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, Struct, json

from thrice.extractor.agents.text import UnreadableError
from thrice.extractor.indexing.output import IGNORE_FILE, keep_out_of_git, require_folder
from thrice.extractor.model.errors import GraphError
from thrice.extractor.sources.files import OUTPUT_FOLDER

_NOTE = f"{OUTPUT_FOLDER}/install.json"


class Change(Struct, frozen=True):
    """A file's text is None when there is no file."""

    file: str
    before: str | None
    after: str | None

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "update"

    def diff(self) -> list[str]:
        before, after = ((it or "").splitlines() for it in (self.before, self.after))
        names = (
            "/dev/null" if self.before is None else f"a/{self.file}",
            "/dev/null" if self.after is None else f"b/{self.file}",
        )
        # No context: the lines beside ours may hold the keys of the user's other servers.
        lines = difflib.unified_diff(before, after, *names, n=0, lineterm="")
        return [it.encode(errors="replace").decode() for it in lines]


class _Note(Struct, frozen=True, kw_only=True):
    """The one thing that our files cannot tell: which folders were the user's, though empty."""

    install_version: int = 1
    empty_folders: set[str] = set()


class Draft:
    def __init__(self, repo: str) -> None:
        require_folder(repo)
        self._root = Path(os.path.realpath(repo))
        self._changes: dict[str, Change] = {}

    def holds(self, file: str, word: str) -> bool:
        """Whether a file inside the repository has this word."""
        with suppress(OSError, UnreadableError):
            return word.encode() in (self._root / self._place(file)).read_bytes()
        return False

    def edit(self, file: str, edit: Callable[[str | None], str | None]) -> None:
        try:
            # By its real name, since CLAUDE.md is often a link to AGENTS.md.
            real = self._place(file)
            if real not in self._changes:
                text = self._read(real)
                self._changes[real] = Change(real, text, text)
            old = self._changes[real]
            self._changes[real] = Change(real, old.before, edit(old.after))
        except UnreadableError as error:
            raise GraphError(f"{file}: {error} Nothing was changed.") from error
        except OSError as error:
            raise GraphError(
                f"{file}: {error.strerror}. Move what is in the way. Nothing was changed."
            ) from error

    def changes(self) -> list[Change]:
        return [it for _, it in sorted(self._changes.items()) if it.before != it.after]

    def apply(self) -> None:
        changes = self.changes()
        note = self._note()
        empty = note | {it for it in self._folders(changes) if _is_empty(self._root / it)}
        done: list[Change] = []
        try:
            for change in changes:
                if self._read(change.file) not in (change.before, change.after):
                    raise UnreadableError("was edited meanwhile. Run the command again.")
                self._write(change.file, change.after)
                done.append(change)
        except (OSError, UnreadableError) as error:
            for undone in done:
                self._write(undone.file, undone.before)
            cause = f"{error.strerror}. Make it writable." if isinstance(error, OSError) else error
            raise GraphError(f"{change.file}: {cause} Nothing was changed.") from error
        finally:
            for folder in sorted(set(self._folders(changes)) - empty, reverse=True):
                with suppress(OSError):
                    (self._root / folder).rmdir()
        self._keep_note(note, {it for it in empty if not _is_empty(self._root / it)})

    def _place(self, file: str) -> str:
        real = Path(os.path.realpath(self._root / file))
        if not real.is_relative_to(self._root) or ".git" in real.relative_to(self._root).parts:
            raise UnreadableError(
                f"leads to {real}, outside the repository's files."
                " Replace the link, or leave this part out."
            )
        if real.exists() and not real.is_file():
            raise UnreadableError("is not a regular file. Move it away.")
        return str(real.relative_to(self._root))

    def _read(self, file: str) -> str | None:
        try:
            content = (self._root / file).read_bytes()
        except FileNotFoundError:
            return None
        if b"\0" in content:
            raise UnreadableError("is binary or UTF-16. Save it as UTF-8.")
        return content.decode(errors="surrogateescape")

    def _write(self, file: str, text: str | None) -> None:
        path = self._root / file
        if path.exists() and not os.access(path, os.W_OK):
            raise UnreadableError("is read-only. Make it writable.")
        if text is None:
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
        try:
            with partial.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, partial)
                stream.write(text.encode(errors="surrogateescape"))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    @staticmethod
    def _folders(changes: Sequence[Change]) -> Iterator[str]:
        return (str(folder) for it in changes for folder in Path(it.file).parents[:-1])

    def _note(self) -> set[str]:
        with suppress(OSError, UnreadableError, DecodeError, UnicodeError):
            return json.decode(self._read(self._place(_NOTE)) or "{}", type=_Note).empty_folders
        return set()

    def _keep_note(self, old: set[str], new: set[str]) -> None:
        if new == old:
            return
        # Without the note, all that is lost is an empty folder.
        with suppress(OSError, UnreadableError):
            note = json.encode(_Note(empty_folders=new), order="sorted").decode()
            self._write(self._place(_NOTE), note if new else None)
            folder = self._root / OUTPUT_FOLDER
            if new:
                keep_out_of_git(str(folder))
            elif set(os.listdir(folder)) <= {IGNORE_FILE}:
                (folder / IGNORE_FILE).unlink(missing_ok=True)
                folder.rmdir()


def _is_empty(folder: Path) -> bool:
    with suppress(OSError):
        return not any(folder.iterdir())
    return False
