; The preprocessor. Other directives are gone before parsing.

(preproc_include) @hook.include
[(preproc_def) (preproc_function_def)] @hook.macro

; Definitions and scopes

(function_definition) @hook.function
(type_definition) @hook.typedef
(field_declaration) @hook.field
(parameter_list) @hook.parameters
[(compound_statement) (for_statement)] @scope.block

; Uses

(identifier) @use.name
(type_identifier) @use.type
(field_expression) @hook.member
(call_expression function: (identifier) @role.call)
(compound_literal_expression) @hook.literal
