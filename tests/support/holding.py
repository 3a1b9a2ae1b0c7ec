"""Programs that hold a known amount of memory, one for each runtime, as a subject and a corpus."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.support.machine import ROOT, lacking, write

SOURCES = Path(__file__).with_name("holders")
LAUNCHER = "import subprocess, sys; held = b'x' * ($SIZE << 19); subprocess.run(sys.argv[1:])"

# Each one's command, and how its heap should be measured. A launcher and its child hold half each.
HOLDERS = {
    "c": ("$HERE/c $SIZE", {"malloc"}),
    "python": ("python3 $HERE/hold.py $SIZE", {"malloc"}),
    "rust-jemalloc": ("$HERE/rust $SIZE", {"anonymous"}),
    "static": ("$HERE/static $SIZE", {"anonymous"}),
    "go": ("$HERE/go $SIZE", {"go"}),
    "java": ("java -cp $HERE Hold $SIZE", {"jvm"}),
    "node": ("node $HERE/hold.js $SIZE", {"node"}),
    "csharp": ("$HERE/dotnet/dotnet $HERE/Hold.dll $SIZE", {"dotnet"}),
    "python-and-static": (
        f'python3 -c "{LAUNCHER}" $HERE/static $((SIZE / 2))',
        {"malloc", "anonymous"},
    ),
    "python-and-node": (
        f'python3 -c "{LAUNCHER}" node $HERE/hold.js $((SIZE / 2))',
        {"malloc", "node"},
    ),
}
COLLECTED = {"go", "jvm", "node", "dotnet"}
PRINTED = "held\nand done\n"

_CARGO = """
[package]
name = "hold"
edition = "2021"
[[bin]]
name = "hold"
path = "hold.rs"
[dependencies]
tikv-jemallocator = "0.6"
"""


def program(name):
    """From this machine, or from what `make build/runtimes` installed."""
    places = [os.environ["PATH"], *(f"{ROOT}/build/runtimes/{it}" for it in ("bin", "lib/dotnet"))]
    found = shutil.which(name, path=os.pathsep.join(places))
    return Path(found) if found else lacking(f"{name} is not installed.")


def run(*command, cwd=None, **variables):
    environment = os.environ | variables
    subprocess.run(command, cwd=cwd, env=environment, check=True, stdout=subprocess.DEVNULL)


def compile_holders(folder, *, with_rust):
    here = shutil.copytree(SOURCES, folder / "holders")
    run(program("cc"), "-O1", "hold.c", "-o", "c", cwd=here)
    run(program("cc"), "-O1", "-static", "hold.c", "-o", "static", cwd=here)
    run(program("go"), "build", "-ldflags=-s -w", "-o", "go", "hold.go", cwd=here, CGO_ENABLED="0")
    run(program("javac"), "--release", "17", "Hold.java", cwd=here)
    _compile_csharp(program("dotnet").resolve().parent, here)
    if with_rust:
        crate = write(folder / "crate", {"Cargo.toml": _CARGO})
        shutil.copy(here / "hold.rs", crate)
        run(program("cargo"), "build", "--quiet", "--release", cwd=crate)
        shutil.copy(crate / "target/release/hold", here / "rust")


def _compile_csharp(dotnet, here):
    """With the compiler alone, since `dotnet build` would ask a package registry."""
    runtime = max(dotnet.glob("shared/Microsoft.NETCore.App/*"))
    libraries = [
        f"-r:{runtime}/System.{it}.dll" for it in ("Private.CoreLib", "Runtime", "Console")
    ]
    compiler = max(dotnet.glob("sdk/*/Roslyn/bincore/csc.dll"))
    compile_ = (dotnet / "dotnet", compiler, "-nologo", "-optimize", "-out:Hold.dll", "Hold.cs")
    run(*compile_, *libraries, cwd=here, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1")
    settings = {
        "framework": {"name": "Microsoft.NETCore.App", "version": runtime.name},
        "configProperties": {"System.Globalization.Invariant": True},
    }
    write(here, {"Hold.runtimeconfig.json": json.dumps({"runtimeOptions": settings})})
    for part in (runtime, dotnet / "host"):
        shutil.copytree(part, here / "dotnet" / part.relative_to(dotnet))
    shutil.copy(dotnet / "dotnet", here / "dotnet")


def holding_subject(folder, mebibytes, apt=()):
    """It says nothing about heaps. Its output takes in whatever reaches standard error."""
    text = f"""
name = "holder"
files = ["holders"]
apt = {json.dumps(apt)}
env = {{ HERE = "{{subject}}/holders", SIZE = "{mebibytes}" }}
[index]
command = ["sh", "-c", ". {{repo}}/run 2>&1"]
outputs = ["{{stdout}}"]
"""
    return write(folder, {f"{mebibytes}.toml": text}) / f"{mebibytes}.toml"


def corpus_of_commands(folder, commands):
    entries = []
    for name, command in commands.items():
        write(folder / "repos" / name, {"run": f"{command}\n"})
        entries.append(f'[[repo]]\nname = "{name}"\npath = "repos/{name}"\n')
    return write(folder, {"corpus.toml": "".join(entries)}) / "corpus.toml"
