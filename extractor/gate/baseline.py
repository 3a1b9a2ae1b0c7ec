"""The baseline file. It holds no line, time or absolute path, so it can be committed."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Final

from msgspec import DecodeError, Struct, json

from thrice.extractor.gate.outlines import Outline
from thrice.extractor.gate.snapshot import Snapshot
from thrice.extractor.indexing.version import config_digest, extractor_version
from thrice.extractor.model.errors import GraphError
from thrice.extractor.sources.files import OUTPUT_FOLDER

BASELINE_VERSION: Final = 1
BASELINE_FILE: Final = f"{OUTPUT_FOLDER}/baseline.json"

_PIN_AGAIN = "Pin it again from the unchanged sources, with `thrice-graph baseline pin`."


class NotComparableError(GraphError):
    """A difference from this baseline might be the extractor's doing, not the change's."""


class BaselineFinding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A finding that was there before."""

    id: str
    kind: str
    members: tuple[str, ...]
    rule: str | None = None


class _Versioned(Struct, frozen=True, kw_only=True):
    baseline_version: int


class Baseline(_Versioned, frozen=True, kw_only=True, omit_defaults=True):
    extractor_version: str
    config_digest: str
    findings: tuple[BaselineFinding, ...]
    facts: dict[str, str]
    # A digest of what each declared rule means, and the providers whose facts are among these.
    rules: dict[str, str] = {}
    providers: tuple[str, ...] = ()
    # The sources that could not be read, and the architectures whose layers were checked.
    unread: tuple[str, ...] = ()
    architectures: tuple[str, ...] = ()
    # By these, a file that is in a finding is known again after a move.
    outlines: dict[str, Outline] = {}


def baseline_of(snapshot: Snapshot) -> Baseline:
    return Baseline(
        baseline_version=BASELINE_VERSION,
        extractor_version=extractor_version(),
        config_digest=config_digest(),
        findings=tuple(
            BaselineFinding(id=it.id, kind=it.kind, members=it.members, rule=it.rule)
            for it in snapshot.findings
        ),
        facts=snapshot.digests,
        rules=snapshot.rule_digests(),
        providers=snapshot.providers(),
        unread=tuple(it.file for it in snapshot.receipt.unread_sources()),
        architectures=snapshot.receipt.architectures,
        outlines=snapshot.outlines,
    )


def read_baseline(path: str) -> Baseline:
    """The baseline at `path`, if this extractor with this config can be compared with it."""
    try:
        with open(path, "rb") as stream:
            content = stream.read()
        version = json.decode(content, type=_Versioned).baseline_version
        if version != BASELINE_VERSION:
            raise NotComparableError(
                f"{path}: has format {version}, and this extractor reads {BASELINE_VERSION}."
                f" {_PIN_AGAIN}"
            )
        baseline = json.decode(content, type=Baseline)
    except FileNotFoundError:
        raise GraphError(
            f"{path}: there is no baseline. Run `thrice-graph baseline pin` before the change,"
            " or name one with --baseline."
        ) from None
    except OSError as error:
        raise GraphError(f"{path}: {error.strerror}. Give --baseline a readable file.") from error
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise GraphError(f"{path}: is damaged or not a baseline ({error}). {_PIN_AGAIN}") from error
    for what, pinned, ours in (
        ("extractor version", baseline.extractor_version, extractor_version()),
        ("config", baseline.config_digest, config_digest()),
    ):
        if pinned != ours:
            raise NotComparableError(
                f"{path}: was pinned with another {what} ({pinned[:12]!r}, now {ours[:12]!r})."
                f" {_PIN_AGAIN}"
            )
    return baseline


def write_document(path: str, document: object) -> None:
    """Write indented JSON to a file that the user named, whole or not at all."""
    content = json.format(json.encode(document), indent=2) + b"\n"
    partial = f"{os.path.realpath(path)}.{os.getpid()}.partial"
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device is written to, never replaced.
            with open(path, "wb") as stream:
                stream.write(content)
            return
        os.makedirs(os.path.dirname(partial), exist_ok=True)
        with open(partial, "wb") as stream:
            stream.write(content)
        os.replace(partial, os.path.realpath(path))
    except OSError as error:
        raise GraphError(f"{path}: {error.strerror}. Name a file that can be written.") from error
    finally:
        with suppress(OSError):
            os.unlink(partial)
