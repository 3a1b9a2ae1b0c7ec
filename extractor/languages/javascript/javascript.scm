(class_heritage (_) @flow.base)
(field_definition property: (_) @name) @define.variable

; TypeScript declares its fields. Here an assignment does.
(assignment_expression
  left: (member_expression object: (this) property: (_) @name)
  right: (_) @value) @define.field
