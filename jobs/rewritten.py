"""A formatter's output: the files that differ from the pinned source."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

import msgspec

from thrice.corpus.tree import TreeFile
from thrice.jobs.sandbox import OutputRefusedError, Sandbox
from thrice.results.formats.diagnostics import RewrittenFile
from thrice.results.support.text import LONGEST_LINE, printable

NOT_UTF8 = "\n(This file is not UTF-8, and is shown as Latin-1.)\n"
_CACHE_MARK = "/CACHEDIR.TAG"
_LARGEST_TEXT = LONGEST_LINE // 2

Content = Callable[[TreeFile], Iterable[bytes]]


class Rewrites:
    """How the repository in the sandbox differs from `files` now."""

    def __init__(
        self,
        sandbox: Sandbox,
        repo: str,
        files: Sequence[TreeFile],
        content: Content,
        others: Collection[str] = (),
    ) -> None:
        """`others` are files that the subject writes and that are no part of the tree."""
        self._sandbox, self._repo, self._content = sandbox, repo, content
        self._pinned = {it.path: it for it in files if not it.is_git_metadata}
        self._now = sandbox.survey(repo)
        self.changed = [
            path for path, file in self._pinned.items() if self._now.get(path) != self._state(file)
        ]
        caches = tuple(it[: 1 - len(_CACHE_MARK)] for it in self._now if it.endswith(_CACHE_MARK))
        self.created = [
            path
            for path in self._now.keys() - self._pinned.keys() - set(others)
            if not (path.startswith(caches) or _looks_like_a_cache(path))
        ]

    def lines(self, limit: int) -> Iterator[bytes]:
        """Raises OutputRefusedError."""
        for path in sorted([*self.changed, *self.created], key=_name):
            pinned, now = self._pinned.get(path), self._now.get(path)
            before = self._before(pinned) if pinned else None
            line = _encoded(path, before, now and self._after(path, now))
            if len(line) >= LONGEST_LINE:
                before = _in_short(self._state(pinned)) if pinned else None
                line = _encoded(path, before, now and _in_short(now))
            if (limit := limit - len(line)) < 0:
                raise OutputRefusedError(
                    "was refused: its changed files are larger than max_output"
                )
            yield line

    def _state(self, file: TreeFile) -> str:
        """As the agent's survey says it."""
        if file.link:
            return f"link {file.link}"
        digest = hashlib.sha256()
        for chunk in self._content(file):
            digest.update(chunk)
        return digest.hexdigest()

    def _before(self, file: TreeFile) -> str:
        if file.link or file.size > _LARGEST_TEXT:
            return _in_short(self._state(file))
        return _text(b"".join(self._content(file)))

    def _after(self, path: str, state: str) -> str:
        try:
            return _text(b"".join(self._sandbox.read(self._repo, path, _LARGEST_TEXT)))
        except OutputRefusedError:
            return _in_short(state)


def _looks_like_a_cache(path: str) -> bool:
    *folders, name = path.lower().split("/")
    is_hidden_cache = name.startswith(".") and "cache" in name
    return is_hidden_cache or any(it.startswith(".") or "cache" in it for it in folders)


def _name(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


def _encoded(path: str, before: str | None, after: str | None) -> bytes:
    return msgspec.json.encode(RewrittenFile(file=_name(path), before=before, after=after)) + b"\n"


def _text(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        # Latin-1 has a character for each byte, so files that differ still do.
        return content.decode("latin-1") + NOT_UTF8


def _in_short(state: str) -> str:
    return f"(Not shown, as it is too large or no plain file: {printable(state)})\n"
