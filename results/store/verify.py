"""Re-hashing a stored sweep."""

from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import TypeVar

from thrice.results.errors import DamageError, ThriceError
from thrice.results.records.base import Document, Record
from thrice.results.records.job import Blob, JobRecord
from thrice.results.records.release import Release
from thrice.results.records.sweep import ExitCode, Manifest, Plan
from thrice.results.store.backend import MissingKeyError
from thrice.results.store.sweeps import (
    READERS,
    Store,
    blob_key,
    manifest_key,
    plan_key,
    record_key,
    release_key,
)

D = TypeVar("D", bound=Document)


class Fault(StrEnum):
    MISSING = "missing"
    DAMAGED = "damaged"


class Problem(Record):
    fault: Fault
    what: str
    key: str


class Verification(Record):
    id: str
    complete: bool
    records: int
    blobs: int
    problems: tuple[Problem, ...]

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.of(failed=bool(self.problems))


def blob_fault(store: Store, blob: Blob) -> Fault | None:
    try:
        with store.open_blob(blob):
            return None
    except DamageError:
        return Fault.DAMAGED
    except MissingKeyError:
        return Fault.MISSING


def verify(store: Store, reference: str) -> Verification:
    """Name everything in a sweep or a release that is missing or does not match its hash."""
    if release_id := store.release_id_meant_by(reference):
        return _verify_release(store, release_id)
    return _verify_sweep(store, store.resolve(reference))


def _verify_release(store: Store, release_id: str) -> Verification:
    key = release_key(release_id)
    raw = store.read(key)
    try:
        release = Release.decode(raw, key)
    except ThriceError:
        problem = Problem(fault=Fault.DAMAGED, what="release", key=key)
        return Verification(id=release_id, complete=False, records=0, blobs=0, problems=(problem,))
    parts = [_verify_sweep(store, sweep_id) for sweep_id in release.sweeps]
    return Verification(
        id=release_id,
        complete=release.complete,
        records=sum(part.records for part in parts),
        blobs=sum(part.blobs for part in parts),
        problems=tuple(problem for part in parts for problem in part.problems),
    )


def _verify_sweep(store: Store, sweep_id: str) -> Verification:
    problems: list[Problem] = []

    def read(kind: type[D], what: str, key: str, sha256: str | None) -> D | None:
        try:
            raw = store.read(key)
        except MissingKeyError:
            problems.append(Problem(fault=Fault.MISSING, what=what, key=key))
            return None
        try:
            return kind.decode(raw, key, sha256)
        except ThriceError:
            problems.append(Problem(fault=Fault.DAMAGED, what=what, key=key))
            return None

    manifest = read(Manifest, "manifest", manifest_key(sweep_id), None)
    plan = read(Plan, "plan", plan_key(sweep_id), manifest.plan_sha256 if manifest else None)
    hashes = manifest.record_sha256 if manifest else {}
    names = list(plan.conditions.repos if plan else hashes)
    if manifest and hashes.keys() != set(names):
        problems.append(Problem(fault=Fault.DAMAGED, what="manifest", key=manifest_key(sweep_id)))
    blobs: dict[str, tuple[str, Blob]] = {}
    for name in names:
        record = read(JobRecord, f"{name}: record", record_key(sweep_id, name), hashes.get(name))
        for what, blob in record.blobs() if record else ():
            blobs.setdefault(blob.sha256, (f"{name}: {what}", blob))
    with ThreadPoolExecutor(READERS) as pool:
        faults = pool.map(lambda entry: blob_fault(store, entry[1]), blobs.values())
        for (what, blob), fault in zip(blobs.values(), faults, strict=True):
            if fault:
                problems.append(Problem(fault=fault, what=what, key=blob_key(blob.sha256)))
    return Verification(
        id=sweep_id,
        complete=manifest is not None,
        records=len(names),
        blobs=len(blobs),
        problems=tuple(problems),
    )
