; Definitions and scopes

(function_definition) @define.function
(class_definition) @define.class
(type_alias_statement
  left: (type [(identifier) @name (generic_type (identifier) @name)])
  right: (_) @value) @define.alias
(lambda) @scope.body.closure
[
  (list_comprehension)
  (set_comprehension)
  (dictionary_comprehension)
  (generator_expression)
] @scope.block

(decorated_definition) @hook.decorated
(class_definition superclasses: (argument_list) @hook.bases)

; Parameters

(parameters (identifier) @define.parameter)
(lambda_parameters (identifier) @define.parameter)
[(default_parameter) (typed_default_parameter)] @define.parameter
(typed_parameter . (identifier) @name) @define.parameter
(dictionary_splat_pattern (identifier) @define.parameter)
(parameters . (identifier) @define.parameter.receiver)
(parameters . (typed_parameter . (identifier) @define.parameter.receiver))

; Variables

(assignment) @hook.assignment
(pattern_list (identifier) @define.variable)
(tuple_pattern (identifier) @define.variable)
(list_pattern (identifier) @define.variable)
(list_splat_pattern (identifier) @define.variable)
(named_expression) @define.variable.hoisted
(for_statement left: (identifier) @name right: (_) @value) @define.variable.element
(for_in_clause left: (identifier) @name right: (_) @value) @define.variable.element
(with_item value: (as_pattern) @hook.entered)
(except_clause) @hook.fallback
(if_statement alternative: (_) @hook.alternative)
(except_clause (as_pattern) @hook.caught)
(case_clause (case_pattern) @hook.case)
(global_statement (identifier) @hook.outer)
(nonlocal_statement (identifier) @hook.outer)
(return_statement) @flow.return

; Imports

(import_statement) @hook.import
[(import_from_statement) (future_import_statement)] @hook.import_from
(augmented_assignment left: (identifier) @name) @hook.more_public

; Uses

(identifier) @use.name
(attribute) @use.member
(keyword_argument) @use.own.label
(subscript) @use.own.subscript
(dictionary) @use.own.dictionary
(call function: (_) @role.call)
(type) @hook.annotation
