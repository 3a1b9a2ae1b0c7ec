(declaration) @hook.declaration
[(struct_specifier) (union_specifier) (enum_specifier)] @hook.tag
(enumerator) @hook.enumerator
