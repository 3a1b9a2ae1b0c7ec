; Whether a bare word is a local or a call depends on what was assigned above it, so uses are
; hooks too.

(program) @hook.program
[(class) (module)] @hook.opening
(singleton_class) @hook.singleton_class
[(method) (singleton_method)] @hook.method
(alias) @hook.alias
[(block) (do_block) (lambda)] @hook.block

[(method_parameters) (block_parameters) (lambda_parameters)] @hook.parameters
[(assignment) (operator_assignment)] @hook.assignment
[(for) (in_clause) (match_pattern) (test_pattern)] @hook.pattern
(rescue) @hook.rescue
(return) @hook.return

(call) @hook.call
(_variable/identifier) @hook.word
(super) @hook.super
[(constant) (scope_resolution)] @hook.constant
[(instance_variable) (class_variable)] @hook.field
(pair !value) @hook.shorthand
