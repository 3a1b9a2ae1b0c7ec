; Every capture is a hook, so that a macro's arguments can be handled like any other code.

[(function_item) (function_signature_item)] @hook.function
[(struct_item) (union_item) (enum_item) (trait_item) (enum_variant)] @hook.type
[(type_item) (associated_type)] @hook.alias
[(const_item) (static_item) (field_declaration)] @hook.value
(ordered_field_declaration_list) @hook.positions
(impl_item) @hook.implementation
(macro_definition) @hook.macro
(mod_item) @hook.module
(use_declaration) @hook.use
(extern_crate_declaration) @hook.extern_crate
[(attribute_item) (inner_attribute_item)] @hook.attribute

(block) @hook.block
[(type_parameter) (const_parameter)] @hook.type_parameter
(where_predicate) @hook.predicate
(let_declaration) @hook.let
(let_condition) @hook.condition
(for_expression) @hook.loop
(match_arm) @hook.arm
(closure_expression) @hook.closure

(macro_invocation) @hook.invocation
(struct_expression) @hook.construction
(generic_function) @hook.turbofish
(field_expression) @hook.member
[(scoped_identifier) (scoped_type_identifier)] @hook.path
[(identifier) (type_identifier)] @hook.name
[(lifetime) (label) (type_binding)] @hook.label
