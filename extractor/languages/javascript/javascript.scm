; No pattern here or in common.scm names a part, which lets the reader take the captures in bulk.

(class_heritage (_) @flow.base)
(field_definition) @hook.field

; TypeScript declares its fields. Here an assignment does.
(assignment_expression) @hook.declaring_assignment
(object) @hook.entries
