"""Ask the subject which calls between the services of a cluster it can follow."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence

from thrice.checks.answers import Answer, read_answer, shown
from thrice.checks.coverage.records import (
    COVERAGE,
    Clusters,
    Counts,
    Coverage,
    Service,
    ServiceClass,
    ServiceSeen,
    UnresolvedCall,
)
from thrice.checks.coverage.subject import (
    COVERAGE_QUESTION,
    CallListing,
    ClusterTemplate,
    ServiceListing,
)
from thrice.images.subject import STDOUT, filled
from thrice.jobs.observed import Observed
from thrice.jobs.sandbox import NewFile
from thrice.jobs.workspace import Workspace
from thrice.results.formats.facts import lookup
from thrice.results.records.job import Unchecked

# For each service. A record stays small, and the subject's whole answer is stored beside it.
MOST_CALLS = 1000


def ask_coverage(workspace: Workspace, observed: Observed, clusters: Clusters) -> None:
    question = COVERAGE_QUESTION.of(workspace.build.recipe)
    services = clusters.named(workspace.name).service
    if not question:
        observed.unchecked = Unchecked(reason="the subject file has no [coverage] table")
        return
    names = {_known_as(it, question.cluster): it.name for it in services}
    if obstacle := _obstacle(workspace, services, names):
        observed.unchecked = Unchecked(reason=obstacle)
        return
    workspace.start_afresh()
    text = cluster_file(question.cluster, services, posixpath.dirname(workspace.repo)).encode()
    folder, file = f"{workspace.sandbox.root}/tmp", question.cluster.file
    workspace.sandbox.write(folder, [NewFile.holding(file, text)])

    def ask(label: str, command: Sequence[str]) -> Answer:
        run = workspace.ask(label, command, values={"cluster": f"{folder}/{file}"})
        return read_answer(workspace, run, STDOUT)

    answer = ask("coverage", question.command)
    seen = read_services(answer, question.services, names)
    if listing := question.unresolved:
        if listing.command:
            observed.trials.append(answer.run)
            answer = ask("unresolved calls", listing.command)
        calls = read_calls(answer, listing)
        for theirs, name in names.items():
            if name in seen:
                listed = tuple(calls[theirs][:MOST_CALLS])
                seen[name] = seen[name].model_copy(update={"unresolved_calls": listed})
    observed.trials.append(answer.run)
    COVERAGE.keep(observed, Coverage(services=seen))


def cluster_file(template: ClusterTemplate, services: Sequence[Service], parent: str) -> str:
    """Each value is written as JSON, which TOML and YAML read too."""

    def entry(service: Service) -> str:
        values = {
            "name": service.name,
            "path": f"{parent}/{service.path}",
            "repo": f"{parent}/{service.repo}",
            "folder": service.folder,
            "hosts": service.hosts,
            "base_urls": service.base_urls,
        }
        quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
        return filled(template.service, quoted)

    return template.header + template.separator.join(map(entry, services)) + template.footer


def _known_as(service: Service, template: ClusterTemplate) -> str:
    """A subject that is not told a service's name calls it after its folder."""
    return service.name if "{name}" in template.service else posixpath.basename(service.path)


def _obstacle(
    workspace: Workspace, services: Sequence[Service], names: Mapping[str, str]
) -> str | None:
    if len(names) < len(services):
        return "the subject names services after their folders, and two of those are alike"
    files = {tree.name: tree.files for tree in workspace.trees}
    for it in services:
        if it.folder and not any(file.path.startswith(f"{it.folder}/") for file in files[it.repo]):
            return f'{it.repo} has no folder "{it.folder}". Check the service "{it.name}"'
    return None


def read_services(
    answer: Answer, listing: ServiceListing, names: Mapping[str, str]
) -> dict[str, ServiceSeen]:
    classes = {it.value: it for it in ServiceClass} | listing.classes
    seen = {}
    for entry in answer.listed(listing):
        if name := names.get(entry.text(listing.name)):
            word = entry.text(listing.classification)
            if word not in classes:
                entry.refuse(f'has the class "{word}", which coverage.services.classes lacks')
            counts = Counts(
                detected=entry.total(listing.detected),
                resolved=entry.total(listing.resolved),
                unresolved=entry.total(listing.unresolved),
            )
            seen[name] = ServiceSeen(classification=classes[word], counts=counts)
    return {name: seen[name] for name in names.values() if name in seen}


def read_calls(answer: Answer, listing: CallListing) -> Mapping[str, list[UnresolvedCall]]:
    calls = defaultdict(list)
    for entry in answer.listed(listing):
        for call in entry.entries(listing.within) if listing.within else [entry.document]:
            line = lookup(call, listing.line)
            calls[entry.text(listing.service)].append(
                UnresolvedCall(
                    file=_text(call, listing.file),
                    line=line if type(line) is int else None,
                    method=_text(call, listing.method),
                    url=_text(call, listing.url),
                    reason=_text(call, listing.reason),
                )
            )
    return calls


def _text(call: object, key: str) -> str | None:
    value = lookup(call, key)
    return shown(value) if isinstance(value, str) else None
