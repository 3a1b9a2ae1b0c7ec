"""The settings that change what routes and tables are called."""

from __future__ import annotations

import re

from thrice.extractor.languages.ruby.context import context_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

_OF_MODELS = (
    rb"self\.(table_name(?:_prefix|_suffix)?|abstract_class\??|pluralize_table_names)(?!\w)"
)
_OF_APPLICATIONS = rb"active_record\.(table_name_(?:prefix|suffix)|pluralize_table_names) *="


def read(scan: Scan) -> None:
    def note(framework: str, kind: str, word: Node, *texts: Text | str) -> None:
        opening = context_of(scan.declared).frame_at(word.start_byte).opening
        scan.add_note(framework, kind, word, *texts, term=opening.whole if opening else UNKNOWN)

    if any(it.specifier == "sinatra" for it in scan.declared.imports) or re.search(
        rb"""\ngem[ (]["']sinatra["'](?!.{0,60}require)""", scan.source
    ):
        scan.add_note("sinatra", "classic", 1)
    for word in scan.words(rb"(api_only) *= *true"):
        note("rails", "api_only", word)
    for call in scan.calls(b"isolate_namespace"):
        for it in call.arguments[:1]:
            note("rails", call.name, call.word, scan.string(it).removeprefix("::"))
    for call in scan.calls(b"irregular|uncountable|acronym", rb"\."):
        written = " ".join(map(scan.string, call.arguments))
        note("rails", call.name, call.word, *re.findall(r"(?<![%\w])\w+", written))
    for word in (*scan.words(rb"(devise)[ (]+:"), *scan.words(rb"(sign_out_via) *=")):
        written = scan.string(_value(word)) + " ".join(map(scan.string, _arguments(word)))
        note("rails", scan.string(word), word, *re.findall(r":(\w+)", written))
    for word in scan.words(rb"< *(?:::)?(ActiveRecord(?=::Base)|ApplicationRecord)"):
        note("activerecord", "model", word)
        break
    for word in scan.words(rb"primary_abstract_class"):
        note("activerecord", "abstract_class", word, ("true",))
    for pattern, prefix in ((_OF_MODELS, ""), (_OF_APPLICATIONS, "config.")):
        for word in scan.words(pattern):
            if (value := _value(word)) is not None:
                text = (value.type,) if value.type in ("true", "false") else scan.text(value)
                note("activerecord", prefix + scan.string(word).rstrip("?"), word, text)


def _arguments(word: Node) -> list[Node]:
    return children_of(word.parent and word.parent.child_by_field_name("arguments"))


def _value(word: Node) -> Node | None:
    """What `self.name = ...` assigns, or `def self.name` returns."""
    holder = word.parent
    if holder is not None and holder.type == "singleton_method":
        body = holder.child_by_field_name("body")
        return (
            children_of(body)[-1]
            if body and body.type == "body_statement" and children_of(body)
            else body
        )
    assignment = holder and holder.parent
    is_set = (
        assignment
        and assignment.type == "assignment"
        and assignment.child_by_field_name("left") == holder
    )
    return assignment.child_by_field_name("right") if assignment and is_set else None
