"""Go applications, against the OpenAPI files that go with their code."""

import argparse
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from tests.benchmarks.extractor_routes import Route, Truth, application, in_openapi


def _served(document: Mapping[str, Any]) -> list[Route]:
    servers = [re.sub(r"^\w+://[^/]*", "", it["url"]) for it in document.get("servers", [])]
    bases = servers or [document.get("basePath", "")]
    return [(method, base + path) for base in bases for method, path in in_openapi(document)]


@application
def go_clean_template(repo: Path, options: argparse.Namespace) -> Truth:
    """fiber. swag generates the file from comments, which cover only `/v1`."""
    return Truth(_served(json.loads((repo / "docs/swagger.json").read_bytes())), paths="^/v1/")


@application
def wild_workouts(repo: Path, options: argparse.Namespace) -> Truth:
    """chi. The routers are generated from these files, and mounted by other code."""
    files = sorted((repo / "api/openapi").glob("*.yml"))
    return Truth([route for it in files for route in _served(yaml.safe_load(it.read_bytes()))])


@application
def dashboard(repo: Path, options: argparse.Namespace) -> Truth:
    """go-restful, which lists its own routes to make the file. It covers the API's handlers."""
    document = json.loads((repo / "modules/api/schema/swagger.json").read_bytes())
    return Truth(_served(document), files="^modules/api/pkg/(?:handler|integration)/")
