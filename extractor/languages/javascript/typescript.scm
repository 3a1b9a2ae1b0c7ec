[(function_signature) (method_signature) (abstract_method_signature)] @define.function
(abstract_class_declaration) @define.class
(interface_declaration) @define.class.interface
(type_alias_declaration) @hook.alias
(enum_declaration) @define.namespace.enum
[(internal_module) (module)] @define.namespace
[(public_field_definition) (property_signature)] @hook.typed_field
(assignment_expression) @hook.assignment
(object) @hook.typed_entries
(enum_body) @hook.enumerators
(object_type) @scope.body.object
[(function_type) (constructor_type) (call_signature) (construct_signature)] @scope.block

[(type_parameter) (mapped_type_clause) (infer_type) (index_signature)] @hook.type_parameter
(tuple_type) @hook.labels
(type_predicate) @hook.guard
[(lookup_type) (generic_type)] @hook.picking
[(extends_clause) (implements_clause) (extends_type_clause)] @hook.bases
(module name: (string) @hook.augmentation)
(import_alias) @hook.import_alias

(type_identifier) @use.type
[(nested_type_identifier) (nested_identifier)] @use.member
[(nested_type_identifier) (type_query)] @role.type
