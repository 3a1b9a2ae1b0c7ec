"""Follow real requests to their tables, and hold each witness against the source.

The tables are model-labelled, from reading each handler, its callbacks and what they call.
"""

import re

from tests.benchmarks.sources import unpacked
from thrice.extractor.clusters.file import Service
from thrice.extractor.endpoints.answer import follow

# The first of a request's tables is the one that it is about.
LABELS = {
    "lobsters": {
        "DELETE /messages/a1": "messages users keystores",
        "GET /hats": "hats users keystores",
        "GET /tags.json": "tags categories tag_filters users keystores",
        "GET /filters": "tag_filters categories tags taggings users keystores",
        "POST /invitations": "invitations users keystores",
        "POST /stories/a1/upvote": "votes stories comments users keystores",
    },
    "huginn": {
        "GET /events": "events agents users",
        "GET /agents/1/logs": "agent_logs agents users",
        "GET /services": "services agents user_credentials users",
        "GET /scenarios/1": "scenarios scenario_memberships agents control_links users",
        "DELETE /user_credentials/1": "user_credentials users",
    },
    "full-stack-fastapi-template": {
        "GET /api/v1/items/": "item user",
        "DELETE /api/v1/items/3": "item user",
        "POST /api/v1/login/access-token": "user",
        "DELETE /api/v1/users/3": "user item",
        "GET /api/v1/utils/health-check/": "",
    },
    "cognee": {
        "GET /api/v1/search": "queries results users roles tenants user_roles user_tenants",
        "GET /api/v1/datasets": "datasets acls permissions principals users roles tenants"
        " user_roles user_tenants",
    },
    "spring-petclinic": {
        "GET /vets": "vets specialties",
        "POST /owners/new": "owners pets visits types",
        "POST /owners/1/pets/new": "pets owners types visits",
        "POST /owners/1/pets/2/visits/new": "visits pets owners types",
        "GET /oups": "",
    },
    "spring-petclinic-microservices": {
        "GET /petTypes": "types",
        "POST /owners/1/pets": "pets owners types",
        "GET /pets/visits?petId=1": "visits",
        "GET /api/gateway/owners/1": "",
    },
    "buckpal": {"POST /accounts/send/1/2/3": "activity account"},
}
# These steps lie on a line that has the name of their target.
NAMED = ("call", "construction", "value_use", "type_use", "callback", "override", "repository")


def endpoints(folder):
    lost, wrong, missed, unwitnessed, labelled = [], [], [], [], 0
    for name, requests in LABELS.items():
        repo = unpacked(name, folder)
        for request, label in requests.items():
            answer = follow([Service(repo=str(repo), name=name)], *request.split(), None)
            tables = [table for it in answer.endpoints for table in it.tables]
            found, expected = {it.name for it in tables}, label.split()
            labelled += len(expected)
            lost += [request for it in expected[:1] if it not in found]
            wrong += [f"{request}: {it}" for it in sorted(found - set(expected))]
            missed += [f"{request}: {it}" for it in expected if it not in found]
            unwitnessed += [it for t in tables for it in t.witness if not is_shown(repo, it)]
    yield "requests", sum(map(len, LABELS.values())), None
    yield f"requests that do not reach their own table {lost}", len(lost), 0
    yield f"steps that the source does not show {unwitnessed}", len(unwitnessed), 0
    yield "labelled tables", labelled, None
    yield f"tables that are not in the label {wrong}", len(wrong), 1
    yield f"share of labelled tables missed {missed}", len(missed) / labelled, 0.15


def is_shown(repo, step):
    line = (repo / step.file).read_text().splitlines()[step.line - 1]
    name = re.split(r"[:.]", step.target)[-1].removesuffix("=")
    # A getter that Lombok writes leads to its field.
    return step.how not in NAMED or name in line or f"get{name[:1].upper()}{name[1:]}(" in line
