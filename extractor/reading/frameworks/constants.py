"""The text that other files see in a variable."""

from __future__ import annotations

from contextlib import closing

from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.texts import Texts
from thrice.extractor.reading.records import UNKNOWN

_MOST_RUNS = 8


class Constants(Texts):
    def of(self, draft: Draft, value: Node, *, is_changed: bool) -> Text:
        """A hole if the variable may hold different texts, and nothing if it holds no text."""
        known = set[Text]()
        with closing(self.choices.runs()) as runs:
            for _ in runs:
                texts = self._texts_of(draft, value) if is_changed else [self.text(value)]
                # Beside a setting that is read at run time, the one known text is its default.
                known.update(filter(_may_be_text, texts))
                if len(known) > 1 or self.choices.count() > _MOST_RUNS:
                    return (UNKNOWN,)
        return known.pop() if known else ()

    def item(self, node: Node) -> None:
        return None

    def _texts_of(self, draft: Draft, first: Node) -> list[Text]:
        for writes in self.assignments.targets(draft.name.encode()):
            is_own = self.expressions.term(writes[-1].name) == draft.term
            if is_own and len(writes) > 1 and (reach := self.assignments.lasting(writes[-1].name)):
                return list(map(self.written_by, reach.writes))
        values = [it.value for it in draft.origins if isinstance(it.value, Node) and not it.steps]
        return list(map(self.text, values or [first]))


def _may_be_text(text: Text) -> bool:
    """It has a literal piece, or is a sum of constants."""
    is_sum = len(text) > 1 and UNKNOWN not in text
    return is_sum or any(isinstance(piece, str) for piece in text)
