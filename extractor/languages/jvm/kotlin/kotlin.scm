; The grammar names almost no fields, so hooks pick the parts out. Where two nodes can have one
; range, the outer one's pattern comes first.

(statements) @scope.block
(package_header) @hook.kotlin_package
(import_header) @hook.kotlin_import
(file_annotation) @hook.kotlin_file_annotation

; Definitions and scopes

[(class_declaration) (object_declaration) (companion_object)] @hook.kotlin_class
(object_literal) @hook.kotlin_object
(class_body) @hook.anonymous_body
[(delegation_specifier) (anonymous_initializer)] @hook.kotlin_initializer
(class_parameter) @hook.kotlin_class_parameter
(enum_entry) @hook.kotlin_entry
(type_alias) @hook.kotlin_alias
(function_declaration) @hook.kotlin_function
(secondary_constructor) @hook.kotlin_constructor
(property_declaration) @hook.kotlin_property
[(getter) (setter)] @hook.kotlin_accessor
(anonymous_function) @scope.block
(lambda_literal) @hook.kotlin_lambda
(for_statement) @hook.kotlin_loop
(catch_block) @hook.kotlin_catch
(when_expression) @hook.kotlin_when

; Locals

(type_parameters) @hook.kotlin_type_parameters
(function_value_parameters) @hook.kotlin_parameters
(function_type_parameters) @hook.kotlin_parameter_labels

; Uses

(call_expression) @hook.kotlin_call
(check_expression) @hook.kotlin_test
(type_test) @hook.kotlin_case
(value_argument . (simple_identifier) @hook.kotlin_label . "=")
(infix_expression) @hook.kotlin_infix
(navigation_expression) @use.own.kotlin_member
(directly_assignable_expression) @hook.kotlin_target
(callable_reference) @hook.kotlin_reference
(this_expression (type_identifier) @use.own.kotlin_label)
(label) @use.own.kotlin_label
(user_type) @use.own.kotlin_type
[(simple_identifier) (interpolated_identifier)] @use.own.value
