"""The columns of a view, or of a table that is made from a query."""

from __future__ import annotations

from thrice.extractor.languages.sql.scanner import BATCH, BODY
from thrice.extractor.languages.sql.script import Script
from thrice.extractor.reading.outline import Entry

_ENDS = (b";", BATCH, BODY, b"create", b"alter")
_AFTER_LIST = (b"from", b"union", b"where", b")")


def define_results(script: Script, at: int, holder: Entry) -> None:
    """Define a column for each named item of the first SELECT that is in no subquery."""
    texts, depth, is_listing = script.texts, 0, False
    if texts[at] == b"as":
        at = script.skip(at + 1, (b"(",))
    while True:
        text = texts[at]
        is_over = text in _ENDS or (
            not depth and text in _AFTER_LIST and texts[at - 1] != b"distinct"
        )
        ends_item = is_listing and not depth and (is_over or text == b",")
        if ends_item and script.is_name(at - 1) and _names_result(script, at - 2):
            script.define(at - 1, "column", script.key(at - 1), holder)
        if is_over:
            return
        is_listing |= text == b"select" and not depth
        depth += (text == b"(") - (text == b")")
        at += 1


def _names_result(script: Script, before: int) -> bool:
    """Whether an item's last name is its alias or a column, and not an operand or a type."""
    text = script.texts[before]
    return text in (b"as", b".", b",", b"select", b"distinct", b")", b"end") or script.is_name(
        before
    )
