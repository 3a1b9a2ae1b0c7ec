"""Take credentials out of URLs. Facts, histories and logs get passed around."""

import re

# Up to the last @, since a password may hold one.
_USER = r"(?:(?<=://)|(?<=^//)|(?<=\}//))[^/\s]*@"
# Not the same letters in `keywords`, `author` or `assignee`.
_SECRET_NAME = (
    "token|key(?!word)|secret|pass|pwd|(?<!as)(?<!de)sig|auth(?!or(?!i[sz]))|credential|session|jwt"
)
_SECRET_PARAMETER = (
    r"(?i)(?<=[?&;#])"
    rf"(?=code=|[\w.%\[\]-]*?(?:{_SECRET_NAME}))"
    r"([\w.%\[\]-]++)="
    # A value that is only `{?}`, the unknown part of a call's URL, gives nothing away.
    r"""(?!\{\?\}(?:[&#\s"']|$))[^&#\s"']++"""
)


def redacted(text: str) -> str:
    """The text without any URL's user and password, and with `***` for secret parameters."""
    if "@" in text and "//" in text:
        text = re.sub(_USER, "", text)
    if "=" in text and ("?" in text or "://" in text):
        text = re.sub(_SECRET_PARAMETER, r"\1=***", text)
    return text
