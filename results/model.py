"""The base of every stored record."""

import json
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from thrice.results.errors import ThriceError

SWEEP_FORMAT = 1


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Document(Record):
    """A record that is a file of its own in the store, and so says which format it has."""

    format: int = SWEEP_FORMAT

    def encode(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"

    @classmethod
    def decode(cls, raw: bytes, label: str) -> Self:
        try:
            fields = json.loads(raw)
            if fields["format"] > SWEEP_FORMAT:
                raise ThriceError(
                    f"{label} has format {fields['format']}, newer than this thrice reads. "
                    "Upgrade thrice."
                )
            return cls.model_validate(fields)
        except (ValueError, KeyError, TypeError, ValidationError) as error:
            raise ThriceError(f"{label} is damaged. Run `thrice verify` on its sweep.") from error
