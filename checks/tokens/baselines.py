"""What an agent with no graph would read to learn where a name is used."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from thrice.checks.ratchet.injections import languages
from thrice.checks.tokens.records import Baseline
from thrice.corpus.tree import TreeFile

WINDOW_LINES, FILES_OPENED = 40, 5

# Source too, though the ratchet does not tell a repository's language by them.
_MORE_SUFFIXES = (".pyi", ".h", ".kts", ".razor", ".cshtml")

Count = Callable[[Sequence[str]], Sequence[float]]
"""The tokens in each text."""


@dataclass(frozen=True, kw_only=True)
class _Match:
    path: str
    lines: Sequence[str]
    """With their ends."""
    hits: Sequence[int]

    def grep(self) -> str:
        found = ((number + 1, self.lines[number].removesuffix("\n")) for number in self.hits)
        return "".join(f"{self.path}:{number}:{text}\n" for number, text in found)

    def windows(self) -> str:
        near = {n for hit in self.hits for n in range(hit - WINDOW_LINES, hit + WINDOW_LINES + 1)}
        return "".join(line for number, line in enumerate(self.lines) if number in near)


def source_files(files: Iterable[TreeFile]) -> dict[str, TreeFile]:
    """Code only. Documents, data and minified bundles would make searching look dearer."""
    suffixes = tuple(it for language in languages().values() for it in language.suffixes)
    return {
        it.path: it
        for it in files
        if it.path.endswith(suffixes + _MORE_SUFFIXES)
        and not (it.link or it.is_git_metadata or it.path.endswith(".min.js"))
    }


def baseline_costs(
    name: str, sources: Iterable[tuple[str, bytes]], count: Count
) -> Mapping[Baseline, float]:
    needle = name.encode()
    matches = [_match(name, path, content) for path, content in sources if needle in content]
    matches.sort(key=lambda it: (-len(it.hits), it.path))
    grep = "".join(it.grep() for it in matches)
    windows = "".join(it.windows() for it in matches[:FILES_OPENED])
    searched, opened, *wholes = count([grep, windows, *("".join(it.lines) for it in matches)])
    return {
        Baseline.GREP_ONLY: searched,
        Baseline.GREP_WINDOWS: searched + opened,
        Baseline.READ_ALL: searched + sum(wholes),
    }


def _match(name: str, path: str, content: bytes) -> _Match:
    # Only a line feed ends a line, as for grep.
    *ended, last = content.decode(errors="replace").split("\n")
    lines = [*(f"{line}\n" for line in ended), last]
    return _Match(path=path, lines=lines, hits=[n for n, it in enumerate(lines) if name in it])
