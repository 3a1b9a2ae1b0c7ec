"""A first subject file, from what the user says of a tool and what its folder shows."""

import configparser
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import tomlkit
from packaging.requirements import InvalidRequirement, Requirement
from pydantic import ValidationError

from thrice.images.subject import STDOUT, Subject
from thrice.results.errors import ThriceError
from thrice.results.formats.diagnostics import TREE, OutputKind
from thrice.results.formats.facts import FACT_KEYS, FactLayout, lookup
from thrice.results.formats.tables import SYNONYMS, Format
from thrice.results.records.shape import HeapProbe
from thrice.results.support.userfiles import cause_of, read_text

REPO = "{repo}"
THIS_PROJECT = "."

_RELEASE = re.compile(r"([\w.\[\],-]+)==([\w.+!-]+)")
# By a script's suffix: what runs it, and the Debian package that the base image lacks for that.
_INTERPRETERS = {
    ".py": ("python3", None),
    ".sh": ("bash", None),
    ".js": ("node", "nodejs"),
    ".mjs": ("node", "nodejs"),
    ".rb": ("ruby", "ruby"),
    ".pl": ("perl", "perl"),
    ".php": ("php", "php-cli"),
}


@dataclass(frozen=True, kw_only=True)
class Tool:
    """What is known of a tool. Paths start at the folder of its subject file."""

    name: str | None = None
    pip: tuple[str, ...] = ()
    apt: tuple[str, ...] = ()
    script: str | None = None
    files: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    exit_codes: tuple[int, ...] = ()
    probe: HeapProbe = HeapProbe.MALLOC
    kind: OutputKind = OutputKind.DIAGNOSTICS
    keys: Mapping[str, str] = field(default_factory=dict)
    """Those of its `[diagnostics]` or `[facts]`, apart from `file`."""


def completed(tool: Tool, folder: Path) -> Tool:
    """The tool with an origin, a name and a command, guessed where they were left out."""
    named = [word for word in tool.command if not os.path.isabs(word) and _is_file(folder / word)]
    if not (tool.pip or tool.apt or tool.script or _script_among(named, tool.command)):
        tool = _found_in(folder, tool)
    script = tool.script or _script_among(named, tool.command)
    if script and not _is_file(folder / script):
        raise ThriceError(f"The script {script} is not a file. Give its path from this folder.")
    name, program, apt = _of_script(script, folder) if script else _of_package(tool, folder)
    files = tuple(dict.fromkeys(map(os.path.normpath, [*([script] if script else ()), *named])))
    command = [_copied(word) if word in named else word for word in tool.command]
    return replace(
        tool,
        name=tool.name or re.sub(r"[^\w.+-]+", "-", name).lstrip("._+-"),
        apt=tuple(dict.fromkeys((*tool.apt, *apt))),
        files=files,
        command=tuple(_on_paths(command) or (*program, REPO)),
        kind=OutputKind.TREE if TREE in tool.outputs else tool.kind,
        outputs=tool.outputs or (STDOUT,),
    )


def subject_text(tool: Tool) -> str:
    """The file for a completed tool. It is checked as any subject file is."""
    text = "\n".join(_lines(tool)) + "\n"
    try:
        Subject.model_validate({k: v for k, v in tomllib.loads(text).items() if k != "format"})
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, d['loc']))}: {cause_of(d)}" for d in error.errors())
        raise ThriceError("\n".join(problems)) from error
    return text


def _on_paths(command: list[str]) -> list[str]:
    """`.` stands for the whole project, which a corpus entry can narrow to its own paths."""
    if command.count(".") != 1 or any(REPO in word or word == "{paths}" for word in command):
        return command
    place = command.index(".")
    # Before other words, the place of a path may be no place for options.
    is_last = place == len(command) - 1 and "{args}" not in command
    return [*command[:place], *["{args}"] * is_last, "{paths}", *command[place + 1 :]]


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # unlike Path's, false for a word too long to be a name


def _script_among(files: Sequence[str], command: Sequence[str]) -> str | None:
    """The file that a command runs, as opposed to one that it only reads."""
    runners = {"python", "sh", *(runner for runner, _ in _INTERPRETERS.values())}
    return next((it for it in files if command[0] == it or command[0] in runners), None)


def _found_in(folder: Path, tool: Tool) -> Tool:
    if _python_project(folder):
        return replace(tool, pip=(THIS_PROJECT,))
    scripts = sorted(it.name for it in folder.iterdir() if it.suffix in _INTERPRETERS)
    if len(scripts) == 1 and not tool.command:
        return replace(tool, script=scripts[0])
    seen = "several scripts" if len(scripts) > 1 else "no Python project"
    raise ThriceError(
        f"{folder} holds {seen}, so say where the tool comes from: "
        "--pip REQUIREMENT, --apt PACKAGE or --script FILE."
    )


def _of_script(script: str, folder: Path) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """A name, the words that start it, and the Debian packages that those need."""
    path = folder / script
    if path.suffix in _INTERPRETERS:
        runner, package = _INTERPRETERS[path.suffix]
        return path.stem, (runner, _copied(script)), (package,) if package else ()
    if not os.access(path, os.X_OK):
        raise ThriceError(f"{script} is not executable, and its suffix names no interpreter.")
    return path.stem, (_copied(script),), ()


def _copied(file: str) -> str:
    """Where a job finds a file: as in `files`, one from outside the folder keeps only its name."""
    path = Path(os.path.normpath(file))
    return f"{{subject}}/{path.name if path.is_absolute() or '..' in path.parts else path}"


def _of_package(tool: Tool, folder: Path) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    if not tool.pip:
        name = tool.apt[0].partition("=")[0]
        return name, (name,), ()
    if project := tool.pip[0].startswith((".", "/")) and _python_project(folder / tool.pip[0]):
        name, programs = project
        if not programs:
            return name, ("python3", "-m", name.replace("-", "_")), ()
        return name, (name if name in programs else programs[0],), ()
    try:
        name = Requirement(tool.pip[0]).name
    except InvalidRequirement as error:
        if not (tool.name and tool.command):
            raise ThriceError(
                f'--pip "{tool.pip[0]}" names no package and no project. Write it like '
                "ruff==0.14.0 or ./tool, or give --name and the command too."
            ) from error
        name = tool.name
    return name, (name,), ()


def _python_project(folder: Path) -> tuple[str, list[str]] | None:
    """The name and the programs of a project that pip can install. None of its code is run."""
    name, programs, settings = None, [], configparser.ConfigParser(interpolation=None)
    try:
        if (file := folder / "setup.cfg").is_file():
            settings.read_string(read_text(file))
            name = settings.get("metadata", "name", fallback=None)
            listed = settings.get("options.entry_points", "console_scripts", fallback="")
            programs = re.findall(r"^\s*([\w.-]+)\s*=", listed, re.M)
        if (file := folder / "pyproject.toml").is_file():
            document = tomllib.loads(read_text(file))
            for table in ("tool.poetry", "project"):
                name = str(lookup(document, f"{table}.name") or name or "")
                scripts = lookup(document, f"{table}.scripts")
                programs = list(scripts) if isinstance(scripts, dict) else programs
    except (tomllib.TOMLDecodeError, configparser.Error) as error:
        raise ThriceError(f"{file} cannot be read: {error}") from error
    if not name and not (folder / "setup.py").is_file():
        return None
    return name or folder.resolve().name, programs


def _entry(key: str, value: object) -> str:
    return tomlkit.dumps({key: value}).rstrip("\n")


def _lines(tool: Tool) -> Iterator[str]:
    yield "# How thrice gets and runs the tool."
    yield "format = 1"
    yield _entry("name", tool.name)
    origins = {"pip": tool.pip, "apt": tool.apt, "files": tool.files}
    # As a version, it is shown in reports. Beside files, a package is only a dependency.
    if not tool.files and (release := _RELEASE.fullmatch("".join(tool.pip[:1]))):
        yield _entry("version", release[2])
        origins["pip"] = (f"{release[1]}=={{version}}", *tool.pip[1:])
    yield from (_entry(key, list(values)) for key, values in origins.items() if values)
    yield "\n[index]"
    yield "# No shell, and no network. {repo} is a private copy of the repository. {paths} and"
    yield "# {args} are those of its corpus entry: by default, all of it and none."
    yield _entry("command", list(tool.command))
    if not any(REPO in word for word in tool.command) or "{paths}" in tool.command:
        yield _entry("cwd", REPO)
    yield '# "{stdout}", "{stderr}", files relative to {repo}, or for a formatter "{tree}".'
    yield _entry("outputs", list(tool.outputs))
    yield "# Those that mean success. A linter often exits with 1 when it finds something."
    usual = (0, 1) if tool.kind is OutputKind.DIAGNOSTICS else (0,)
    yield _entry("exit_codes", with_ranges(tool.exit_codes or usual))
    if tool.kind is not OutputKind.TREE:
        yield from _table(tool)
    if tool.probe is not HeapProbe.MALLOC:
        yield from ("\n[heap]", _entry("probe", tool.probe.value))


def with_ranges(codes: Sequence[int]) -> list[int | str]:
    is_range = len(codes) > 3 and list(codes) == list(range(codes[0], codes[-1] + 1))
    return [f"{codes[0]}-{codes[-1]}"] if is_range else list(codes)


def _table(tool: Tool) -> Iterator[str]:
    is_facts, formats = tool.kind is OutputKind.FACTS, ", ".join(Format)
    yield f"\n# How that output is read. The formats are {formats}."
    if is_facts:
        yield "# A fact is known by its kind, language, path and name, or else by its text."
    yield f"[{tool.kind}]"
    yield _entry("file", tool.outputs[0])
    words = {} if is_facts else {key: word for word, key in SYNONYMS.items()}
    yield from (_entry(words.get(key, key), value) for key, value in tool.keys.items())
    if is_facts and tool.keys.get("format") in (None, Format.JSON_LINES, Format.JSON):
        defaults = (key for key in FACT_KEYS if key not in tool.keys)
        yield from (f"# {_entry(key, FactLayout.model_fields[key].default)}" for key in defaults)
