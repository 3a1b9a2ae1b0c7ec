; Names and imports

(namespace_definition) @hook.namespace
(namespace_use_declaration) @hook.use
[
  (include_expression)
  (include_once_expression)
  (require_expression)
  (require_once_expression)
] @hook.include
(comment) @hook.comment

; Definitions

[(class_declaration) (interface_declaration) (trait_declaration) (enum_declaration)] @hook.class
(anonymous_class body: (_) @hook.anonymous_class)
(use_declaration) @hook.traits
[(function_definition) (method_declaration)] @hook.function
[(anonymous_function) (arrow_function)] @hook.closure
(property_declaration) @hook.property
[(const_declaration) (enum_case)] @hook.constant

; Variables

[
  (assignment_expression)
  (reference_assignment_expression)
  (augmented_assignment_expression)
] @hook.assignment
(foreach_statement) @hook.foreach
(catch_clause) @hook.catch
(return_statement) @flow.return

; Uses. Classes, functions, constants and members each have names of their own, so the place of a
; name says where to look for it.

(named_type) @hook.type
(attribute) @hook.attribute
(binary_expression "instanceof" right: (_) @hook.instanceof)
(object_creation_expression) @hook.new
(function_call_expression) @hook.call
[
  (member_call_expression)
  (nullsafe_member_call_expression)
  (member_access_expression)
  (nullsafe_member_access_expression)
] @hook.member
[
  (scoped_call_expression)
  (scoped_property_access_expression)
  (class_constant_access_expression)
] @hook.static_member
(array_creation_expression) @hook.callable
[(primary_expression/name) (primary_expression/qualified_name) (relative_name)] @hook.bare_name
