"""HCL, as Terraform writes it.

A scanner reads it. The grammar in the language pack is slower, and no better on broken files.
"""

from thrice.extractor.model.language import Language
from thrice.extractor.model.renaming import (
    BLOCK_COMMENT,
    DOUBLE_QUOTED,
    HASH_COMMENT,
    SLASH_COMMENT,
    Renaming,
)

_COMMENTS = (HASH_COMMENT, SLASH_COMMENT, BLOCK_COMMENT)

LANGUAGES = (
    Language(
        name="hcl",
        folder="hcl",
        suffixes=(".tf", ".tfvars", ".hcl"),
        renaming=Renaming(comments=_COMMENTS, strings=(DOUBLE_QUOTED,)),
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/|\.tftest\.hcl$",
        is_format=True,
    ),
)
