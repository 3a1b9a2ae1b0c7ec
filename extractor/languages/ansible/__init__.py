"""Ansible. Its files are known by their content and their place, not by a suffix."""

from thrice.extractor.model.language import Language
from thrice.extractor.model.renaming import HASH_AND_QUOTES

# Files of equal content mean different things in these places, so each sort has its own grammar.
LANGUAGES = TASKS, HANDLERS, VARIABLES, META, TEMPLATE = tuple(
    Language(
        name="ansible",
        folder="ansible",
        grammar=sort,
        suffixes=(),
        renaming=HASH_AND_QUOTES,
        tests=r"(?:^|/)(?:tests?|molecule)/",
        is_format=True,
        claimed_by="claims" if sort == "tasks" else None,
    )
    for sort in ("tasks", "handlers", "variables", "meta", "template")
)
