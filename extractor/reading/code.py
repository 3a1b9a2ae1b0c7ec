"""Read code with its grammar: parse, match, declare, and find the uses."""

from __future__ import annotations

from array import array
from functools import cache, reduce
from operator import itemgetter

from msgspec.structs import replace

from thrice.extractor.model.language import Language
from thrice.extractor.model.places import Positions
from thrice.extractor.native.core import Node, principal
from thrice.extractor.reading.captures import BODIES, HANDLERS, Declarer
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.detect import read_strings, read_wiring
from thrice.extractor.reading.grammar import Matches, grammar_of
from thrice.extractor.reading.nodes import Marks
from thrice.extractor.reading.overloads import results
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_VALUE,
    IMPORT,
    RESULT,
    UNKNOWN,
    VARIABLE,
    Definition,
    Import,
    Reading,
)
from thrice.extractor.reading.scopes import Origin
from thrice.extractor.reading.syntax import Syntax
from thrice.extractor.reading.uses import find_uses

_ORIGINS_READ = 12


def read(source: bytes, language: Language, syntax: Syntax | None = None) -> Reading:
    """`syntax` gives other hooks to the language's query, for code that another format holds."""
    grammar, syntax = grammar_of(language), syntax or language.module(language.reader).SYNTAX
    prepared, hidden = (source, []) if syntax.prepare is None else syntax.prepare(source)
    parsed = grammar.parse(prepared)
    if parsed is None:
        return Reading(skipped="parse_budget")
    roots, error_at = parsed.roots, parsed.error_at
    matches, is_whole = grammar.match(roots)
    declared = _declare(Declarer(source, syntax), matches)
    for start, end in hidden:
        role = AS_CALLEE if source.startswith(b"(", end) else AS_VALUE
        declared.extra_uses.append((start, (source[start:end],), role))
    # Frameworks look for nodes from the root, which takes too long in a tree past the limits.
    reading = _finish(declared, matches.marks, language, roots if is_whole else [])
    declared.drop_context()
    if declared.too_deep_at is not None or not is_whole:
        line = None if declared.too_deep_at is None else declared.line(declared.too_deep_at)
        return replace(reading, problem="too_deep", problem_line=line)
    if error_at is not None:
        return replace(reading, problem="syntax_error", problem_line=declared.line(error_at))
    return reading


@cache
def _split_capture(key: str) -> tuple[str, str]:
    group, name, *flavour = key.split(".", 2)
    return (group, name) if group == "hook" else (f"{group}.{name}", "".join(flavour))


def _declare(declarer: Declarer, matches: Matches) -> Declarer:
    events = matches.events
    keys = {key: _split_capture(key) for key in set(map(itemgetter(1), events))}
    bodies = {key: BODIES[it] for key, (handler, it) in keys.items() if handler == "scope.body"}
    if bodies:
        declarer.nameless = {it[2].id: bodies[it[1]] for it in events if it[1] in bodies}
    scopes, hooks = declarer.scopes, declarer.syntax.hooks
    hook_of = {key: hooks[it] for key, (handler, it) in keys.items() if handler == "hook"}.get
    for start, key, node, captures in events:
        if scopes.current.end <= start:
            scopes.advance(start)
        if hook := hook_of(key):
            hook(declarer, node, captures)
        else:
            handler, flavour = keys[key]
            HANDLERS[handler](declarer, node, captures, flavour)
    scopes.advance(len(declarer.source))
    for holder, name, origin in declarer.assigned_fields:
        declarer.attach(holder, name, origin)
    return declarer


def _finish(declared: Declarer, marks: Marks, language: Language, roots: list[Node]) -> Reading:
    expressions = Expressions(declared)
    if declared.syntax.find_uses is not None:
        declared.syntax.find_uses(expressions, marks)
    uses = find_uses(expressions, marks)
    packed_uses, use_offsets = uses.pack()
    definitions = tuple([_definition(draft, expressions) for draft in declared.drafts])
    exports = {name: expressions.bound(binding) for name, binding in declared.exports.items()}
    if declared.syntax.exports_everything:
        for name, bindings in declared.scopes.top.names.items():
            exports[name.decode("utf-8", "replace")] = expressions.bound(principal(bindings))
    strings = read_strings(expressions, roots, language)
    wiring = read_wiring(expressions, roots, language)
    imports = declared.imports
    if language.erases_type_imports:
        imports = _mark_erased(declared, uses.only_in_types())
    extensions = tuple((expressions.term(node), number) for node, number in declared.extensions)
    names, terms = declared.terms.pack()
    local_offsets = array("i", declared.locals).tobytes()
    defining_offsets = array("i", declared.defining).tobytes()
    return Reading(
        extensions=extensions,
        definitions=definitions,
        imports=tuple(imports),
        exports=exports,
        notes=declared.notes.frozen(),
        test_lines=tuple(declared.test_lines),
        names=names,
        terms=terms,
        positions=Positions(packed_uses, use_offsets, local_offsets, defining_offsets),
        strings=strings,
        wiring=wiring,
    )


def _definition(draft: Draft, expressions: Expressions) -> Definition:
    value = UNKNOWN
    if len(draft.origins) == 1:
        value = expressions.origin(draft.origins[0])
    elif draft.origins:
        # Declared types come first: they outrank whatever was assigned or returned.
        typed = [it for it in draft.origins if it.type is not None]
        others = [it for it in draft.origins if it.type is None]
        value = expressions.terms.either(_any(typed, expressions), _any(others, expressions))
    members = None
    if draft.members:
        members = {
            name.decode("utf-8", "replace"): binding.term or expressions.bound(binding)
            for name, binding in draft.members.items()
        }
    if draft.hidden:
        hidden = {key.decode(): _any(it, expressions) for key, it in draft.hidden.items()}
        members = (members or {}) | hidden
    if draft.overloads and len(draft.overloads) > 1:
        members = members or {}
        for shape, fitting in results(expressions.declared.source, draft.overloads):
            if (result := _any(fitting, expressions)) != value:
                members[(RESULT % shape).decode()] = result
    return Definition(
        draft.name,
        draft.path,
        VARIABLE if draft.sites[0][0] == "property" else draft.nature,
        tuple(draft.sites),
        draft.parent,
        value,
        UNKNOWN if draft.alias is None else expressions.typed(draft.alias),
        draft.is_type,
        tuple(map(expressions.term, draft.bases)) if draft.bases else (),
        members,
    )


def _any(origins: list[Origin], expressions: Expressions) -> int:
    terms = dict.fromkeys(map(expressions.origin, origins[:_ORIGINS_READ]))
    return reduce(expressions.terms.any_of, terms, UNKNOWN)


def _mark_erased(declared: Declarer, only_in_types: list[int]) -> list[Import]:
    """Mark as type-only each import whose name is used in types and nowhere else."""
    imports = list(declared.imports)
    for term in only_in_types:
        operation, number = declared.terms.parts(term)
        if operation == IMPORT:
            imports[number] = replace(imports[number], type_only=True)
    return imports
