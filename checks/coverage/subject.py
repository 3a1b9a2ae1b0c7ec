"""The table of a subject file that says how to ask about the calls between services."""

import re

from pydantic import Field, field_validator

from thrice.checks.answers import Listing
from thrice.checks.coverage.records import ServiceClass
from thrice.checks.parts import SubjectTable
from thrice.images.fields import Command
from thrice.results.errors import suggestion
from thrice.results.support.userfiles import Name, TomlTable, Trimmed

SERVICE_PLACEHOLDERS = ("name", "path", "repo", "folder", "hosts", "base_urls")


class ClusterTemplate(TomlTable):
    file: Name
    header: str = ""
    service: str
    separator: str = ""
    footer: str = ""

    @field_validator("service")
    @classmethod
    def _says_where(cls, text: str) -> str:
        used = re.findall(r"\{(\w+)\}", text)
        for name in used:
            if name not in SERVICE_PLACEHOLDERS:
                hint = suggestion(name, SERVICE_PLACEHOLDERS)
                raise ValueError(f"{{{name}}} is no placeholder. {hint}")
        if "path" not in used and not {"repo", "folder"} <= set(used):
            raise ValueError("needs {path}, or {repo} and {folder}")
        return text


class ServiceListing(Listing):
    name: Trimmed = "name"
    classification: Trimmed = "class"
    classes: dict[str, ServiceClass] = Field(default_factory=dict)
    detected: Trimmed = "detected"
    resolved: Trimmed = "resolved"
    unresolved: Trimmed = "unresolved"


class CallListing(Listing):
    command: Command | None = None
    within: Trimmed | None = None
    service: Trimmed = "service"
    file: Trimmed = "file"
    line: Trimmed = "line"
    method: Trimmed = "method"
    url: Trimmed = "url"
    reason: Trimmed = "reason"


class CoverageQuestion(TomlTable):
    command: Command
    cluster: ClusterTemplate
    services: ServiceListing = ServiceListing()
    unresolved: CallListing | None = None


COVERAGE_QUESTION = SubjectTable("coverage", CoverageQuestion)
