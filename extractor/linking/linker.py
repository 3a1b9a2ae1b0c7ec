"""Work out what terms mean, across files, by scope, imports and declared types alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from thrice.extractor.linking import choices
from thrice.extractor.linking.answers import Answers
from thrice.extractor.linking.module_cache import ModuleCache
from thrice.extractor.linking.referents import (
    Bond,
    Container,
    Instance,
    Lineage,
    Module,
    Referent,
    Several,
    Symbol,
    each,
    options_of,
    several,
)
from thrice.extractor.linking.resolver import EXTERNAL, External, Unit
from thrice.extractor.model import limits
from thrice.extractor.reading import records
from thrice.extractor.reading.records import CLASS, FUNCTION, VARIABLE, WHOLE

# How many aliases are looked through.
_HOPS = range(16)
# How many alternatives are tried in a loop. Any more take a level of depth.
_ALTERNATIVES = range(256)


class Linker(Answers):
    def __init__(
        self, modules: Mapping[str, Module], cache: ModuleCache, extending: Iterable[Module]
    ) -> None:
        """`extending` are the modules that add members to types, in path order."""
        super().__init__(cache)
        self.modules = modules
        # Each export that a resolver gave for another name, and that name.
        self.renamed: set[tuple[str, str]] = set()
        # The exports that were looked for in a file, where its resolver wants that known.
        self.asked: set[tuple[str, str]] = set()
        # The language folders whose exports another's files have looked into.
        self.visited: set[str] = set()
        self._choosing: list[tuple[int, Several]] = []
        self._unwrapping: list[tuple[Unit, str]] = []
        self._is_extending = True
        for module in extending:
            for term, number in module.reading.extensions:
                member = self.symbol(module, number)
                holder = self.value(self.resolve(module, term))
                for it in options_of(holder):
                    if isinstance(it, Symbol) and it.module.resolver is module.resolver:
                        choices.extend(it, member)
                self._forget_provisional()
                self._retried.clear()
        self._is_extending = False
        # Then one extension can decide where another goes, without any name in common.
        self.has_deep_extensions = self.is_near_limit()

    def _evaluate(self, module: Module, operation: int, first: int, second: int) -> Referent:
        if operation == records.IMPORT:
            wanted = module.reading.imports[first]
            unit = module.resolver.resolve(module.path, wanted.specifier)
            if isinstance(unit, Unit) and wanted.name:
                return self.exported(unit, wanted.name)
            return unit
        if operation == records.GLOBAL:
            return self._global(module, module.reading.names[second])
        if operation == records.CALL:
            return self._call(module, first, second)
        if operation == records.CONSTANT:
            return EXTERNAL if first == records.LITERAL else None
        if operation == records.SELF:
            return Instance(self.symbol(module, first))
        if operation == records.EITHER:
            return self._either(module, first, second)
        if operation == records.OR_ELSE:
            return self.resolve(module, first) or self.resolve(module, second)
        if operation == records.OR_INSIDE:
            found = self.resolve(module, first)
            if found is None or found is EXTERNAL:
                return self.resolve(module, second) or found
            return found
        if operation >= records.ANY_OF and operation != records.YIELDED:
            return choices.choose(self, module, operation, first, second)
        return self._derive(operation, self.resolve(module, first))

    def _derive(self, operation: int, operand: Referent) -> Referent:
        if operation == records.INSTANCE:
            return self._instance(operand)
        if operation in (records.MANY, records.KEYED):
            return Container(operand, operation == records.KEYED)
        if operand is None or operand is EXTERNAL:
            return None
        value = self.value(operand)
        if type(value) is Several:
            return each(value, partial(self._derive, operation))
        if operation == records.SUPER:
            owner = value.of if isinstance(value, Instance) else value
            return Instance(owner, skip=1) if isinstance(owner, Symbol) else None
        if isinstance(value, Container):
            if value.is_keyed and operation == records.YIELDED:
                return value
            return None if value.is_keyed and operation == records.ELEMENT else value.item
        if isinstance(value, Instance) and (element := value.of.module.resolver.element_type):
            found = self.member(value, element)
            return self._instance(found) if isinstance(found, Symbol) else None
        # `Box[int]` is still the class Box.
        is_class = isinstance(value, Symbol) and value.definition.nature == CLASS
        return value if is_class and operation == records.ITEM else None

    def _either(self, module: Module, first: int, second: int) -> Referent:
        terms, otherwise = module.terms, None
        for _ in _ALTERNATIVES:
            if (one := self.resolve(module, first)) is not None:
                one = self.value(one)
                if one is not None and (
                    one is not EXTERNAL or terms[3 * first] == records.INSTANCE
                ):
                    return one
                otherwise = otherwise or one
            rest = second
            if terms[3 * rest] != records.EITHER:
                break
            first, second = terms[3 * rest + 1], terms[3 * rest + 2]
        return self.value(self.resolve(module, rest)) or otherwise

    def named(self, referent: Referent) -> Referent:
        """A module that is one value, as after `module.exports = f`, stands for that value."""
        for _ in _HOPS:
            if not isinstance(referent, Unit) or len(referent.files) != 1:
                break
            module = self.modules.get(referent.files[0])
            if module is None or WHOLE not in module.reading.exports:
                break
            if module.resolver is not referent.resolver:
                self.visited.add(module.language.folder)
            referent = self.resolve(module, module.reading.exports[WHOLE])
        return referent

    def value(self, referent: Referent) -> Referent:
        """Look through variables to what they hold."""
        if referent is None or referent is EXTERNAL or type(referent) is Instance:
            return referent
        for _ in _HOPS:
            if isinstance(referent, Unit):
                referent = self.named(referent)
            if not isinstance(referent, Symbol):
                return self._each(referent, self.value) if type(referent) is Several else referent
            definition = referent.definition
            if definition.nature != VARIABLE or definition.members:
                return referent
            referent = self.resolve(referent.module, definition.value)
        return None

    def _each(self, choice: Several, step: Callable[[Referent], Referent]) -> Referent:
        """For a step that may lead back to the choice, as variables that hold each other do."""
        # Only the choices since the last term count, so that no term's answer depends on its asker.
        key = (self._depth - len(self._choosing), choice)
        if key in self._choosing or not self._descend():
            return None
        self._choosing.append(key)
        found = each(choice, step)
        self._depth -= 1
        self._choosing.pop()
        return found

    def _instance(self, referent: Referent) -> Referent:
        if referent is None or referent is EXTERNAL:
            return referent
        if type(referent) is not Symbol:
            referent = self.named(referent)
        if isinstance(referent, Symbol):
            if referent.definition.alias:
                return self.resolve(referent.module, referent.definition.alias)
            if not referent.definition.is_type:
                referent = self.value(referent)
        if isinstance(referent, Symbol):
            return Instance(referent)
        if type(referent) is Several:
            return self._each(referent, self._instance)
        # A type parameter already stands for a value of its bound.
        return None if isinstance(referent, Unit) else referent

    def _call(self, module: Module, callee: int, count: int) -> Referent:
        named = self.resolve(module, callee)
        if named is None or named is EXTERNAL:
            return None
        function = self.value(named)
        if (
            count
            and type(named) is Symbol
            and function is not named
            and _is_respelled(module, callee, named)
        ):
            return function
        if type(function) is Several:
            return each(function, partial(self._result, module, callee, count))
        return self._result(module, callee, count, function)

    def _result(self, module: Module, callee: int, count: int, function: Referent) -> Referent:
        if not isinstance(function, Symbol):
            return None
        definition = function.definition
        if definition.nature != FUNCTION:
            return Instance(function) if definition.nature == CLASS else None
        if module.terms[3 * callee] == records.MEMBER and _returns_receiver(function):
            receiver = self.value(self.resolve(module, module.terms[3 * callee + 1]))
            if isinstance(receiver, Instance):
                return Instance(receiver.of)
        result = definition.value
        if count and definition.members:
            result = definition.members.get((records.RESULT % count).decode(), result)
        return self.value(self.resolve(function.module, result))

    def member(self, holder: Referent, name: str) -> Referent:
        for _ in _HOPS:
            if type(holder) is Instance:
                symbol, skip = holder.of, holder.skip
            elif type(holder) is Symbol:
                symbol, skip = holder, 0
            elif isinstance(holder, Unit):
                return self.exported(holder, name)
            elif type(holder) is Several:
                return self._each(holder, partial(self.member, name=name))
            else:
                return None if holder is None else EXTERNAL
            definition = symbol.definition
            if definition.nature != VARIABLE or (definition.is_type and symbol is not holder):
                return self.inherited(symbol, name, skip)
            if definition.members and name in definition.members:
                return self.resolve(symbol.module, definition.members[name])
            holder = self.resolve(symbol.module, definition.value)
        return None

    def inherited(self, symbol: Symbol, name: str, skip: int) -> Referent:
        # While members are still being added, no answer about one is final.
        self._cuts += self._is_extending
        otherwise: Referent = None
        lineage = self.lineage(symbol) if symbol.definition.bases else (symbol,)
        for ancestor in lineage[skip:]:
            if ancestor is EXTERNAL:
                otherwise = EXTERNAL
            elif (members := ancestor.definition.members) and name in members:
                return self.resolve(ancestor.module, members[name])
            elif (added := ancestor.module.extensions) and name in added.get(ancestor.number, ()):
                return added[ancestor.number][name]
        if symbol.module.resolver.folds_case:
            for ancestor in lineage[skip:]:
                if isinstance(ancestor, Symbol):
                    members = ancestor.definition.members
                    if found := self._in_any_case(ancestor.module, members or {}, name):
                        return found
        return otherwise

    def _in_any_case(self, module: Module, terms: Mapping[str, int], name: str) -> Referent:
        """Only functions and types are found so."""
        folded = name.lower()
        for written, term in terms.items():
            if written.lower() == folded:
                found = self.resolve(module, term)
                if isinstance(found, Symbol) and found.definition.nature != VARIABLE:
                    return found
        return None

    def _find_lineage(self, symbol: Symbol) -> Lineage:
        is_by_distance = symbol.module.resolver.nearest_base_wins
        return self._by_distance(symbol) if is_by_distance else self._as_listed(symbol)

    def _as_listed(self, symbol: Symbol) -> Lineage:
        """A shared base comes after all that derive from it, so the order is built backwards.

        It asks for no other lineage. Classes that derive from each other then make no cycle.
        """
        backwards: list[Symbol | External] = []
        seen, pending = {symbol.id}, [(symbol, self._bases(symbol))]
        while pending:
            derived, bases = pending[-1]
            if not bases:
                backwards.append(derived)
                pending.pop()
            elif (base := bases.pop()) is EXTERNAL:
                if "" not in seen:
                    seen.add("")
                    backwards.append(base)
            elif base.id not in seen and len(pending) < limits.LINK_DEPTH:
                seen.add(base.id)
                pending.append((base, self._bases(base)))
        return tuple(reversed(backwards))

    def _bases(self, symbol: Symbol) -> list[Symbol | External]:
        found: list[Symbol | External] = []
        for term in symbol.definition.bases:
            for it in options_of(self._instance(self.resolve(symbol.module, term))):
                if isinstance(it, Instance):
                    found.append(it.of)
                elif it is EXTERNAL:
                    found.append(it)
        return found

    def _by_distance(self, symbol: Symbol) -> Lineage:
        order: list[Symbol | External] = [symbol]
        for derived in order:
            if isinstance(derived, Symbol) and len(order) < limits.LINK_DEPTH:
                for term in derived.definition.bases:
                    base = self._instance(self.resolve(derived.module, term))
                    found = base.of if isinstance(base, Instance) else base
                    if isinstance(found, Symbol | External) and found not in order:
                        order.append(found)
        return tuple(order)

    def _global(self, module: Module, name: str) -> Referent:
        found = self._search(module.ambient, name) if module.ambient else None
        if found is None and (implied := module.resolver.implied(module.path, name)):
            unit, there = implied
            if there and there != name and not _end_alike(there, name):
                self.renamed.add((there, name))
            found = self.exported(unit, there) if there and isinstance(unit, Unit) else unit
        if found is None and module.resolver.is_builtin(name):
            return EXTERNAL
        return found

    def _find_export(self, unit: Unit, name: str) -> Referent:
        modules = [self.modules[file] for file in unit.files if file in self.modules]
        for module in modules:
            if module.resolver is not unit.resolver:
                self.visited.add(module.language.folder)
            if module.resolver.exports_are_asked_for:
                self.asked.add((module.path, name))
            term = module.reading.exports.get(name)
            if term is not None and (found := self.resolve(module, term)) is not None:
                return found
        for module in modules if unit.resolver.folds_case else ():
            if found := self._in_any_case(module, module.reading.exports, name):
                return found
        starred = self._search([star for module in modules for star in module.stars], name)
        if starred is not None and starred is not EXTERNAL:
            return starred
        whole = self.named(unit)
        if whole is not unit and (unit, name) in self._unwrapping:
            self._cuts += 1
        elif whole is not unit and self._descend():
            self._unwrapping.append((unit, name))
            found = self.member(whole, name)
            self._unwrapping.pop()
            self._depth -= 1
            if isinstance(found, Symbol | Unit):
                return found
        return unit.resolver.fallback(unit, name) or starred

    def _search(self, units: Sequence[Unit | External], name: str) -> Referent:
        """Look for a name behind star imports. The last import wins, as it does when they run."""
        otherwise: Referent = None
        pending, seen, twins = list(units), set(), []
        while pending:
            unit = pending.pop()
            if isinstance(unit, External):
                otherwise = EXTERNAL
                continue
            for file in unit.files:
                module = self.modules.get(file)
                if module is None or file in seen:
                    continue
                seen.add(file)
                if module.resolver is not unit.resolver:
                    self.visited.add(module.language.folder)
                if module.resolver.exports_are_asked_for:
                    self.asked.add((file, records.STAR))
                term = module.reading.exports.get(name)
                if term is None and not module.stars:
                    continue
                if module.resolver.passes_star(file, module.reading, name):
                    if term is not None and (found := self.resolve(module, term)) is not None:
                        if not module.resolver.stars_are_twins:
                            return found
                        twins.append(found)
                    else:
                        pending += module.stars
        return several(twins, Bond.TWINS) if twins else otherwise


def _end_alike(export: str, name: str) -> bool:
    """Whether only a scope or a mark sets an export apart from the name that it was found by."""
    last = name.rpartition("\0")[2]
    before = export[-len(last) - 1 : -len(last)]
    return last.isidentifier() and export.endswith(last) and not f"_{before or ' '}".isidentifier()


def _is_respelled(module: Module, callee: int, field: Symbol) -> bool:
    """Whether a field is called by another name, as by a getter that the compiler writes."""
    if module.terms[3 * callee] != records.MEMBER:
        return False
    written = module.reading.names[module.terms[3 * callee + 2]]
    return field.definition.sites[0][0] == "field" and written != field.definition.name


def _returns_receiver(function: Symbol) -> bool:
    terms, term = function.module.terms, function.definition.value
    while terms[3 * term] in (records.EITHER, records.ANY_OF, records.UNION):
        if terms[3 * terms[3 * term + 2]] == records.SELF:
            return True
        term = terms[3 * term + 1]
    return terms[3 * term] == records.SELF
