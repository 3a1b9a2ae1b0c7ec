; Where two nodes can have one range, the outer one's pattern comes first.

[(block) (indented_block) (for_expression)] @scope.block
(package_clause) @hook.package
(package_object) @hook.package_object
[(import_declaration) (export_declaration)] @hook.import

; Definitions

[(class_definition) (trait_definition) (object_definition) (enum_definition)] @hook.class
[(simple_enum_case) (full_enum_case)] @hook.class
(given_definition) @hook.given
(extension_definition) @hook.extension
(instance_expression) @hook.new
(template_body) @hook.anonymous_body
(self_type) @hook.self_type
(class_parameter) @hook.class_parameter
[(function_definition) (function_declaration)] @hook.function
[(val_definition) (var_definition) (val_declaration) (var_declaration)] @hook.variable
(type_definition) @hook.alias

; Locals

[(type_parameters) (type_lambda)] @hook.type_parameters
[(parameter) (binding)] @hook.parameter
[(lambda_expression) (colon_argument)] @hook.lambda
(match_expression) @hook.match
(case_clause) @hook.case
(enumerator) @hook.enumerator
[(access_qualifier) (name_and_type)] @hook.label

; Uses

(call_expression) @hook.call
(arguments) @hook.arguments
[(infix_expression) (postfix_expression)] @hook.operation
[(field_expression) (stable_identifier) (stable_type_identifier) (projected_type)] @use.own.member
(identifier) @use.own.value
(type_identifier) @use.own.type
