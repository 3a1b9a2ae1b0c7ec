; The package

(package_clause) @hook.package
(import_spec) @hook.import

; Definitions and scopes

(function_declaration) @hook.function
(method_declaration) @hook.method
(method_elem) @hook.required_method
(func_literal) @scope.body.closure
(func_literal) @hook.closure
(type_spec) @hook.type
(type_alias) @hook.alias
[(struct_type) (interface_type)] @hook.unnamed_type
(field_declaration) @hook.field
[
  (block)
  (if_statement)
  (for_statement)
  (expression_switch_statement)
  (type_switch_statement)
  (expression_case)
  (type_case)
  (default_case)
  (communication_case)
] @scope.block

; Variables

[(var_spec) (const_spec)] @hook.variables
[(short_var_declaration) (receive_statement)] @hook.short_variables
(range_clause) @hook.range
(type_switch_statement) @hook.type_switch

; Uses

(identifier) @use.name
(type_identifier) @use.type
[(selector_expression) (qualified_type)] @use.member
(qualified_type) @role.type
(function_type) @hook.function_type
(call_expression function: (_) @role.call)
; The grammar reads `f[T](x)` as a conversion.
(type_conversion_expression type: (generic_type type: (_) @role.call))
(composite_literal) @hook.literal
