"""Whether each service of a cluster has its documented class and its pinned counts."""

from thrice.checks.coverage.records import COVERAGE, Clusters, Counts, Service, ServiceSeen
from thrice.checks.expectations import Judgement, conclude, verdict_of
from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord
from thrice.results.records.verdict import Graded, Verdict, trouble_with

# A closed gap comes before an open one, which would hide it.
_MOST_TELLING_FIRST = (Verdict.FAIL, Verdict.GAP_CLOSED, Verdict.KNOWN_GAP, Verdict.PASS)


class ServiceGrade(Record):
    classification: Verdict
    counts: Verdict


class CoverageGrade(Graded):
    services: dict[str, ServiceGrade] = {}  # noqa: RUF012 - pydantic copies defaults


def grade_coverage(record: JobRecord, clusters: Clusters, subject: str) -> CoverageGrade:
    seen, trouble = COVERAGE.of(record), trouble_with(record)
    if trouble or not seen:
        verdict, reason = trouble or (Verdict.ERROR, "the sweep lacks the answer")
        return CoverageGrade(verdict=verdict, reason=reason)
    cluster = clusters.named(record.name)
    pins = clusters.pinned.get(subject, {}).get(cluster.name, {})
    services, grades, shared = {}, [], []
    for service in cluster.service:
        said = seen.services.get(service.name)
        judged = _class(service, said)
        counts = _counts(service, said, pins.get(service.name))
        own = conclude([judged], service.known_gap or cluster.known_gap).verdict
        if service.known_gap:
            grade = conclude([judged, *counts], service.known_gap)
            if grade.verdict is Verdict.GAP_CLOSED:
                grade = Graded(verdict=own, reason=f"{service.name}: {grade.reason}")
            grades.append(grade)
        else:
            shared += [judged, *counts]
            # The cluster's gap closes only when all of its services pass.
            own = Verdict.PASS if own is Verdict.GAP_CLOSED else own
        services[service.name] = ServiceGrade(classification=own, counts=verdict_of(counts))
    if shared:
        grades.insert(0, conclude(shared, cluster.known_gap))
    return CoverageGrade(
        verdict=min((it.verdict for it in grades), key=_MOST_TELLING_FIRST.index),
        reason="; ".join(it.reason.rstrip(".") for it in grades if it.reason) or None,
        services=services,
    )


def _class(service: Service, said: ServiceSeen | None) -> Judgement:
    if not said:
        return Judgement(Verdict.FAIL, f"{service.name} is not in the answer", excusable=False)
    if said.classification is service.expect:
        return Judgement(Verdict.PASS)
    reason = f"{service.name} is {said.classification}, expected {service.expect}"
    return Judgement(Verdict.FAIL, reason)


def _counts(service: Service, said: ServiceSeen | None, pinned: Counts | None) -> list[Judgement]:
    if not (said and pinned):
        return []
    if said.counts == pinned:
        return [Judgement(Verdict.PASS)]
    reason = f"{service.name} has {said.counts}, pinned {pinned}"
    return [Judgement(Verdict.FAIL, reason, excusable=False)]
