"""The tables of a subject file that say how to ask for architectures and for coverage."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from thrice.images.fields import Command, InnerPath, Pattern
from thrice.results.coverage import ServiceClass
from thrice.results.errors import suggestion
from thrice.results.userfiles import Name, Table, Trimmed

SERVICE_PLACEHOLDERS = ("name", "path", "repo", "folder", "hosts", "base_urls")


class Listing(Table):
    key: Trimmed | None = None
    may_be_absent: bool = False
    """Otherwise a missing list is refused, or a mistyped key would pass for an empty one."""


class LabelledListing(Listing):
    label: Trimmed | None = None
    match: Pattern | None = None

    @model_validator(mode="after")
    def _match_needs_a_label(self) -> Self:
        if self.match and not self.label:
            raise ValueError("match needs label, the path to the text that it searches")
        return self


class NamedListing(LabelledListing):
    label: Trimmed
    order: Trimmed | None = None
    levels: Trimmed | None = None

    @model_validator(mode="after")
    def _one_way_to_the_order(self) -> Self:
        if self.order and self.levels:
            raise ValueError("give order or levels, not both")
        return self


class ArchitectureQuestion(Table):
    command: Command | None = None
    file: InnerPath | None = None
    named: NamedListing
    violations: LabelledListing | None = None

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if bool(self.command) == bool(self.file):
            raise ValueError("needs either command, which prints JSON, or file, an output")
        return self


class ClusterTemplate(Table):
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


class CoverageQuestion(Table):
    command: Command
    cluster: ClusterTemplate
    services: ServiceListing = ServiceListing()
    unresolved: CallListing | None = None
