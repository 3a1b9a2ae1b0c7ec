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
    """The name of the file."""
    header: str = ""
    """The text at its start."""
    service: str
    """The text for each service. It may use `{name}`, `{repo}`, `{folder}`, `{path}` (those two
    joined), `{hosts}` and `{base_urls}`. Each becomes a JSON string or list, quotes included.
    Without `{name}`, the tool is taken to name a service after its folder."""
    separator: str = ""
    """The text between two services."""
    footer: str = ""
    """The text at its end."""

    @field_validator("service")
    @classmethod
    def _says_where(cls, text: str) -> str:
        used = re.findall(r"\{(\w+)\}", text)
        for name in used:
            if name not in SERVICE_PLACEHOLDERS:
                hint = suggestion(name, SERVICE_PLACEHOLDERS)
                raise ValueError(f"{{{name}}} is not a placeholder. {hint}")
        if "path" not in used and not {"repo", "folder"} <= set(used):
            raise ValueError("needs {path}, or {repo} and {folder}")
        return text


class ServiceListing(Listing):
    name: Trimmed = "name"
    """The dotted path to a service's name."""
    classification: Trimmed = "class"
    """The dotted path to its class."""
    classes: dict[str, ServiceClass] = Field(default_factory=dict)
    """The tool's own words for the classes, as in `{ linked = "connected" }`."""
    detected: Trimmed = "detected"
    """The dotted path to the number, or the list, of its calls. A path such as `edges[].resolved`
    adds up over a list."""
    resolved: Trimmed = "resolved"
    """The same, for the calls that the tool could follow."""
    unresolved: Trimmed = "unresolved"
    """The same, for the calls that it could not follow."""


class CallListing(Listing):
    command: Command | None = None
    """Another command to ask, if the first does not list the calls."""
    within: Trimmed | None = None
    """The dotted path to an entry's calls, if the entries are services."""
    service: Trimmed = "service"
    """The dotted path to the name of an entry's service."""
    file: Trimmed = "file"
    """The dotted path to a call's file. This and the fields below may be missing from a call."""
    line: Trimmed = "line"
    """The dotted path to its line."""
    method: Trimmed = "method"
    """The dotted path to its HTTP method."""
    url: Trimmed = "url"
    """The dotted path to its URL."""
    reason: Trimmed = "reason"
    """The dotted path to the reason why it was not followed."""


class CoverageQuestion(TomlTable):
    command: Command
    """The command that prints the answer as one JSON document. The repositories lie side by side in
    `/job/src`, and `index.command` is not run."""
    cluster: ClusterTemplate
    """A template for the file that tells the tool about the services. `{cluster}` is its path."""
    services: ServiceListing = ServiceListing()
    """Where the answer lists the services."""
    unresolved: CallListing | None = None
    """Where it lists the unresolved calls. Without this they are counted but not listed."""


COVERAGE_QUESTION = SubjectTable(
    "coverage", CoverageQuestion, "How `thrice coverage` asks about calls between services."
)
