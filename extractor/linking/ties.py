"""The facts that tie declarations together where no use does: twins, and unstated overrides."""

from __future__ import annotations

from collections.abc import Iterator

from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.referents import Module, Referent, Symbol
from thrice.extractor.model.facts import ModuleFact, RelationFact
from thrice.extractor.reading.records import CLASS

# The kind of a fact, its line and name, and the two ids.
_Tie = tuple[str, int, str, str, str]


def ties_in(linker: Linker, module: Module, file: ModuleFact) -> list[RelationFact]:
    ties = (*_twins(linker, module), *_overrides(linker, module), *_likely(linker, module))
    return [
        RelationFact(kind, file.language, file.file, line, name, one, other, file.test)
        for kind, line, name, one, other in dict.fromkeys(ties)
    ]


def _twins(linker: Linker, module: Module) -> Iterator[_Tie]:
    for file, top in module.resolver.twins(module.path):
        if (other := linker.modules.get(file)) is None:
            continue
        theirs = {it.path for it in other.reading.definitions if it.sites}
        for it in module.reading.definitions:
            if it.sites and it.path in theirs and top in ("", it.path.partition(".")[0]):
                yield (
                    "twin",
                    it.sites[0][1],
                    it.name,
                    f"{module.path}:{it.path}",
                    f"{file}:{it.path}",
                )


def _overrides(linker: Linker, module: Module) -> Iterator[_Tie]:
    """Those that no `inheritance` fact implies: in an anonymous class, or in a type's part."""
    definitions = module.reading.definitions
    anonymous = {number for number, it in enumerate(definitions) if it.name == "<anonymous>"}
    members: list[tuple[Referent, int]] = [
        (linker.symbol(module, it.parent), number)
        for number, it in enumerate(definitions if anonymous else ())
        if it.parent in anonymous
    ]
    if module.resolver.parts_override:
        added = module.reading.extensions
        members += [(linker.value(linker.resolve(module, term)), it) for term, it in added]
    for holder, number in members:
        own = linker.symbol(module, number)
        name, sites = own.definition.name, own.definition.sites
        if isinstance(holder, Symbol) and sites and own.definition.nature != CLASS:
            for base in linker.lineage(holder)[1:]:
                found = _declared_in(linker, base, name) if isinstance(base, Symbol) else None
                if found and found != own:
                    yield "override", sites[0][1], name, own.id, found.id


def _declared_in(linker: Linker, holder: Symbol, name: str) -> Symbol | None:
    term = (holder.definition.members or {}).get(name)
    found = term and linker.resolve(holder.module, term)
    return found if isinstance(found, Symbol) and found.definition.name == name else None


def _likely(linker: Linker, module: Module) -> Iterator[_Tie]:
    for type_name, unit, interface in module.resolver.likely_implementations(module.path):
        holder = linker.resolve(module, module.reading.exports[type_name])
        target = linker.exported(unit, interface)
        if not (isinstance(holder, Symbol) and isinstance(target, Symbol)):
            continue
        for base in (it for it in linker.lineage(target) if isinstance(it, Symbol)):
            for name in base.definition.members or ():
                own, found = linker.member(holder, name), _declared_in(linker, base, name)
                if found and isinstance(own, Symbol) and own != found:
                    yield "override", holder.definition.sites[0][1], name, own.id, found.id
