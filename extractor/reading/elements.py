"""Parse XML into elements, with expat."""

from contextlib import suppress
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ExpatError, ParserCreate


def parse_xml(source: bytes) -> Element:
    """The parent of the top element. After a syntax error, it holds what came before.

    ElementTree's own parser would keep nothing, and would put a namespace before each tag.
    """
    builder = TreeBuilder()
    document = builder.start("", {})
    # The source is UTF-8 by now, whatever its declaration says.
    parser = ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    with suppress(ExpatError):
        parser.Parse(source.lstrip(), True)
    return document
