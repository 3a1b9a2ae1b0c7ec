"""Code that no build of the program has, such as that which only its documentation needs."""

import re

from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer

_NEVER_BUILT = re.compile(
    rb"#!?\[\s*cfg\s*\(\s*(?:all\s*\(\s*)?(?:doc|doctest|false|any\s*\(\s*\))\s*[,)]"
)


def note_unbuilt(declarer: Declarer, attribute: Node) -> None:
    """The imports of such an item are never loaded, so they close no cycle."""
    start = attribute.start_byte
    if _NEVER_BUILT.match(declarer.source, start) and start not in declarer.checking_only:
        item = attribute.parent if attribute.type == "inner_attribute_item" else attribute
        while item is not None and (item.type == "attribute_item" or item.is_extra):
            item = item.next_named_sibling
        if item is not None:
            declarer.checking_only = range(start, item.end_byte)
