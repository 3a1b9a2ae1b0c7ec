[(comment) (documentation_comment) (script_tag)] @role.comment
(string_literal) @role.string
(type_arguments) @role.generic
(type_identifier) @use.type

; The grammar puts a signature beside its body, so members are found from what holds them.
[
  (program) (class_body) (extension_body) (enum_body)
  (import_or_export) (part_directive) (part_of_directive) (library_name)
  (class_definition) (mixin_declaration) (enum_declaration) (enum_constant) (type_alias)
  (extension_declaration) (extension_type_declaration)
  (lambda_expression) (function_expression) (typed_identifier) (record_type_field)
  (block) (if_statement) (type_test) (for_statement) (for_element) (for_loop_parts) (catch_clause)
  (switch_statement_case) (switch_expression_case)
  (initialized_variable_definition) (pattern_variable_declaration) (variable_pattern)
] @hook.declare
(ERROR) @hook.declare
