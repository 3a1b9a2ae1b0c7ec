"""Read code with its grammar: parse, match, declare, and find the uses."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace
from tree_sitter import Node

from thrice.extractor.language import Language
from thrice.extractor.reading.captures import BODIES, HANDLERS, Declarer
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.grammar import first_error, grammar_of
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_VALUE,
    IMPORT,
    UNKNOWN,
    VARIABLE,
    Definition,
    Import,
    Reading,
)
from thrice.extractor.reading.scopes import principal
from thrice.extractor.reading.syntax import Captures
from thrice.extractor.reading.uses import Uses

# Start, negated end and pattern put outer nodes first; the arrival number settles any tie.
_Event = tuple[int, int, int, int, str, Node, Captures]
_Marks = defaultdict[str, list[Node]]

_MARKING = ("use.", "role.", "trait.")
_ORIGINS_READ = 6


def read(source: bytes, language: Language) -> Reading:
    grammar = grammar_of(language)
    prepare = grammar.syntax.prepare
    prepared, hidden = (source, []) if prepare is None else prepare(source)
    roots = grammar.parse(prepared)
    if roots is None:
        return Reading(skipped="parse_budget")
    matches, is_whole = grammar.match(roots)
    events, marks = _sort_matches(matches)
    declared = _declare(Declarer(source, grammar.syntax), events, marks)
    for start, end in hidden:
        role = AS_CALLEE if source.startswith(b"(", end) else AS_VALUE
        declared.extra_uses.append((start, (source[start:end],), role))
    reading = _finish(declared, marks, language)
    declared.drop_context()
    if declared.too_deep_at is not None or not is_whole:
        line = None if declared.too_deep_at is None else declared.line(declared.too_deep_at)
        return replace(reading, problem="too_deep", problem_line=line)
    if len(roots) > 1 or roots[0].has_error:
        line = declared.line(first_error(next((it for it in roots if it.has_error), roots[-1])))
        return replace(reading, problem="syntax_error", problem_line=line)
    return reading


def _sort_matches(matches: list[tuple[int, Captures]]) -> tuple[list[_Event], _Marks]:
    """Part the matches that declare something, in source order, from those that mark a node."""
    events: list[_Event] = []
    marks: _Marks = defaultdict(list)
    matches.sort(key=itemgetter(0))
    for pattern, group in groupby(matches, key=itemgetter(0)):
        found = [captures for _, captures in group]
        key = next(name for name in found[0] if "." in name)
        nodes = [captures[key][0] for captures in found]
        if key.startswith(_MARKING):
            marks[key] += nodes
        else:
            events += [
                (node.start_byte, -node.end_byte, pattern, number, key, node, found[number])
                for number, node in enumerate(nodes)
            ]
    matches.clear()
    events.sort()
    return events, marks


@cache
def _split_capture(key: str) -> tuple[str, str]:
    group, name, *flavour = key.split(".", 2)
    return (group, name) if group == "hook" else (f"{group}.{name}", "".join(flavour))


def _declare(declarer: Declarer, events: list[_Event], marks: _Marks) -> Declarer:
    declarer.traits = {
        node.id: trait
        for trait in ("static", "class", "property")
        for node in marks[f"trait.{trait}"]
    }
    for _, _, _, _, key, node, _ in events:
        if key.startswith("scope.body"):
            declarer.nameless[node.id] = BODIES[_split_capture(key)[1]]
    scopes, hooks = declarer.scopes, declarer.syntax.hooks
    for start, _, _, _, key, node, captures in events:
        if scopes.current.end <= start:
            scopes.advance(start)
        handler, flavour = _split_capture(key)
        if handler == "hook":
            hooks[flavour](declarer, node, captures)
        else:
            HANDLERS[handler](declarer, node, captures, flavour)
    scopes.advance(len(declarer.source))
    for holder, name, origin in declarer.assigned_fields:
        declarer.attach(holder, name, origin)
    return declarer


def _finish(declared: Declarer, marks: _Marks, language: Language) -> Reading:
    expressions = Expressions(declared)
    uses = Uses(expressions, marks)
    packed_uses = uses.pack()
    definitions = tuple(_definition(draft, expressions) for draft in declared.drafts)
    exports = {name: expressions.bound(binding) for name, binding in declared.exports.items()}
    if declared.syntax.exports_everything:
        for name, bindings in declared.scopes.top.names.items():
            exports[name.decode("utf-8", "replace")] = expressions.bound(principal(bindings))
    imports = declared.imports
    if language.erases_type_imports:
        imports = _mark_erased(declared, uses.as_types - uses.as_values)
    extensions = tuple((expressions.term(node), number) for node, number in declared.extensions)
    return Reading(
        extensions=extensions,
        definitions=definitions,
        imports=tuple(imports),
        exports=exports,
        notes=declared.notes,
        names=declared.terms.names(),
        terms=declared.terms.packed.tobytes(),
        uses=packed_uses,
    )


def _definition(draft: Draft, expressions: Expressions) -> Definition:
    value = UNKNOWN
    if draft.origins:
        # Declared types come first: they outrank whatever was assigned or returned.
        origins = sorted(draft.origins, key=lambda origin: origin.type is None)
        for origin in origins[:_ORIGINS_READ]:
            value = expressions.terms.either(value, expressions.origin(origin))
    members = {
        name.decode("utf-8", "replace"): expressions.bound(binding)
        for name, binding in draft.members.items()
    }
    return Definition(
        draft.name,
        draft.path,
        VARIABLE if draft.sites[0][0] == "property" else draft.nature,
        tuple(draft.sites),
        draft.parent,
        value,
        UNKNOWN if draft.alias is None else expressions.typed(draft.alias),
        draft.is_type,
        tuple([expressions.term(base) for base in draft.bases]),
        members or None,
    )


def _mark_erased(declared: Declarer, only_in_types: set[int]) -> list[Import]:
    """Mark as type-only each import whose name is used in types and nowhere else."""
    imports = list(declared.imports)
    for term in sorted(only_in_types):
        operation, number = declared.terms.parts(term)
        if operation == IMPORT:
            imports[number] = replace(imports[number], type_only=True)
    return imports
