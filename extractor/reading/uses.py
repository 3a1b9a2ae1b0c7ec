"""Find the uses in one file: each name that may mean a definition, with its line and role."""

from __future__ import annotations

from functools import partial
from operator import attrgetter

from thrice.extractor.native.core import Uses
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Marks
from thrice.extractor.reading.records import AS_CALLEE, AS_CONSTRUCTOR
from thrice.extractor.reading.scopes import look_up

_ROLES = (("role.call", AS_CALLEE), ("role.construct", AS_CONSTRUCTOR))
_START, _END, _SPAN = map(attrgetter, ("start_byte", "end_byte", "byte_range"))


def find_uses(expressions: Expressions, marks: Marks) -> Uses:
    declared = expressions.declared
    for key, role in _ROLES:
        declared.roles.update(dict.fromkeys(map(_END, marks[key]), role))
    types = sorted([*map(_SPAN, marks["role.type"]), *declared.type_regions])
    uses = Uses(expressions, declared, declared.roles, declared.locals, types)
    declared.claimed.update(map(_START, marks["use.none"]))
    # Inner expressions first, so that a long chain never recurses.
    uses.add_members(sorted(marks["use.member"], key=_END))
    uses.add_names(marks["use.name"], False)
    uses.add_names(marks["use.type"], True)
    for offset, late, role in declared.late_uses:
        if term := late(expressions):
            uses.add(offset, term, role)
    uses.add_all(declared.extra_uses, partial(_add_path, uses, expressions))
    return uses


def _add_path(
    uses: Uses, expressions: Expressions, offset: int, steps: AccessPath, role: int
) -> None:
    first, scope = steps[0], expressions.declared.scopes.at(offset)
    binding = look_up(scope, first, offset) if isinstance(first, bytes) else None
    is_local = binding is not None and not binding.is_linked
    for length in range(1 + is_local, len(steps) + 1):
        at = offset + sum(len(it) + 1 for it in steps[: length - 1] if isinstance(it, bytes))
        uses.add(at, expressions.path(steps[:length], offset), role)
