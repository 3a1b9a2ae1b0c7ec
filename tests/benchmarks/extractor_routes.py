"""Compare the extractor's routes with an independent truth.

    python tests/benchmarks/extractor_routes.py [--python PATH] [--show N] NAME=REPO...

NAME is a key of `APPLICATIONS`. The truth is the framework's own listing, or a file that the
project generated from it. It indexes each repository in place, so give it a copy. `--python` is an
interpreter that has the application's dependencies. Whatever loads an application runs in a
network namespace of its own, with no interface up, which needs Linux and `unshare`.

Routes match by method and path, whatever their parameters are called. HEAD and OPTIONS are left
out on both sides, since frameworks add them unasked. To add an application, write one function
that returns its `Truth`, and decorate it with `@application`.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

PRECISION, RECALL = 0.98, 0.95
METHODS = ("get", "put", "post", "delete", "patch")

Route = tuple[str, str]


@dataclass(frozen=True)
class Truth:
    routes: Sequence[Route]
    # Regular expressions for what the truth covers: paths on both sides, and our routes' files.
    paths: str = ""
    files: str = ""


APPLICATIONS: dict[str, Callable[[Path, argparse.Namespace], Truth]] = {}


def application(function: Callable[[Path, argparse.Namespace], Truth]) -> Callable[..., Truth]:
    APPLICATIONS[function.__name__.replace("_", "-")] = function
    return function


def offline(command: Sequence[str], folder: Path) -> str:
    """The output of a command that can reach no network."""
    isolated = ["unshare", "--map-root-user", "--net", *command]
    return subprocess.check_output(isolated, cwd=folder, text=True)


def listed_by(python: str, script: str, folder: Path) -> list[Route]:
    """Run a script that leaves its routes in `routes`."""
    output = offline([python, "-c", f"{script}\nimport json; print(json.dumps(routes))"], folder)
    return [(method, path) for method, path in json.loads(output.splitlines()[-1])]


def in_openapi(document: Mapping[str, Any]) -> list[Route]:
    paths = document["paths"]
    return [(method, path) for path in paths for method in paths[path] if method in METHODS]


FLASK_RULES = """
import re
from flaskr import create_app
app = create_app()
routes = [
    (method, re.sub("<[^>]*>", "{}", rule.rule))
    for rule in app.url_map.iter_rules()
    for method in rule.methods
    if rule.endpoint != "static"
]
"""

# A REST router also serves each route with a format suffix, which its own schema leaves out.
DJANGO_PATTERNS = """
import re, django
django.setup()
from django.contrib.admindocs.views import simplify_regex
from django.urls import get_resolver

def walk(patterns, prefix):
    for entry in patterns:
        path = prefix + str(entry.pattern).lstrip("^")
        if hasattr(entry, "url_patterns"):
            yield from walk(entry.url_patterns, path)
        elif "format>" not in path:
            view = getattr(entry.callback, "view_class", None)
            methods = getattr(entry.callback, "actions", None) or [
                it for it in getattr(view, "http_method_names", ()) if hasattr(view, it)
            ]
            for method in methods or ["ANY"]:
                yield method, re.sub("<[^>]*>", "{}", simplify_regex(path))

routes = list(walk(get_resolver().url_patterns, ""))
"""

NETBOX_SETTINGS = """
import os, sys, types
settings = sys.modules["listing"] = types.ModuleType("listing")
settings.ALLOWED_HOSTS, settings.SECRET_KEY = ["*"], "x" * 50
settings.DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "HOST": os.devnull}}
settings.DATABASES["default"]["NAME"] = "netbox"
settings.REDIS = {"tasks": {}, "caching": {}}
# A table of place names, too large for some mirrors to hold.
if not os.path.exists("extras/data/un_locode.py"):
    sys.modules["extras.data.un_locode"] = types.SimpleNamespace(UN_LOCODE=())
os.environ.update(NETBOX_CONFIGURATION="listing", DJANGO_SETTINGS_MODULE="netbox.settings")
"""


@application
def full_stack_fastapi_template(repo: Path, options: argparse.Namespace) -> Truth:
    """The client that the project generates from its OpenAPI document."""
    client = (repo / "frontend/src/client/sdk.gen.ts").read_text(encoding="utf-8")
    call = rf"""\.({"|".join(METHODS)})<.*?url: ['"]([^'"]+)"""
    return Truth(re.findall(call, client, re.DOTALL), files="^backend/")


@application
def crates_io(repo: Path, options: argparse.Namespace) -> Truth:
    """A test's snapshot of the OpenAPI document that the server gives.

    It describes the handlers of `controllers/`, but not the paths that `router.rs` spells itself.
    """
    path = repo / "src/tests/snapshots/integration__openapi__openapi_internal_snapshot-2.snap"
    document = path.read_text(encoding="utf-8").split("---\n", 2)[2]
    return Truth(in_openapi(json.loads(document)), files="^src/controllers/")


@application
def komga(repo: Path, options: argparse.Namespace) -> Truth:
    """What springdoc wrote from the running application, which it limits to `/api/`."""
    document = json.loads((repo / "komga/docs/openapi.json").read_bytes())
    return Truth(in_openapi(document), paths="^/api/", files="^komga/")


@application
def flask(repo: Path, options: argparse.Namespace) -> Truth:
    """The tutorial's application."""
    routes = listed_by(options.python, FLASK_RULES, repo / "examples/tutorial")
    return Truth(routes, files="^examples/tutorial/")


@application
def netbox(repo: Path, options: argparse.Namespace) -> Truth:
    return Truth(listed_by(options.python, NETBOX_SETTINGS + DJANGO_PATTERNS, repo / "netbox"))


@application
def netbox_api(repo: Path, options: argparse.Namespace) -> Truth:
    return Truth(netbox(repo, options).routes, paths="^/api/")


def comparable(routes: Iterable[Route], paths: str) -> set[Route]:
    return {
        (method.upper(), re.sub(r"\{[^{}]*\}", "{}", path))
        for method, path in routes
        if method.upper() not in ("HEAD", "OPTIONS") and re.search(paths, path)
    }


def compare(name: str, repo: Path, options: argparse.Namespace) -> bool:
    truth = APPLICATIONS[name](repo, options)
    command = [sys.executable, "-m", "thrice.extractor", "routes", str(repo), "--json"]
    ours = [
        (route["method"], route["path"])
        for route in json.loads(subprocess.check_output(command))
        if route["protocol"] == "http"
        # The truth may be that very schema.
        and not route["schema"]
        and re.search(truth.files, route["file"])
    ]
    found, expected = comparable(ours, truth.paths), comparable(truth.routes, truth.paths)
    both = len(found & expected)
    precision, recall = both / max(len(found), 1), both / max(len(expected), 1)
    print(
        f"{name}: precision {precision:.3f} ({both}/{len(found)}),"
        f" recall {recall:.3f} ({both}/{len(expected)})"
    )
    for label, routes in (("false", found - expected), ("missed", expected - found)):
        for method, path in sorted(routes, key=lambda route: route[::-1])[: options.show]:
            print(f"  {label}: {method} {path}")
    return precision >= PRECISION and recall >= RECALL


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("applications", nargs="+", metavar="NAME=REPO")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--show", type=int, default=5, metavar="N")
    options = parser.parse_args()
    chosen = [text.partition("=")[::2] for text in options.applications]
    for name, repo in chosen:
        if name not in APPLICATIONS or not repo:
            parser.error(f'"{name}": give NAME=REPO, with one of {", ".join(APPLICATIONS)}.')
    passed = [compare(name, Path(repo).resolve(), options) for name, repo in chosen]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    # Each `routes_*.py` adds its applications to this module, which it imports by its full name.
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    for file in sorted(Path(__file__).parent.glob("routes_*.py")):
        import_module(f"tests.benchmarks.{file.stem}")
    sys.exit(import_module("tests.benchmarks.extractor_routes").main())
