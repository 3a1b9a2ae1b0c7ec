"""The summary records under results/published/, and how stored sweeps are boiled down to them."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NoReturn, TypeVar

from thrice.results.errors import ThriceError
from thrice.results.records.base import Document, Record
from thrice.results.records.job import JobRecord, RunKind, Status
from thrice.results.records.release import Step
from thrice.results.records.shape import BaseSystem, HeapProbe, NodeShape, SandboxKind
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import Verdict
from thrice.results.report.site.contents import Contents, unlike
from thrice.results.report.site.figures import Figure, main_languages
from thrice.results.report.site.tables import paired, peak_readings

# The most that the graph should take, as a share of what its peer takes.
TARGETS = {"cold": 0.45, "warm": 0.33, "rss": 0.48}
# The most for any one repository, cold, among those on which the peer takes over a second.
WORST_TARGET = 1.25

D = TypeVar("D", bound=Document)


class Method(Record):
    """It names no host and no path."""

    subject: str
    build: str
    sweep: str
    day: date
    thrice_version: str
    sandbox: SandboxKind
    memory_bytes: int
    cpus: int
    heap_probe: HeapProbe
    base: BaseSystem
    node: NodeShape
    jobs: int
    disturbed_jobs: int


class Peak(Record):
    measure: str
    bytes: int
    ceiling: int | None


class Checked(Document):
    """One subject's checks."""

    method: Method
    release: str | None
    verdict: Verdict
    steps: tuple[Step, ...]
    passed: dict[str, tuple[str, ...]]
    """By step. A step's own rows are all the others."""
    peaks: dict[str, Peak]


class Timed(Record):
    status: Status
    facts: int | None = None
    cold: float | None = None
    warm: float | None = None
    """CPU seconds, and of the warm runs the lower."""
    rss: int | None = None


class Side(Record):
    method: Method
    repos: dict[str, Timed]
    facts_by_language: dict[str, int]


class Speed(Document):
    ours: Side
    peer: Side
    languages: dict[str, str]
    """Each repository's main one."""
    targets: dict[str, float]


class Published(Record):
    ours: Checked
    peer: Checked
    speed: Speed

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, record in self:
            (folder / f"{name}.json").write_text(record.model_dump_json(indent=1) + "\n", "utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Published":
        def decoded(model: type[D], name: str) -> D:
            path = folder / f"{name}.json"
            return model.decode(path.read_bytes(), str(path))

        ours, peer = decoded(Checked, "ours"), decoded(Checked, "peer")
        return cls(ours=ours, peer=peer, speed=decoded(Speed, "speed"))


def boil_down(
    ours: Contents, peer: Contents | Checked, timed: Sequence[Sweep], *, other_builds: bool = False
) -> Published:
    """`timed` has one sweep of each subject, in either order. The peer's checks may be kept."""
    own = ours.sweep.plan.subject
    sides = sorted(timed, key=lambda it: it.plan.subject.name != own.name)
    first, second = (it.plan.subject for it in sides)
    if isinstance(peer, Checked):
        name, is_same = peer.method.subject.partition("@")[0], second.key == peer.method.build
    else:
        name, is_same = peer.sweep.plan.subject.name, second.is_same_build(peer.sweep.plan.subject)
    if own.name == name or (first.name, second.name) != (own.name, name):
        _refuse("Name two different subjects, and one timed sweep of each.")
    for side, fits in zip(sides, (first.is_same_build(own), is_same), strict=True):
        if not (other_builds or fits):
            _refuse(
                f"{side.id} timed another build of {side.plan.subject} than was checked. "
                "With --other-builds, the page says so."
            )
    if any(it.plan.invocation.probe for it in sides):
        _refuse("The timed sweeps ran with the heap probe, which costs time. Use --no-probe.")
    methods = [_method(it) for it in sides]
    if apart := unlike(*(it.plan for it in sides)) + ["node"] * (
        methods[0].node != methods[1].node
    ):
        _refuse(f"The timed sweeps differ in {', '.join(apart)}.")
    if any(len(it.records) != len(paired(*sides)) for it in sides):
        _refuse("The timed sweeps differ in their repositories.")
    speed = Speed(
        ours=_side(sides[0]),
        peer=_side(sides[1]),
        languages=main_languages([sides[1], ours.sweep, sides[0]]),
        targets=TARGETS,
    )
    theirs = peer if isinstance(peer, Checked) else _checked(peer)
    return Published(ours=_checked(ours), peer=theirs, speed=speed)


def _refuse(why: str) -> NoReturn:
    raise ThriceError(f"{why} Nothing was published.")


def _method(sweep: Sweep) -> Method:
    shape, plan = sweep.shape, sweep.plan
    if not sweep.complete or not shape.node:
        _refuse(f"{sweep.id} is incomplete, or did not run on one kind of machine.")
    nodes = [record.node for record in sweep.records if record.node]
    return Method(
        subject=str(plan.subject),
        build=plan.subject.key,
        sweep=sweep.id,
        day=plan.started_at.date(),
        thrice_version=plan.thrice_version,
        jobs=len(sweep.records),
        disturbed_jobs=sum(node.throttled or node.outside_load for node in nodes),
        **{name: value for name, value in shape if name not in ("subject", "repos")},
    )


def _checked(contents: Contents) -> Checked:
    if contents.notices:
        _refuse(" ".join(contents.notices))
    sections = contents.ceilings.shape if contents.ceilings else ()
    pinned_from = {id_ for it in sections for repo in it.repos.values() for id_ in repo.sweeps}
    graded = contents.release.sweeps if contents.release else [contents.sweep.id]
    if own := pinned_from.intersection(graded):
        _refuse(f"The ceilings were pinned from {min(own)}, which cannot exceed them.")
    readings, peaks = peak_readings(contents), {}
    for record in contents.sweep.records:
        figure = Figure.RSS if record.peak_heap_bytes is None else Figure.HEAP
        if it := readings.get(record.name):
            peaks[record.name] = Peak(measure=it.measure.label, bytes=it.value, ceiling=it.ceiling)
        elif (size := figure.of(record)) is not None:
            peaks[record.name] = Peak(measure=figure, bytes=size, ceiling=None)
    return Checked(
        method=_method(contents.sweep),
        release=contents.release and contents.release.id,
        verdict=contents.verdict,
        steps=contents.steps,
        passed={
            step.name: [it.name for it in contents.rows_of(step).values() if it.verdict == "pass"]
            for step in contents.steps
        },
        peaks=peaks,
    )


def _side(sweep: Sweep) -> Side:
    facts = Counter[str]()
    for record in sweep.records:
        facts.update({it: sum(kinds.values()) for it, kinds in record.fact_counts.items()})
    repos = {record.name: _timed(record) for record in sweep.records}
    return Side(method=_method(sweep), repos=repos, facts_by_language=dict(facts.most_common()))


def _timed(record: JobRecord) -> Timed:
    if Figure.COLD.of(record) is None:
        return Timed(status=record.status)
    cold, warm = (min(it.cpu_s for it in record.runs if it.kind is kind) for kind in RunKind)
    return Timed(
        status=record.status,
        facts=record.facts,
        cold=round(cold, 3),
        warm=round(warm, 3),
        rss=record.peak_rss_bytes,
    )
