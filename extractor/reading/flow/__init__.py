"""Fill an `Outline` in one pass: declarations from the tree, uses from the tokens between them.

This suits a language whose expressions are chains, as in `a.b(c)[d]`, and whose members and
top-level names need no hoisting because the linker finds them. It costs no node for a use, and a
syntax error costs no use.
"""
