; Java keeps fields, methods and types apart, which the shared captures do not: most are hooks.

(package_declaration) @hook.java_package
(import_declaration) @hook.java_import
[(uses_module_directive) (provides_module_directive)] @hook.java_services

; Definitions and scopes

[
  (class_declaration)
  (interface_declaration)
  (enum_declaration)
  (record_declaration)
  (annotation_type_declaration)
] @hook.java_type
[(superclass) (super_interfaces) (extends_interfaces)] @hook.java_bases
[(method_declaration) (annotation_type_element_declaration)] @hook.java_method
[(constructor_declaration) (compact_constructor_declaration)] @hook.java_constructor
[(field_declaration) (constant_declaration)] @hook.java_fields
(enum_constant) @hook.java_constant
(class_body) @hook.anonymous_body
[(block) (for_statement) (catch_clause) (try_with_resources_statement)] @scope.block
(lambda_expression) @hook.java_lambda
(enhanced_for_statement) @hook.java_loop
(switch_expression) @hook.java_switch

; Locals

(type_parameters) @hook.java_type_parameters
(local_variable_declaration) @hook.java_locals
[(formal_parameter) (resource)] @hook.java_parameter
[
  (spread_parameter)
  (catch_formal_parameter)
  (type_pattern)
  (record_pattern_component)
] @hook.java_unfielded
(instanceof_expression) @hook.java_instanceof

; Uses

(method_invocation) @use.own.java_call
(object_creation_expression) @hook.java_new
(method_reference) @hook.java_reference
[(field_access) (scoped_type_identifier)] @hook.java_member
[(annotation) (marker_annotation) (record_pattern)] @hook.java_named_type
(switch_label) @hook.java_case
(primary_expression/identifier) @use.own.value
(assignment_expression left: (identifier) @use.own.value)
(type_identifier) @use.own.type
