"""What a plan makes of the occurrences of a name in one file."""

from __future__ import annotations

from enum import StrEnum

from msgspec import Struct

from thrice.extractor.queries.answers import Reason
from thrice.extractor.queries.lexing import Word
from thrice.extractor.queries.sites import File


class Form(StrEnum):
    """How a site is edited. The values other than the first are among a site's kinds."""

    PLAIN = "plain"
    SHORTHAND = "shorthand"
    RESPELLED = "respelled"


class Edit(Struct, frozen=True, gc=False):
    word: Word
    form: Form = Form.PLAIN
    # For any other form than the plain one: the text that ends with the word, and its template.
    old: str = ""
    new: str = ""
    # How far before the word the old text starts.
    lead: int = 0
    is_guess: bool = False
    # Whether it is taken for the symbol only because no other candidate is left.
    is_eliminated: bool = False
    is_export: bool = False
    # Whether it defines a member whose name seems to be a library's choice.
    is_bound: bool = False


class Doubt(Struct, frozen=True, gc=False):
    word: Word
    reason: Reason
    # Whether it is a member of a value of unknown type, in the symbol's own language.
    may_be_guessed: bool = False
    # How it is edited if it is guessed to be the symbol, where that is not the plain way.
    edit: Edit | None = None


class Account(Struct, frozen=True):
    """The occurrences in one file that are not proven to be of another symbol."""

    path: str
    facts: File
    words: list[Word]
    edits: list[Edit]
    doubts: list[Doubt]
