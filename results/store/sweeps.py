"""The layout of a store, the same in a folder and in a bucket.

sweeps/ID/plan.json        written first
sweeps/ID/jobs/NAME.json   one per repository, after the blobs that it names
sweeps/ID/manifest.json    written last: its presence makes the sweep complete
blobs/AB/SHA256.zst        outputs and logs, shared between sweeps
releases/ID.json           a release check, rewritten as its steps end
"""

import io
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from thrice.results.errors import DamageError, ThriceError, suggestion
from thrice.results.records.blobs import decompressed
from thrice.results.records.earlier_heaps import with_heap_methods
from thrice.results.records.job import Blob, JobRecord
from thrice.results.records.release import Release
from thrice.results.records.sweep import Manifest, Plan, Summary, Sweep
from thrice.results.store.backend import Backend, MissingKeyError
from thrice.results.store.folder import FolderBackend
from thrice.results.support.disk import data_folder, sha256_of

READERS = 8


def plan_key(sweep_id: str) -> str:
    return f"sweeps/{sweep_id}/plan.json"


def manifest_key(sweep_id: str) -> str:
    return f"sweeps/{sweep_id}/manifest.json"


def record_key(sweep_id: str, name: str) -> str:
    return f"sweeps/{sweep_id}/jobs/{name}.json"


def release_key(release_id: str) -> str:
    return f"releases/{release_id}.json"


def blob_key(sha256: str) -> str:
    return f"blobs/{sha256[:2]}/{sha256}.zst"


def summary_of(sweep: Sweep) -> Summary:
    return Summary(
        command=sweep.plan.command,
        check=sweep.plan.checks.kind,
        started_at=sweep.plan.started_at,
        subject=str(sweep.plan.subject),
        shape=sweep.shape.id,
        repos=len(sweep.plan.conditions.repos),
        statuses=Counter(record.status for record in sweep.records),
    )


def open_store(location: str | Path | None = None) -> "Store":
    """A folder or `s3://bucket/prefix`. The default is a folder in the user's data directory."""
    text = str(location or data_folder() / "store")
    if text.startswith("s3://"):
        from thrice.results.store.s3 import S3Backend  # boto3 is slow to import

        return Store(S3Backend(text))
    if "://" in text:
        raise ThriceError(f"The store {text} is neither a folder nor s3://bucket/prefix.")
    return Store(FolderBackend(Path(text).expanduser().absolute()))


class Store:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    @property
    def location(self) -> str:
        return self.backend.location

    def read(self, key: str) -> bytes:
        return self.backend.read(key)

    def sweep_ids(self) -> list[str]:
        """Oldest first."""
        ids = self.backend.folders("sweeps")
        with ThreadPoolExecutor(READERS) as pool:
            planned = pool.map(self.backend.exists, map(plan_key, ids))
            return [sweep_id for sweep_id, exists in zip(ids, planned, strict=True) if exists]

    def resolve(self, reference: str) -> str:
        """The id meant by an id, a unique prefix or `latest`."""
        if reference in self.backend.folders("sweeps"):
            return reference
        ids = self.sweep_ids()
        if not ids:
            raise ThriceError(
                f"{self.location} holds no sweep. Run `thrice sweep`, or set --store."
            )
        return self._one_of(ids, reference, "sweep")

    def _one_of(self, ids: list[str], reference: str, what: str) -> str:
        if reference in ids:
            return reference
        if reference == "latest":
            return ids[-1]
        matches = [sweep_id for sweep_id in ids if sweep_id.startswith(reference)]
        if len(matches) > 1:
            raise ThriceError(f'"{reference}" could be any of {", ".join(matches[-8:])}.')
        if not matches:
            hint = suggestion(reference, [*ids, "latest"])
            raise ThriceError(f'{self.location} has no {what} "{reference}". {hint}')
        return matches[0]

    def plan(self, sweep_id: str) -> Plan:
        return self.sealed_plan(sweep_id, self.manifest(sweep_id))

    def sealed_plan(self, sweep_id: str, manifest: Manifest | None) -> Plan:
        key = plan_key(sweep_id)
        sha256 = manifest.plan_sha256 if manifest else None
        return Plan.decode(self.read(key), f"{self.location}/{key}", sha256)

    def manifest(self, sweep_id: str) -> Manifest | None:
        key = manifest_key(sweep_id)
        try:
            return Manifest.decode(self.read(key), f"{self.location}/{key}")
        except MissingKeyError:
            return None

    def record(self, sweep_id: str, name: str, sha256: str | None = None) -> JobRecord:
        key = record_key(sweep_id, name)
        return JobRecord.decode(self.read(key), f"{self.location}/{key}", sha256)

    def recorded_names(self, sweep_id: str) -> set[str]:
        keys = (entry.key for entry in self.backend.entries(f"sweeps/{sweep_id}/jobs"))
        return {key.rpartition("/")[2].removesuffix(".json") for key in keys}

    def title_of(self, found_id: str) -> str:
        return f"{'Release' if found_id in self.release_ids() else 'Sweep'} {found_id}"

    def load(self, reference: str) -> Sweep:
        return self.sweep(self.resolve(reference))

    def load_measured(self, reference: str) -> Sweep:
        """A sweep whose jobs made the three runs, as ceilings and comparisons need."""
        sweep = self.load(reference)
        if not sweep.plan.run_options:
            raise ThriceError(
                f"{sweep.id} is from `thrice {sweep.plan.command}`, which makes no cold and warm "
                "runs. Name one from `thrice sweep`; `thrice list` shows them."
            )
        return sweep

    def sweep(self, sweep_id: str) -> Sweep:
        """Each of its files is checked against its hash."""
        manifest = self.manifest(sweep_id)
        plan, hashes = (
            self.sealed_plan(sweep_id, manifest),
            manifest.record_sha256 if manifest else {},
        )
        if manifest and hashes.keys() != plan.conditions.repos.keys():
            place = f"{self.location}/{manifest_key(sweep_id)}"
            raise DamageError(f"{place} is damaged: it lists other jobs than the plan.")
        present = hashes or self.recorded_names(sweep_id)
        names = [name for name in plan.conditions.repos if name in present]
        with ThreadPoolExecutor(READERS) as pool:
            records = tuple(pool.map(lambda it: self.record(sweep_id, it, hashes.get(it)), names))
        records = tuple(with_heap_methods(it, plan.conditions.heap_probe) for it in records)
        return Sweep(plan=plan, records=records, finished_at=manifest and manifest.finished_at)

    @contextmanager
    def open_blob(self, blob: Blob) -> Iterator[io.BufferedReader]:
        key = blob_key(blob.sha256)
        with (
            self.backend.open(key) as raw,
            decompressed(raw, blob, f"{self.location}/{key}") as stream,
        ):
            yield stream

    def seal(self, sweep_id: str) -> None:
        """Write the manifest, from what is really stored."""

        def checked(name: str) -> tuple[JobRecord, str, int]:
            key = record_key(sweep_id, name)
            raw = self.read(key)
            record = JobRecord.decode(raw, f"{self.location}/{key}")  # no damage is sealed
            return record.model_copy(update={"runs": (), "trials": ()}), sha256_of(raw), len(raw)

        plan = self.plan(sweep_id)
        names = list(plan.conditions.repos)
        with ThreadPoolExecutor(READERS) as pool:
            found = dict(zip(names, pool.map(checked, names), strict=True))
        records = tuple(record for record, _, _ in found.values())
        manifest = Manifest(
            finished_at=datetime.now(UTC),
            plan_sha256=sha256_of(self.read(plan_key(sweep_id))),
            record_sha256={name: sha256 for name, (_, sha256, _) in found.items()},
            record_bytes=sum(size for _, _, size in found.values()),
            summary=summary_of(Sweep(plan=plan, records=records)),
        )
        self.backend.create(manifest_key(sweep_id), manifest.encode())

    def save_release(self, release: Release) -> None:
        self.backend.put(release_key(release.id), io.BytesIO(release.encode()))

    def release_ids(self) -> list[str]:
        """Oldest first."""
        names = (entry.key.removeprefix("releases/") for entry in self.backend.entries("releases"))
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))

    def release(self, release_id: str) -> Release:
        key = release_key(release_id)
        return Release.decode(self.read(key), f"{self.location}/{key}")

    def load_release(self, reference: str) -> Release:
        """By id, unique prefix or `latest`."""
        ids = self.release_ids()
        if not ids:
            raise ThriceError(
                f"{self.location} holds no release. Run `thrice release`, or set --store."
            )
        return self.release(self._one_of(ids, reference, "release"))

    def release_id_meant_by(self, reference: str) -> str | None:
        """Where a sweep or a release can be named. A prefix that fits a sweep means the sweep."""
        ids = [it for it in self.release_ids() if it.startswith(reference)]
        if reference in ids:
            return reference
        if not ids or any(it.startswith(reference) for it in self.backend.folders("sweeps")):
            return None
        return self._one_of(ids, reference, "release")
