"""Classes, their members, functions, and the variables in them."""

from thrice.extractor.languages.php.context import (
    CLASSES,
    CONSTANTS,
    FUNCTIONS,
    NAME_NODES,
    Context,
    context_of,
)
from thrice.extractor.languages.php.docs import magic_members, types_in
from thrice.extractor.languages.php.values import class_of, local
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    ANY_OF,
    AS_BASE,
    CLASS,
    ELEMENT,
    FUNCTION,
    INSTANCE,
    LABELLED,
    MANY,
    MEMBER,
    NO_SYMBOL,
    SELF,
    UNKNOWN,
    VARIABLE,
)
from thrice.extractor.reading.scopes import BLOCK, MEMBERS, ROUTINE, Binding, Origin


def _bases(context: Context, clause: Node) -> list[Node]:
    bases = []
    for name in clause.named_children:
        if name.type in NAME_NODES:
            term = class_of(context, name)
            context.declared.claimed.add(name.start_byte)
            context.declared.extra_uses.append((name.start_byte, term, AS_BASE))
            bases.append(context.declared.stand_in(term))
    return bases


def _inherit(context: Context, number: int, node: Node) -> None:
    for clause in node.named_children:
        if clause.type in ("base_clause", "class_interface_clause"):
            bases = _bases(context, clause)
            context.declared.drafts[number].bases += bases
            if bases and clause.type == "base_clause":
                context.parents[number] = context.expressions.term(bases[0])


def class_(declarer: Declarer, node: Node, captures: Captures) -> None:
    context, outer = context_of(declarer), declarer.scopes.current
    declarer.class_(node, captures, node.type.removesuffix("_declaration"))
    number = declarer.scopes.current.symbol
    if declarer.scopes.current is not outer and number != NO_SYMBOL:
        name = context.namespaces[-1].prefix + declarer.drafts[number].name
        context.publish(CLASSES, name, number)
        _inherit(context, number, node)
        if any(child.type == "abstract_modifier" for child in node.children):
            own = declarer.drafts[number].name
            declarer.notes.add("abstract", own)
        if doc := context.doc_of(node):
            _magic(context, number, doc)


def _magic(context: Context, home: int, doc: Node) -> None:
    declared = context.declared
    for name, offset, term in magic_members(context, doc):
        nature, kind = (VARIABLE, "field") if name.startswith(b"$") else (FUNCTION, "method")
        number = declared.define(name, nature, kind, offset, parent=home, home=home)
        declared.drafts[number].origins.append(Origin(None, context.declared.stand_in(term)))
        declared.drafts[home].members[name] = declared.binding_of(number)


def anonymous_class(declarer: Declarer, body: Node, captures: Captures) -> None:
    """Its scope is only the body, since the constructor's arguments belong outside."""
    node, owner = body.parent, declarer.scopes.current.owner
    if node is not None and (scope := declarer.enter(MEMBERS, body)):
        number = declarer.define(
            b"anonymous", CLASS, "class", node.start_byte, parent=owner, home=-node.id
        )
        scope.symbol = scope.owner = number
        scope.receiver = declarer.terms.add(SELF, number)
        declarer.settled[node.id] = declarer.drafts[number].term
        _inherit(context_of(declarer), number, node)


def traits(declarer: Declarer, node: Node, captures: Captures) -> None:
    context, scope = context_of(declarer), declarer.scopes.current
    if scope.sort != MEMBERS or scope.symbol == NO_SYMBOL:
        return
    draft = declarer.drafts[scope.symbol]
    # A trait's methods override the parent's.
    draft.bases[:0] = _bases(context, node)
    for rules in node.named_children:
        for rule in rules.named_children if rules.type == "use_list" else ():
            if rule.named_child_count < 2:
                continue
            method, *_, last = rule.named_children
            if method.type == "name":
                name = declarer.text(method)
                term = UNKNOWN
                for trait in node.named_children[:-1]:
                    own = declarer.terms.add(MEMBER, class_of(context, trait), name)
                    term = declarer.terms.either(term, own)
            else:
                name = declarer.text(method).rpartition(b":")[2]
                term = context.expressions.term(method)
            if rule.type == "use_instead_of_clause":
                draft.members.setdefault(name, Binding(0, term))
            elif last.type == "name":
                draft.members.setdefault(declarer.text(last), Binding(0, term))


def _best(context: Context, declared: Node | None, documented: int) -> int:
    """A declared class outranks the comment, and the comment outranks `array`."""
    term = context.expressions.term(declared)
    is_class = context.terms.parts(term)[0] in (INSTANCE, SELF, ANY_OF)
    if is_class and context.terms.parts(documented)[0] != SELF:
        return term
    return documented or term


def function(declarer: Declarer, node: Node, captures: Captures) -> None:
    context, outer = context_of(declarer), declarer.scopes.current
    doc = context.doc_of(node)
    declarer.function(node, captures, "")
    number = declarer.scopes.current.symbol
    if declarer.scopes.current is outer or number == NO_SYMBOL:
        return
    draft = declarer.drafts[number]
    if node.type == "function_definition":
        context.publish(FUNCTIONS, context.namespaces[-1].prefix + draft.name, number)
    documented = next(iter(types_in(context, doc, b"return").values()), UNKNOWN)
    result = _best(context, node.child_by_field_name("return_type"), documented)
    draft.origins = [Origin(None, context.declared.stand_in(result))]
    _parameters(context, node, types_in(context, doc, b"param"))


def closure(declarer: Declarer, node: Node, captures: Captures) -> None:
    context, outer = context_of(declarer), declarer.scopes.current
    scope = declarer.enter(BLOCK if node.type == "arrow_function" else ROUTINE, node)
    if scope is None:
        return
    for clause in node.named_children:
        if clause.type == "anonymous_function_use_clause":
            for variable in clause.named_children:
                name = declarer.text(variable).lstrip(b"& ")
                term = local(context.expressions, outer, name, node.start_byte)
                declarer.bind(scope, name, Binding(0, term))
    _parameters(context, node, types_in(context, context.doc_of(node), b"param"))


def _parameters(context: Context, function: Node, documented: dict[bytes, int]) -> None:
    declared, listed = context.declared, function.child_by_field_name("parameters")
    for parameter in listed.named_children if listed is not None else ():
        name = parameter.child_by_field_name("name")
        if name is None:
            continue
        text = declared.text(name).lstrip(b"& ")
        term = _best(context, parameter.child_by_field_name("type"), documented.get(text, UNKNOWN))
        if parameter.type == "variadic_parameter":
            term = context.terms.apply(MANY, term)
        elif parameter.type == "property_promotion_parameter":
            _member(context, text, name.start_byte, context.declared.stand_in(term))
            _offer_label(context, text, name.start_byte)
        declared.bind(declared.scopes.current, text, Binding(0, term))


def _offer_label(context: Context, name: bytes, offset: int) -> None:
    """The `x` of `new Point(x: 1)` is the property that the constructor promotes."""
    if (home := context.class_at(offset)) != NO_SYMBOL:
        members = context.declared.drafts[home].members
        if name in members:
            members[name.removeprefix(b"$") + LABELLED.encode()] = members[name]


def _member(context: Context, name: bytes, offset: int, value: Node | None) -> None:
    declared, home = context.declared, context.class_at(offset)
    if home != NO_SYMBOL and name:
        number = declared.define(name, VARIABLE, "field", offset, parent=home, home=home)
        declared.drafts[number].origins.append(Origin(None, value))
        declared.drafts[home].members[name] = declared.binding_of(number)


def property_(declarer: Declarer, node: Node, captures: Captures) -> None:
    context = context_of(declarer)
    documented = next(iter(types_in(context, context.doc_of(node), b"var").values()), UNKNOWN)
    term = _best(context, node.child_by_field_name("type"), documented)
    for element in node.named_children:
        if element.type == "property_element" and (name := first_named(element)):
            _member(context, declarer.text(name), name.start_byte, context.declared.stand_in(term))


def define_constant(context: Context, full_name: str, offset: int) -> None:
    declared, name = context.declared, full_name.rpartition("\\")[2].encode()
    number = declared.define(name, VARIABLE, "variable", offset, parent=NO_SYMBOL, home=NO_SYMBOL)
    context.publish(CONSTANTS, full_name, number)


def constant(declarer: Declarer, node: Node, captures: Captures) -> None:
    context, scope = context_of(declarer), declarer.scopes.current
    if node.type == "enum_case":
        if name := node.child_by_field_name("name"):
            case = context.declared.stand_in(scope.receiver)
            _member(context, declarer.claim(name), name.start_byte, case)
        return
    for element in node.named_children:
        if element.type == "const_element" and (name := first_named(element)):
            text, offset = declarer.claim(name), name.start_byte
            if scope.sort == MEMBERS:
                _member(context, text, offset, element.named_children[-1])
            else:
                prefix = context.namespaces[-1].prefix
                define_constant(context, prefix + declarer.string(name), offset)


def _bind(context: Context, statement: Node, target: Node, origin: Origin, at: int) -> None:
    declared, hints = context.declared, types_in(context, context.doc_of(statement), b"var")
    pending = [(target, origin)]
    while pending:
        node, origin = pending.pop()
        if node.type == "variable_name":
            name = declared.text(node)
            hint = hints.get(name) or (hints.get(b"") if node is target else None)
            declared.bind(declared.scopes.current, name, Binding(at, hint, origin))
        elif node.type in ("list_literal", "by_ref"):
            inner = origin if node.type == "by_ref" else Origin()
            pending += [(child, inner) for child in node.named_children]


def assignment(declarer: Declarer, node: Node, captures: Captures) -> None:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    operator, context = node.child_by_field_name("operator"), context_of(declarer)
    if target is None or (operator is not None and operator.type != "??="):
        return
    if target.type in ("variable_name", "list_literal"):
        origin = Origin(None, value if operator is None else node)
        _bind(context, node, target, origin, node.end_byte)
        return
    holder, _, name = declarer.text(target).replace(b"::$", b"->").partition(b"->")
    if (
        holder in (b"$this", b"self", b"static")
        and (home := context.class_at(node.start_byte)) >= 0
    ):
        # A property with no type has that of what it is given.
        known = declarer.drafts[home].members.get(b"$" + name)
        if known is not None and known.term:
            declarer.drafts[declarer.terms.parts(known.term)[1]].origins.append(Origin(None, value))


def foreach(declarer: Declarer, node: Node, captures: Captures) -> None:
    parts = [child for child in node.named_children if child.type != "comment"]
    if len(parts) < 2:
        return
    context, target = context_of(declarer), parts[1]
    at = target.end_byte
    if target.type == "pair" and target.named_child_count > 1:
        key, *_, target = target.named_children
        _bind(context, key, key, Origin(), at)
    _bind(context, node, target, Origin(None, parts[0], (ELEMENT,)), at)


def catch(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, types = node.child_by_field_name("name"), node.child_by_field_name("type")
    if name is not None and types is not None:
        _bind(context_of(declarer), node, name, Origin(None, first_named(types)), name.end_byte)
