"""Have a language's compiler check a folder, and list its errors. Nothing here knows a project."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.extractor_accuracy import installed

# `a.go:3:1: `, `A.java:3: error: `, `a.ts(3,1): error `, and the like.
ERROR = re.compile(r"^(?:vet: |e: (?:file://)?)?([^\s:(]+\.\w+)[:(](\d+)[,:]\d*\)?:? ?(.*)", re.M)
NO_ERROR = re.compile(r"(?:warning|note)\b")


class Error(NamedTuple):
    file: str
    line: int
    message: str


def sources(folder, suffix):
    return sorted(it.relative_to(folder).as_posix() for it in folder.rglob(f"*{suffix}"))


def go(folder, scratch):
    # One cheap analysis makes `vet` a type checker that also reads the tests.
    return [installed("go-nocgo") / "bin/go", "vet", "-atomic", "./..."]


def rust(folder, scratch):
    target = f"--target-dir={scratch}"
    return ["cargo", "check", "--quiet", "--lib", "--tests", "--message-format=short", target]


def java(folder, scratch):
    compiler = installed("openjdk=17") / "bin/javac"
    options = ["-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-encoding", "UTF-8"]
    return [compiler, *options, "-d", scratch, *sources(folder, ".java")]


def csharp(folder, scratch):
    home = installed("dotnet-sdk") / "lib/dotnet"
    compiler = next(home.glob("sdk/*/Roslyn/bincore/csc.dll"))
    library = [f"-r:{it}" for it in home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")]
    options = ["-nologo", "-t:library", "-unsafe", "-warn:0", f"-out:{scratch}/out.dll"]
    projects = "".join((folder / it).read_text() for it in sources(folder, ".csproj"))
    constants = ";".join(re.findall(r"<DefineConstants[^>]*>([^<]*)", projects))
    options += [f"-define:{it}" for it in re.findall(r"\b[A-Z][A-Z\d_]+\b", constants)]
    return [home / "dotnet", compiler, *options, *library, *sources(folder, ".cs")]


def kotlin(folder, scratch):
    files = sources(folder, ".kt")
    common = ",".join(it for it in files if "commonMain/" in it)
    options = ["-Xmulti-platform", f"-Xcommon-sources={common}"] if common else []
    compiler = installed("kotlin") / "bin/kotlinc"
    options += ["-J-XX:TieredStopAtLevel=1", "-J-Xmx2g", "-nowarn"]
    return [compiler, *options, "-d", scratch, *files]


def typescript(folder, scratch):
    tools = installed("typescript=5.9", "nodejs")
    options = ["--noEmit", "--strict", "--skipLibCheck", "--allowImportingTsExtensions"]
    options += ["--target", "esnext", "--module", "preserve", "--pretty", "false"]
    return [
        tools / "bin/node",
        tools / "lib/node_modules/typescript/bin/tsc",
        *options,
        *sources(folder, ".ts"),
    ]


def python(folder, scratch):
    options = ["--config-file=", "--check-untyped-defs", "--ignore-missing-imports"]
    options += ["--no-site-packages", "--show-column-numbers", f"--cache-dir={scratch}"]
    return [sys.executable, "-m", "mypy", *options, *sources(folder, ".py")]


COMMANDS: dict[str, Callable[[Path, Path], list]] = {
    it.__name__: it for it in (go, rust, java, csharp, kotlin, typescript, python)
}
# These go on after an error, so a project that has some already can be judged by its new ones.
TOLERANT = ("kotlin", "typescript", "python")


def errors_in(folder, language, scratch):
    command = COMMANDS[language](folder, scratch)
    tools = Path(command[0]).parent
    settings = {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}" if tools.name else os.environ["PATH"],
        "CONDA_PREFIX": str(tools.parent),
        "GOFLAGS": "-mod=mod",
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "CGO_ENABLED": "0",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
    environment = {key: it for key, it in os.environ.items() if key != "JAVA_HOME"} | settings
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode == 0:
        return []
    output = done.stdout + done.stderr
    found = [
        Error(os.path.relpath(folder / file, folder), int(line), message)
        for file, line, message in ERROR.findall(output)
        if not NO_ERROR.match(message)
    ]
    return found or [Error("", 0, output[-500:])]
