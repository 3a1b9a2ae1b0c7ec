; A bare name may be a local, a member of any enclosing type, a type or a namespace, so every
; capture is a hook.

[(namespace_declaration) (file_scoped_namespace_declaration)] @hook.namespace
(using_directive) @hook.using
[
  (class_declaration)
  (struct_declaration)
  (interface_declaration)
  (record_declaration)
  (enum_declaration)
  (delegate_declaration)
] @hook.type
[
  (method_declaration)
  (local_function_statement)
  (constructor_declaration)
  (destructor_declaration)
  (operator_declaration)
  (conversion_operator_declaration)
] @hook.function
[
  (property_declaration)
  (indexer_declaration)
  (event_declaration)
  (enum_member_declaration)
] @hook.property
(variable_declaration) @hook.variables

[
  (block)
  (for_statement)
  (using_statement)
  (catch_clause)
  (switch_expression_arm)
  (query_expression)
  (extension_declaration)
] @hook.block
(foreach_statement) @hook.loop
[(lambda_expression) (anonymous_method_expression)] @hook.closure
[
  (declaration_expression)
  (declaration_pattern)
  (recursive_pattern)
  (var_pattern)
  (catch_declaration)
  (receiver_parameter)
  (from_clause)
  (let_clause)
  (join_clause)
  (join_into_clause)
  (parenthesized_variable_designation)
] @hook.local

[(member_access_expression) (member_binding_expression) (qualified_name)] @hook.member
(implicit_object_creation_expression) @hook.new
(identifier) @hook.name
