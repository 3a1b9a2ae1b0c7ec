; A name's meaning depends on the `open`s before it, so every capture is a hook.

[(namespace) (named_module) (module_defn)] @hook.module
(module_abbrev) @hook.abbreviation
(import_decl) @hook.open
(fsi_directive_decl) @hook.load

(type_definition) @hook.types
(exception_definition) @hook.exception
[(anon_type_defn) (record_type_defn) (union_type_defn) (enum_type_defn) (type_abbrev_defn)
 (interface_type_defn) (delegate_type_defn) (type_extension)] @hook.type
[(class_inherits_decl) (interface_implementation)] @hook.base
(member_defn) @hook.member

(declaration_expression) @hook.declaration
(function_or_value_defn) @hook.let
[(function_declaration_left) (value_declaration_left)] @hook.body
[(fun_expression) (for_expression) (rule) (property_accessor)] @hook.binder
(brace_expression) @hook.braces

(application_expression) @hook.application
(dot_expression) @hook.dot
(infix_op) @hook.operator
(long_identifier_or_op) @hook.value
(long_identifier) @hook.type_name
