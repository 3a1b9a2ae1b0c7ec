"""Ask each framework for an application's route table.

Whatever runs an application's code has a network namespace of its own, with no interface up.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from tests.benchmarks.extractor_routes import Route, offline
from tests.benchmarks.route_tables.rust_slice import sliced

_HERE = Path(__file__).parent
_JARS = ("jersey1-core", "jersey1-server", "jsr311-api")
_PYTHON_PACKAGES = ("flask==3.1.*", "fastapi==0.115.*", "python-multipart")
_CARGO = """
[package]
name = "listing"
version = "0.0.0"
edition = "2021"
[dependencies]
rocket = { version = "0.5", default-features = false }
actix-web = { version = "4.13", default-features = false, features = [
    "macros", "experimental-introspection"
] }
[profile.dev]
debug = false
"""
_ROUNDS = 20
_STANDARD = (
    "GET",
    "POST",
    "PUT",
    "PATCH",
    "DELETE",
    "HEAD",
    "OPTIONS",
    "CONNECT",
    "TRACE",
    "REPORT",
)
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"


def _rows(output: str) -> list[Route]:
    return [(it[1].upper(), it[2]) for it in re.finditer(r"(?m)^([\w*]+)\t(.*)$", output)]


def _go(repo: Path, work: Path, framework: str) -> Iterator[Route]:
    if not (work / "go_routes").exists():
        settings = {**os.environ, "GO111MODULE": "off", "GOPATH": "/usr/share/gocode"}
        build = ["go", "build", "-o", str(work / "go_routes"), str(_HERE / "go_routes.go")]
        subprocess.run(build, env=settings, check=True)
    rows = _rows(offline([str(work / "go_routes"), str(repo)], repo))
    # `Any` adds a route for every method.
    for_any = {path for method, path in rows if method == "TRACE"}
    parameter = r":[^/]+|\*\w*" if framework in ("gin", "echo") else rf"{_BRACED}|\*"
    standard = (*_STANDARD, *["PROPFIND"] * (framework == "echo"))
    for method, path in rows:
        plain = re.sub("/+", "/", "/" + re.sub(parameter, "{}", path))
        yield "ANY" if path in for_any and method in standard else method, plain


def _rack(repo: Path, work: Path, framework: str) -> Iterator[Route]:
    for method, path in _rows(offline(["ruby", str(_HERE / "rack_routes.rb"), framework], repo)):
        path = re.sub(r"\(\.[:\w]+\)$|\.\?:format\?$|(?<=.)/\?$|(?<=^/)\?$", "", path)
        path = re.sub(r"/\??(:\w+)\?", r"(/\1)", path)
        is_optional = framework == "grape" or "(/:" in path
        for it in _with_and_without(path) if is_optional else [_from_regex(path)]:
            yield (
                method.replace("*", "ANY"),
                "/" + re.sub(r":\w+|\??\*\w*", "{}", it).removeprefix("/"),
            )


def _with_and_without(path: str) -> list[str]:
    part = re.search(r"\(([^()]*)\)", path)
    if part is None:
        return [path.rstrip("/")]
    before, after = path[: part.start()], path[part.end() :]
    return _with_and_without(before + part[1] + after) + _with_and_without(before + after)


def _from_regex(path: str) -> str:
    """Each group is a parameter, and what is optional is there."""
    path = re.sub(r"^\(\?[-mix]*:(.*)\)$", r"\1", path)
    while re.search(r"\([^()]*\)", path):
        path = re.sub(r"\(\?:([^()]*)\)", r"\1", path)
        path = re.sub(r"\((?!\?:)[^()]*\)", "{}", path)
    return re.sub(r"[\\^$?]", "", path)


def _express(repo: Path, work: Path, framework: str) -> Iterator[Route]:
    files = [
        str(it)
        for it in sorted(repo.rglob("*.js"))
        if not re.search(r"(?:^|/)(?:tests?|node_modules|public)/", str(it.relative_to(repo)))
        and b"express()" in it.read_bytes()
    ]
    command = ["env", "NODE_PATH=/usr/share/nodejs", "node", str(_HERE / "express_routes.js")]
    for method, path in _rows(offline([*command, *files], repo)):
        plain = re.sub(r":\w+(?:\([^()]*\))?\??|\*\w*", "{}", path)
        yield method, "/" + plain.removeprefix("/")


def _python(repo: Path, work: Path, framework: str) -> Iterator[Route]:
    python = work / "web/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", work / "web"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *_PYTHON_PACKAGES], check=True)
    for method, path in _rows(offline([str(python), "-B", str(_HERE / "python_routes.py")], repo)):
        yield method, re.sub(rf"<[^<>]*>|{_BRACED}", "{}", path)


def _jaxrs(repo: Path, work: Path, framework: str) -> Iterator[Route]:
    jars = ":".join(f"/usr/share/java/{it}.jar" for it in _JARS)
    classes = work / "classes" / repo.name
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", jars, str(_HERE / "JaxrsRoutes.java")]
    for method, path in _rows(offline([*command, str(repo), str(classes)], repo)):
        plain = re.sub(_BRACED, "{}", path)
        yield method, re.sub("/+", "/", plain).rstrip("/")


def _rust(repo: Path, work: Path, framework: str) -> Iterator[Route]:
    crate, lines = work / "listing", sliced(repo, framework)
    (crate / "src").mkdir(parents=True, exist_ok=True)
    (crate / "Cargo.toml").write_text(_CARGO, encoding="utf-8")
    for _ in range(_ROUNDS):
        (crate / "src/main.rs").write_text("\n".join(lines), encoding="utf-8")
        build = ["cargo", "build", "--message-format=json"]
        done = subprocess.run(build, cwd=crate, capture_output=True, text=True, check=False)
        if not done.returncode:
            break
        rejected = _rejected(done.stdout)
        # An import of something that was cut causes other errors too.
        imports = {it for it in rejected if re.match(r"(?:pub )?use ", lines[it])}
        for number in imports or rejected:
            if not imports:
                print("dropped:", lines[number][:160], file=sys.stderr)
            lines[number] = ""
    done.check_returncode()
    for method, path in _rows(offline([str(crate / "target/debug/listing")], repo)):
        if path != "/_list":
            yield method, re.sub(rf"<[^<>]*>|{_BRACED}\*?", "{}", path) or "/"


def _rejected(messages: str) -> set[int]:
    found = set()
    for message in (json.loads(it).get("message") for it in messages.splitlines()):
        for span in message["spans"] if message and message["level"] == "error" else ():
            while span["expansion"] and span["file_name"] != "src/main.rs":
                span = span["expansion"]["span"]
            is_clash = (message["code"] or {}).get("code") == "E0255"
            if (span["is_primary"] or is_clash) and span["file_name"] == "src/main.rs":
                found.add(span["line_start"] - 1)
    return found


LISTINGS: dict[str, Callable[[Path, Path, str], Iterator[Route]]] = {
    "gin": _go,
    "echo": _go,
    "chi": _go,
    "gorilla": _go,
    "flask": _python,
    "fastapi": _python,
    "starlette": _python,
    "sinatra": _rack,
    "grape": _rack,
    "express": _express,
    "jaxrs": _jaxrs,
    "rocket": _rust,
    "actix": _rust,
}
