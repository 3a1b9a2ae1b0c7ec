(declaration) @hook.cpp_declaration
[(class_specifier) (struct_specifier) (union_specifier) (enum_specifier)] @hook.class
(enumerator) @hook.cpp_enumerator
(namespace_definition) @hook.namespace
[(alias_declaration) (namespace_alias_definition)] @hook.alias
(using_declaration) @hook.using
[(template_declaration) (lambda_expression) (catch_clause)] @hook.headed_block
[(if_statement) (while_statement) (for_range_loop)] @scope.block
(for_range_loop) @hook.range

(qualified_identifier) @hook.qualified
(field_initializer) @hook.initializer
(new_expression) @hook.new
(call_expression function: (template_function name: (_) @role.call))
