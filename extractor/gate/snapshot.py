"""A repository as the gate sees it: findings, and facts without their lines."""

from __future__ import annotations

import io
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import TypeVar

from msgspec import Struct, json

from thrice.extractor.errors import GraphError
from thrice.extractor.facts import Fact
from thrice.extractor.findings import Finding, Findings
from thrice.extractor.index import index
from thrice.extractor.output import FACTS_FILE, FINDINGS_FILE, locked_output

# A fact is only ever compared with those of its own file, so 48 bits are plenty.
_DIGEST_BYTES = 6
_DIGEST_CHARACTERS = 8

F = TypeVar("F", bound=Fact)


class Snapshot(Struct, frozen=True, kw_only=True):
    id: str
    findings: tuple[Finding, ...]
    # The content of facts.jsonl.
    facts: bytes

    def of_kind(self, kind: str, record: type[F]) -> list[F]:
        start, decode = b'{"kind":"%s",' % kind.encode(), json.Decoder(record).decode
        return [decode(line) for line in io.BytesIO(self.facts) if line.startswith(start)]

    def digests(self) -> dict[str, str]:
        """For each file, the digests of its facts, sorted and run together."""
        by_file: dict[bytes, list[bytes]] = {}
        for line in io.BytesIO(self.facts):
            # Decoding would cost more than the warm run. In a JSON string, quotes are escaped.
            head, _, rest = line.partition(b',"line":')
            digest = sha256(head + rest.lstrip(b"0123456789")).digest()[:_DIGEST_BYTES]
            by_file.setdefault(head.partition(b',"file":')[2], []).append(digest)
        return {
            json.decode(file, type=str): b64encode(b"".join(sorted(digests))).decode()
            for file, digests in by_file.items()
        }


def take_snapshot(repo: str) -> Snapshot:
    receipt = index(repo)
    with locked_output(repo) as output:
        written = {name: output.read(name) for name in (FACTS_FILE, FINDINGS_FILE)}
    if any(sha256(it).hexdigest() != receipt.outputs[name] for name, it in written.items()):
        raise GraphError(f"{output.path}: another run wrote other results meanwhile. Try again.")
    findings = json.decode(written[FINDINGS_FILE], type=Findings).findings
    return Snapshot(id=receipt.snapshot_id, findings=findings, facts=written[FACTS_FILE])


def count_facts(digests: str) -> int:
    return len(digests) // _DIGEST_CHARACTERS


def count_missing(digests: str, others: str) -> int:
    """How many of one file's facts are not among the others."""
    return (Counter(_each(digests)) - Counter(_each(others))).total()


def _each(digests: str) -> Iterator[str]:
    for start in range(0, len(digests), _DIGEST_CHARACTERS):
        yield digests[start : start + _DIGEST_CHARACTERS]
