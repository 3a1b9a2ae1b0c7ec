"""The usual ways in which a call gives text, for a language's table of such calls."""

from collections.abc import Mapping

from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.texts import TextRule, Texts


def by_name(rules: Mapping[str, TextRule]) -> dict[str, TextRule]:
    """Spread a table whose keys list several names, separated by spaces."""
    return {name: rule for names, rule in rules.items() for name in names.split()}


def receiver(texts: Texts, call: Invocation) -> Text:
    """The call leaves its receiver's text as it is, as `trim()` does."""
    return texts.text(call.receiver)


def argument(position: int, *names: str, count: int | None = None) -> TextRule:
    """The call gives one of its arguments, provided that it has `count` of them."""

    def rule(texts: Texts, call: Invocation) -> Text | None:
        given = call.argument(position, *names)
        return texts.text(given) if given and count in (None, len(call.arguments)) else None

    return rule


def format_function(placeholder: str) -> TextRule:
    """The first argument is a template, as in `sprintf(template, a, b)`."""
    return lambda texts, call: texts.formatted(call.argument(0), placeholder, call.arguments[1:])


def format_method(placeholder: str) -> TextRule:
    """The receiver is a template, as in `template.format(a, b)`."""
    return lambda texts, call: texts.formatted(call.receiver, placeholder, call.arguments)
