"""The few pieces of Markdown that the generated pages share."""

import re
from collections.abc import Iterable, Sequence


def page(title: str, parts: Iterable[str]) -> str:
    notice = "<!-- `make docs` writes this page from the code. Change the code, not the page. -->"
    return "\n\n".join([f"# {title}", notice, *filter(None, parts)]) + "\n"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Empty if there are no rows. A column with no content is left out."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    used = [at for at in range(len(headings)) if any(row[at] for row in cells)]
    lines = (headings, ["---"] * len(headings), *cells)
    return "\n".join(f"| {' | '.join(it[at] for at in used)} |" for it in lines) if cells else ""


def code(text: str) -> str:
    return f"`{text}`" if text else ""


def link_to(heading: str) -> str:
    anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
    return f"[{heading}](#{anchor})"


def sentence(text: str) -> str:
    """From a line of help, in which Markdown's own characters mean nothing."""
    text = re.sub(r"`[^`]*`|([*<])", lambda it: f"\\{it[1]}" if it[1] else it[0], text)
    text = " ".join(text.split())
    return text and text[0].upper() + text[1:] + ("" if text.endswith(".") else ".")
