"""Which file an `#include` means, and which files each one reaches.

The compiler's search path is in the build system, which is not run. So a header is looked for
beside the includer, then in the folders above it, then wherever a path ends as the include does.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from thrice.extractor.linking.resolver import EXTERNAL, External, ancestors, join, parent_of

_SYSTEM_HEADERS = (
    "aio alloca assert complex ctype dirent dlfcn elf endian err errno fcntl features fenv float"
    " fnmatch getopt glob grp iconv inttypes io langinfo libgen limits link locale malloc math"
    " memory netdb paths poll process pthread pwd regex sched search semaphore setjmp signal spawn"
    " stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string strings syslog termios"
    " threads time unistd utime wchar wctype windows winsock2"
)
_SYSTEM = frozenset(f"{name}.h" for name in _SYSTEM_HEADERS.split())
_SYSTEM_FOLDERS = ("sys/", "arpa/", "net/", "netinet/")
_REMEMBERED_FILES = 4096


def nearest(file: str, places: Sequence[str]) -> list[str]:
    """The places that share the most folders with `file`."""
    if len(places) > 1:
        for folder in ancestors(parent_of(file))[:-1]:
            if inside := [place for place in places if place.startswith(f"{folder}/")]:
                return inside
    return list(places)


class Includes:
    def __init__(self, files: Iterable[str], specifiers: Mapping[str, Sequence[str]]) -> None:
        self._by_name: dict[str, list[str]] = {}
        self._folder_names: set[str] = set()
        for path in files:
            *folders, name = path.split("/")
            self._by_name.setdefault(name, []).append(path)
            self._folder_names.update(folders)
        self._found: dict[tuple[str, str], str | External | None] = {}
        self._edges: dict[str, list[str]] = {}
        self.includers: dict[str, list[str]] = {}
        for path, wanted in specifiers.items():
            targets = (self.find(path, it) for it in wanted)
            self._edges[path] = [it for it in targets if isinstance(it, str) and it in specifiers]
            for target in self._edges[path]:
                self.includers.setdefault(target, []).append(path)
        # A set of included files is a number with a bit for each.
        self._bits = {path: bit for bit, path in enumerate(self.includers)}
        self._reach: dict[str, int] = {}
        # There are many more sources than headers, so only the latest ones' are kept.
        self._reach_as_bytes = lru_cache(_REMEMBERED_FILES)(self._as_bytes)
        for path in self._leaves_first():
            self._reach[path] = self._gather(path)

    def find(self, file: str, specifier: str) -> str | External | None:
        key = (parent_of(file), specifier)
        if key not in self._found:
            self._found[key] = self._search(file, specifier)
        return self._found[key]

    def _search(self, file: str, specifier: str) -> str | External | None:
        is_quoted, path = not specifier.startswith("<"), specifier.strip("<>").replace("\\", "/")
        named = self._by_name.get(path.rpartition("/")[2], [])
        if is_quoted and (beside := join(parent_of(file), path)) in named:
            return beside
        if path in _SYSTEM or path.startswith(_SYSTEM_FOLDERS) or not (is_quoted or "." in path):
            # A library's own `time.h` is not what `<time.h>` means, unless it is the C library.
            if f"include/{path}" in named:
                return f"include/{path}"
            if not is_quoted:
                return EXTERNAL
        for folder in ancestors(parent_of(file)) if named else ():
            for root in ("", "include", "src"):
                if (place := join(join(folder, root), path)) in named:
                    return place
        places = nearest(file, [it for it in named if it.endswith(f"/{path}")])
        if places:
            return places[0] if len(places) == 1 else None
        top, slash, _ = path.partition("/")
        is_foreign = slash and top not in self._folder_names and not top.startswith(".")
        return EXTERNAL if not is_quoted or is_foreign or path in _SYSTEM else None

    def _leaves_first(self) -> list[str]:
        order: list[str] = []
        seen: set[str] = set()
        pending = [(path, False) for path in self.includers]
        while pending:
            path, is_done = pending.pop()
            if is_done:
                order.append(path)
            elif path not in seen:
                seen.add(path)
                pending.append((path, True))
                pending += [(target, False) for target in self._edges[path]]
        return order

    def _gather(self, file: str) -> int:
        reach, pending, seen = 0, [file], {file}
        while pending:
            for target in self._edges[pending.pop()]:
                if target not in seen:
                    seen.add(target)
                    reach |= 1 << self._bits[target] | self._reach.get(target, 0)
                    if target not in self._reach:
                        pending.append(target)
        return reach

    def visible(self, file: str, places: Iterable[str]) -> list[str]:
        """Those of the places that are `file`, or that it includes at any depth."""
        reach, bit_of = self._reach_as_bytes(file), self._bits.get
        return [
            it
            for it in places
            if it == file or ((bit := bit_of(it)) is not None and reach[bit >> 3] >> (bit & 7) & 1)
        ]

    def _as_bytes(self, file: str) -> bytes:
        """To test a bit of a number, Python would copy it."""
        reach = self._reach[file] if file in self._reach else self._gather(file)
        return reach.to_bytes(len(self._bits) // 8 + 1, "little")
