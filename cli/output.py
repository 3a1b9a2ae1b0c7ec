"""Printing a command's result in the form that was asked for."""

from collections.abc import Iterable

from thrice.results.report.blocks import Block
from thrice.results.report.markdown import markdown
from thrice.results.report.terminal import show, show_json, show_verbatim


def print_result(
    as_json: bool, document: object, blocks: Iterable[Block], *, as_markdown: bool = False
) -> None:
    if as_json:
        show_json(document)
    elif as_markdown:
        show_verbatim(markdown(blocks))
    else:
        show(blocks)
