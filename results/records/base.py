"""The base of every stored record."""

import json
import re
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json

from thrice.results.errors import DamageError, ThriceError
from thrice.results.support.disk import sha256_of
from thrice.results.support.redaction import redacted_json

SWEEP_FORMAT = 1

_CHECKSUM = re.compile(rb',"checksum":"(.{64})"\}\n\Z', re.DOTALL)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Document(Record):
    """A record that is a file of its own in the store, and so says which format it has."""

    format: int = SWEEP_FORMAT

    def encode(self) -> bytes:
        """Its last key is the hash of all before it, for the files that no manifest covers."""
        start = to_json(redacted_json(self.model_dump(mode="json"))).removesuffix(b"}")
        return start + f',"checksum":"{sha256_of(start)}"}}\n'.encode()

    @classmethod
    def decode(cls, raw: bytes, label: str, sha256: str | None = None) -> Self:
        """`sha256` is the hash that a manifest has for it."""
        if sha256:
            is_intact = sha256_of(raw) == sha256
        else:
            own = _CHECKSUM.search(raw[-100:])
            is_intact = not own or sha256_of(raw[: -len(own[0])]).encode() == own[1]
        advice = "`thrice verify` names all that is damaged, and `thrice archive` restores a copy."
        if not is_intact:
            raise DamageError(f"{label} is damaged: it does not match its hash. {advice}")
        try:
            fields = json.loads(raw)
            if fields["format"] > SWEEP_FORMAT:
                raise ThriceError(
                    f"{label} has format {fields['format']}, newer than this thrice reads. "
                    "Upgrade thrice."
                )
            fields.pop("checksum", None)
            return cls.model_validate(fields)
        except (ValueError, KeyError, TypeError, ValidationError) as error:
            raise DamageError(f"{label} is damaged. {advice}") from error
