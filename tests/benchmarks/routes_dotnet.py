"""Truths for ASP.NET: generated OpenAPI files, and the framework's own list of endpoints.

The list needs `dotnet` on the path, with an SDK and ASP.NET's runtime.
"""

import argparse
import json
import re
import shutil
import tempfile
from pathlib import Path

from tests.benchmarks.extractor_routes import Truth, application, in_openapi, offline


def listed(repo: Path, folder: str) -> Truth:
    """The attribute routes of the controllers in a folder. See `routes_dotnet.cs`."""
    home = Path(shutil.which("dotnet") or "dotnet").resolve().parent
    compiler = max(home.glob("sdk/*/Roslyn/bincore"))
    runtime = max(home.glob("shared/Microsoft.AspNetCore.App/*"))
    with tempfile.TemporaryDirectory() as temporary:
        built = Path(temporary)
        for name in ("Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"):
            shutil.copy(compiler / name, built)
        libraries = [*home.glob("packs/*.App.Ref/*/ref/*/*.dll"), *built.glob("*.dll")]
        source = Path(__file__).resolve().with_suffix(".cs")
        command = ["dotnet", str(compiler / "csc.dll"), "-nologo", "-out:list.dll", str(source)]
        offline([*command, *(f"-r:{it}" for it in libraries)], built)
        settings = {"framework": {"name": runtime.parent.name, "version": runtime.name}}
        (built / "list.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": settings}))
        output = offline(["dotnet", "list.dll", str(repo / folder)], built)
    routes = [line.partition(" ")[::2] for line in output.splitlines()]
    return Truth(routes, files=f"^{re.escape(folder)}/.*Controller")


@application
def eshop_catalog(repo: Path, options: argparse.Namespace) -> Truth:
    """The two OpenAPI files that its build generates."""
    files = sorted((repo / "src/Catalog.API").glob("Catalog.API*.json"))
    routes = [route for it in files for route in in_openapi(json.loads(it.read_bytes()))]
    return Truth(routes, files=r"^src/Catalog\.API/")


@application
def jellyfin(repo: Path, options: argparse.Namespace) -> Truth:
    return listed(repo, "Jellyfin.Api")


@application
def bitwarden_api(repo: Path, options: argparse.Namespace) -> Truth:
    return listed(repo, "src/Api")
