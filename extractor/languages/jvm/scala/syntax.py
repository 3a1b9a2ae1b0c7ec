"""Scala's syntax."""

import re

from thrice.extractor.languages.jvm.scala import declarations, expressions, types
from thrice.extractor.languages.jvm.scala import imports as scala_imports
from thrice.extractor.languages.jvm.scala import locals as scala_locals
from thrice.extractor.reading.rules import MemberReach
from thrice.extractor.reading.syntax import Syntax

_SOFT_KEYWORD = re.compile(rb"extension\b(?! *[(\[])")
_TYPED_PARAMETER = re.compile(rb"\{ implicit (\w{1,80}: [\w.\[\]]{1,200}) =>")


def _prepare(source: bytes) -> tuple[bytes, list[tuple[int, int]]]:
    """Respell valid code that the grammar rejects. Names are still read from the source."""
    return _TYPED_PARAMETER.sub(_bracketed, _SOFT_KEYWORD.sub(b"extensioN", source)), []


def _bracketed(found: re.Match[bytes]) -> bytes:
    """`{ implicit a: A =>` as `{ (a: A)=>`, with every name where it was."""
    return b"{".ljust(found.start(1) - found.start() - 1) + b"(%b)=>" % found[1]


SYNTAX = Syntax(
    forms=expressions.FORMS,
    hooks={
        **declarations.HOOKS,
        **expressions.HOOKS,
        **scala_imports.HOOKS,
        **scala_locals.HOOKS,
    },
    find_uses=expressions.find_uses,
    prepare=_prepare,
    type_form=types.typed,
    member_reach=MemberReach.METHODS_TOO,
)
