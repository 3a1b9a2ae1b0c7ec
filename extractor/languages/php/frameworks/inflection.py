"""English plurals, as far as frameworks use them to name tables and parameters."""

import re

_IRREGULAR = {
    "alias": "aliases",
    "cache": "caches",
    "child": "children",
    "cookie": "cookies",
    "criterion": "criteria",
    "index": "indices",
    "leaf": "leaves",
    "life": "lives",
    "man": "men",
    "movie": "movies",
    "person": "people",
    "quiz": "quizzes",
    "woman": "women",
}
_SINGULARS = {many: one for one, many in _IRREGULAR.items()}
_UNCOUNTED = "audio data equipment feedback fish information media metadata news series sheep staff"
# The first rule that fits the end of a word is used.
_TO_PLURAL = (
    ("sis$", "ses"),
    ("(ss|us|x|ch|sh|hero|tato|mato)$", r"\1es"),
    ("([^aeiou])y$", r"\1ies"),
    ("lf$", "lves"),
    ("([^s])$", r"\1s"),
)
_TO_SINGULAR = (
    ("(ss|[^aeiou]us|x|ch|sh|hero|tato|mato)es$", r"\1"),
    ("([^aeiou])ies$", r"\1y"),
    ("lves$", "lf"),
    ("(?<![su])s$", ""),
)


def plural(name: str) -> str:
    return _inflected(name, _IRREGULAR, _TO_PLURAL)


def singular(name: str) -> str:
    return _inflected(name, _SINGULARS, _TO_SINGULAR)


def _inflected(name: str, irregular: dict[str, str], rules: tuple[tuple[str, str], ...]) -> str:
    word = re.split("[_-]", name)[-1]
    if word in irregular or word in _UNCOUNTED.split():
        return name.removesuffix(word) + irregular.get(word, word)
    return next((re.sub(old, new, name) for old, new in rules if re.search(old, name)), name)
