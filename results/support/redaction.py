"""Keeping the secrets in URLs out of all that is stored or printed.

Errors, stored documents, logs and every way to the terminal or a page pass through `redacted`.
"""

import re

HIDDEN = "***"

# A login ends at its last @. A path that was made from a URL has lost a slash, and a password
# with a slash in it is no valid URL, but is still quoted in the complaint.
_LOGIN = re.compile(
    r"(?P<scheme>://|(?<=http):/(?!/)|(?<=https):/(?!/))"
    r"(?P<login>[^\s/]{1,4096}|[^\s/:@\[]{1,256}:(?!\d{1,5}/)[^\s@]{1,4096})@"
)
_PARAMETER = re.compile(
    r"(?<=[?&])(?P<name>[\w.%\[\]-]{1,100})=(?P<value>[^\s&#\"'<>]*[^\s&#\"'<>.,:;)])"
)
# What stands for a secret in a template or a program, which must still work once it is stored.
_PLACEHOLDER = re.compile(r"(.*:)?\$?\{\w+\}")
_SECRET_NAME = re.compile(
    r"token|secret|pass|pwd|key|sig|auth|cred|jwt|session|^code$", re.IGNORECASE
)


def redacted(text: str, *, whole_queries: bool = False) -> str:
    """Text without the logins of URLs, and without query values whose names suggest a secret.

    `whole_queries` hides every query value, for text that nothing is worked out from.
    """

    def login(match: re.Match[str]) -> str:
        is_ssh_user = text.endswith("ssh", 0, match.start()) and ":" not in match["login"]
        stays = is_ssh_user or _PLACEHOLDER.fullmatch(match["login"])
        return match[0] if stays else f"{match['scheme']}{HIDDEN}@"

    def parameter(match: re.Match[str]) -> str:
        is_secret = whole_queries or _SECRET_NAME.search(match["name"])
        stays = not is_secret or _PLACEHOLDER.fullmatch(match["value"])
        return match[0] if stays else f"{match['name']}={HIDDEN}"

    if "@" in text:
        text = _LOGIN.sub(login, text)
    return _PARAMETER.sub(parameter, text) if "?" in text else text


def redacted_json(value: object) -> object:
    if isinstance(value, dict):
        return {key: redacted_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redacted_json(item) for item in value]
    return redacted(value) if isinstance(value, str) else value


def without_login(text: str) -> str:
    """For a URL that must still work where it is written, as a git remote or an apt source."""
    return re.sub(r"(?<=://)[^/\s]+@", "", text)
