"""Find the uses in one file: each name that may mean a definition, with its line and role."""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from operator import attrgetter, itemgetter
from struct import pack

from tree_sitter import Node

from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_TYPE,
    AS_VALUE,
    MEMBER,
)
from thrice.extractor.reading.scopes import Origin, look_up

_ROLES = (("role.call", AS_CALLEE), ("role.construct", AS_CONSTRUCTOR))


class Uses:
    def __init__(self, expressions: Expressions, marks: Mapping[str, list[Node]]) -> None:
        self._expressions = expressions
        self._declared = expressions.declared
        self._marks = marks
        self._roles = self._declared.roles
        self._roles.update({node.end_byte: role for key, role in _ROLES for node in marks[key]})
        regions = [(node.start_byte, node.end_byte) for node in marks["role.type"]]
        regions = sorted(regions + self._declared.type_regions)
        self._type_starts = [start for start, _ in regions]
        self._type_ends = list(accumulate((end for _, end in regions), max))
        self._found: list[tuple[int, int, int]] = []
        # The terms of the names that the running program needs, and of those in types.
        self.as_values: set[int] = set()
        self.as_types: set[int] = set()

    def pack(self) -> bytes:
        self._declared.claimed.update([node.start_byte for node in self._marks["use.none"]])
        self._members()
        self._names(self._marks["use.name"], AS_VALUE)
        self._names(self._marks["use.type"], AS_TYPE)
        self._extras()
        self._found.sort()
        ends, stretch_at = self._declared.line_ends, self._declared.scopes.stretch_at
        packed: list[int] = []
        line = owner = line_end = scope_end = 0
        for offset, term, role in self._found:
            if offset >= line_end:
                line = bisect_right(ends, offset, line) + 1
                line_end = ends[line - 1] if line <= len(ends) else sys.maxsize
            if offset >= scope_end:
                scope, scope_end = stretch_at(offset)
                owner = scope.owner
            packed += (line, term, role, owner)
        return pack(f"{len(packed)}i", *packed)

    def offsets(self) -> bytes:
        """Those of the uses that `pack` gave."""
        return array("i", map(itemgetter(0), self._found)).tobytes()

    def _in_type(self, offset: int) -> bool:
        region = bisect_right(self._type_starts, offset)
        return region > 0 and offset < self._type_ends[region - 1]

    def _members(self) -> None:
        # This repeats the `member` form, because it is the reader's hottest loop.
        declared, term_of, add = self._declared, self._expressions.term, self._declared.terms.add
        source, claimed, settled = declared.source, declared.claimed, declared.settled
        fields, instance_member = declared.syntax.members, declared.syntax.instance_member
        role_at, found, has_types = self._roles.get, self._found, bool(self._type_starts)
        # Inner expressions first, so that a long chain never recurses.
        for node in sorted(self._marks["use.member"], key=attrgetter("end_byte")):
            holder_field, name_field = fields[node.type]
            written = node.child_by_field_name(name_field)
            if written is None:
                continue
            start, end = written.byte_range
            name = source[start:end]
            if start in claimed or not name or name == instance_member:
                continue
            claimed.add(start)
            holder = term_of(node.child_by_field_name(holder_field))
            term = settled[node.id] = add(MEMBER, holder, name)
            role = role_at(end) or (AS_TYPE if has_types and self._in_type(start) else AS_VALUE)
            found.append((start, term, role))

    def _names(self, nodes: list[Node], default_role: int) -> None:
        declared = self._declared
        source, claimed = declared.source, declared.claimed
        fixed, binding_of = self._expressions.fixed.get, self._expressions.binding
        role_at, found, type_starts = self._roles.get, self._found, self._type_starts
        for node in nodes:
            start = node.start_byte
            if start in claimed:
                continue
            end = node.end_byte
            name = source[start:end]
            term = fixed(name)
            if term is None:
                binding = binding_of(name, start)
                term = binding.term
                if not (binding.is_linked and term and name):
                    declared.locals.append(start)
                    continue
            if default_role == AS_TYPE or (type_starts and self._in_type(start)):
                self.as_types.add(term)
                found.append((start, term, role_at(end, AS_TYPE)))
            else:
                self.as_values.add(term)
                found.append((start, term, role_at(end, AS_VALUE)))

    def _extras(self) -> None:
        declared, expressions, found = self._declared, self._expressions, self._found
        for offset, late, role in declared.late_uses:
            if term := late(expressions):
                found.append((offset, term, role))
        for offset, what, role in declared.extra_uses:
            if type(what) is int:
                found.append((offset, what, role))
            elif type(what) is Origin:
                is_plain = what.type is None and not what.steps
                term = expressions.term(what.value) if is_plain else expressions.origin(what)
                found.append((offset, term, role))
            elif type(what) is tuple:
                self._path(offset, what, role)

    def _path(self, offset: int, steps: AccessPath, role: int) -> None:
        first, scope = steps[0], self._declared.scopes.at(offset)
        binding = look_up(scope, first, offset) if isinstance(first, bytes) else None
        is_local = binding is not None and not binding.is_linked
        for length in range(1 + is_local, len(steps) + 1):
            at = offset + sum(len(it) + 1 for it in steps[: length - 1] if isinstance(it, bytes))
            self._found.append((at, self._expressions.path(steps[:length], offset), role))
