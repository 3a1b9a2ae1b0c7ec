"""Taking the job's own folders out of what a tool says."""

import posixpath
import re
from collections.abc import Container, Mapping
from functools import lru_cache
from urllib.parse import unquote

BUILD = "{build}"
# A line of the tool's own files, such as the stubs that it carries, moves from build to build.
_IN_THE_BUILD = re.compile(rf"({re.escape(BUILD)}/[^\s:]+)(?::\d+){{1,2}}")


class Places:
    def __init__(
        self, repo: str, cwd: str, files: Container[str], others: Mapping[str, str] | None = None
    ) -> None:
        """`files` are the repository's. `others` are further folders, with a word for each."""
        self._repo, self._cwd, self._files = repo, cwd, files
        self._words = {**(others or {}), repo: ""}
        if (from_cwd := posixpath.relpath(repo, cwd)).startswith("../") and from_cwd[-1] != ".":
            self._words[from_cwd] = ""
        folders = "|".join(map(re.escape, sorted(self._words, key=len, reverse=True)))
        self._any = re.compile(folders)
        self._whole = re.compile(rf"(?<![\w.])(?:file://)?({folders})(/(?:\./)?|(?![\w-]|\.\w))")
        self.path = lru_cache(4096)(self._path)

    def text(self, text: str) -> str:
        if not self._any.search(text):
            return text
        return _IN_THE_BUILD.sub(r"\1", self._whole.sub(self._replaced, text))

    def is_source(self, path: str) -> bool:
        return self.path(path) in self._files

    def _replaced(self, match: re.Match[str]) -> str:
        word, slash = self._words[match[1]], match[2][:1]
        return word + slash if word else "" if slash else "."

    def _path(self, path: str) -> str:
        """From the root of the repository, if it lies in there."""
        if not path:
            return ""
        if path.startswith("file:/"):
            path = unquote(re.sub("^file:(//[^/]*)?", "", path))
        given, whole = posixpath.normpath(path), posixpath.normpath(posixpath.join(self._cwd, path))
        if whole.startswith(f"{self._repo}/"):
            inside = whole[len(self._repo) + 1 :]
            # Some tools count from the root of the project, wherever they are started.
            return given if given in self._files and inside not in self._files else inside
        return self.text(whole if given.startswith("..") else given)
