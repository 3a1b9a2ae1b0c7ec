(program) @hook.program

; Definitions and scopes

[(function_declaration) (generator_function_declaration) (method_definition)] @define.function
(class_declaration) @define.class
[(function_expression) (generator_function)] @scope.body.function
(arrow_function) @scope.body.closure
(class) @scope.body.class
(object) @scope.body.object
[
  (statement_block)
  (switch_body)
  (for_statement)
  (for_in_statement)
  (catch_clause)
] @scope.block

; Bindings

(method_definition) @hook.method
(formal_parameters . (_)) @hook.parameters
(arrow_function parameter: (_) @hook.parameters)
[(lexical_declaration) (variable_declaration)] @hook.variables
(for_in_statement) @hook.loop
(catch_clause) @hook.catch
(return_statement) @flow.return

; Modules

(import_statement) @hook.import
(export_statement) @hook.export
[(import) (arguments . (string) .)] @hook.load

; Uses

[(identifier) (shorthand_property_identifier)] @use.name
(member_expression) @use.member
(call_expression function: (_) @role.call)
(new_expression constructor: (_) @role.construct)
