; No pattern has children: in this grammar, each such pattern is slow to compile.
[(comment) (multiline_comment) (shebang_line)] @role.comment
[(line_string_literal) (multi_line_string_literal) (raw_string_literal) (regex_literal)] @role.string
(type_arguments) @role.generic
(type_identifier) @use.type

[
  (import_declaration) (class_declaration) (protocol_declaration) (enum_entry)
  (typealias_declaration) (associatedtype_declaration)
  (function_declaration) (protocol_function_declaration) (macro_declaration)
  (init_declaration) (deinit_declaration) (subscript_declaration)
  (property_declaration) (protocol_property_declaration)
  (computed_setter) (willset_clause) (didset_clause) (lambda_literal)
  (if_statement) (guard_statement) (while_statement) (repeat_while_statement) (for_statement)
  (do_statement) (catch_block) (switch_statement) (switch_entry)
  (operator_declaration) (precedence_group_declaration) (statement_label)
] @hook.declare
