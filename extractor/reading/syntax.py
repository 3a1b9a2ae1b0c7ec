"""The types of a language's `SYNTAX` and of its hooks. `rules.py` describes the fields."""

from collections.abc import Callable

from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.rules import Rules

Syntax = Rules[Declarer, Declarations, Expressions]
Hook = Callable[[Declarer, Node, Captures], None]
