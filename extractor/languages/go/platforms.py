"""The builds that a file is part of, by its name and its `//go:build` line."""

import re
from functools import cache

_UNIX = "linux darwin freebsd openbsd netbsd dragonfly solaris illumos aix android ios"
_SYSTEMS = (*_UNIX.split(), "windows", "plan9", "js", "wasip1", "zos")
_PROCESSORS = "amd64 arm64 386 arm riscv64 ppc64 ppc64le s390x loong64 mips mipsle mips64 mips64le"
_MACHINES = (*_PROCESSORS.split(), "wasm")
_LONGEST = 200

# A set of builds is a number with a bit for each. The lowest bit is linux/amd64 with no tags,
# and the upper half has the project's own tags set.
_BUILDS = [
    (tags, os, machine) for tags in (False, True) for os in _SYSTEMS for machine in _MACHINES
]
EVERY_BUILD = (1 << len(_BUILDS)) - 1


@cache
def _having(tag: str) -> int:
    if tag.startswith("go1.") or tag in ("gc", "cgo"):
        return EVERY_BUILD
    if tag == "unix":
        return sum(map(_having, _UNIX.split()))
    is_own = tag not in _SYSTEMS and tag not in _MACHINES
    return sum(
        1 << bit for bit, build in enumerate(_BUILDS) if (build[0] if is_own else tag in build)
    )


def builds_of(path: str, constraint: str) -> int:
    builds = EVERY_BUILD
    words = path.rpartition("/")[2].removesuffix(".go").removesuffix("_test").split("_")[1:]
    for known in (_MACHINES, _SYSTEMS):
        if words and words[-1] in known:
            builds &= _having(words.pop())
    tokens = re.findall(r"[\w.]+|&&|\|\||[!()]", constraint)
    if 0 < len(tokens) <= _LONGEST:
        builds &= _any_of(tokens[::-1])
    # Own tags are set all together, so a file that needs one and not another fits no build.
    return builds or EVERY_BUILD & _having("own")


def _any_of(tokens: list[str]) -> int:
    earlier, builds = 0, _operand(tokens)
    while tokens and (operator := tokens.pop()) != ")":
        if operator == "&&":
            builds &= _operand(tokens)
        else:
            earlier, builds = earlier | builds, _operand(tokens)
    return earlier | builds


def _operand(tokens: list[str]) -> int:
    token = tokens.pop() if tokens else ""
    if token == "!":
        return EVERY_BUILD ^ _operand(tokens)
    return _any_of(tokens) if token == "(" else _having(token)
