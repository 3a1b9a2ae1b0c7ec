"""Which files are Ansible's: playbooks, roles, inventory variables, and what those include."""

from __future__ import annotations

import re

from thrice.extractor.languages.ansible import HANDLERS, META, TASKS, TEMPLATE, VARIABLES
from thrice.extractor.linking.resolver import ancestors, join, parent_of
from thrice.extractor.model.language import Language
from thrice.extractor.sources.claims import Unclaimed

_YAML = (".yml", ".yaml")
_ROLE_FOLDERS = {
    "tasks": TASKS,
    "handlers": HANDLERS,
    "defaults": VARIABLES,
    "vars": VARIABLES,
    "meta": META,
    "templates": TEMPLATE,
}
_PLAY = rb"\n( {0,4})-[ \n]"
_PLAY_KEY = rb"\n%b(?:- |  )(?:hosts:|(?:ansible\.builtin\.)?import_playbook:)"
_INCLUDED = rb"""(?:include\w{0,6}:|import_\w{5,8}:|file:|\n *+-|\[|,) *+['"]?(?=([\w./-]++))"""


def claim(unclaimed: Unclaimed) -> dict[str, Language]:
    documents = [path for path in unclaimed.paths if path.endswith(_YAML)]
    claimed = {path: TASKS for path in documents if _is_playbook(unclaimed, path)}
    roles = {parent_of(parent_of(it)) for it in documents if _starts_role(unclaimed, it)}
    if not claimed and not roles:
        return {}
    for path in unclaimed.paths:
        if language := _by_place(path, roles):
            claimed[path] = language
    pending = [path for path, language in claimed.items() if language in (TASKS, HANDLERS)]
    for path in pending:
        for written in re.findall(_INCLUDED, unclaimed.text(path)):
            for folder in ("", "vars"):
                target = join(join(parent_of(path), folder), written.decode())
                if target.endswith(_YAML) and target in unclaimed.paths and target not in claimed:
                    is_list = unclaimed.opening(target).startswith(b"-")
                    claimed[target] = _included(target) if is_list else VARIABLES
                    pending += [target] * is_list
    return claimed


def _included(path: str) -> Language:
    return HANDLERS if "handlers" in path.removesuffix(".yml").split("/")[-2:] else TASKS


def _is_playbook(unclaimed: Unclaimed, path: str) -> bool:
    if not unclaimed.opening(path).startswith(b"-"):
        return False
    text = b"\n" + unclaimed.text(path)
    if b"hosts:" not in text and b"import_playbook:" not in text:
        return False
    first = re.search(_PLAY, text)
    does_work = re.search(rb"(?:tasks|roles|import_playbook):", text)
    return bool(first and does_work and re.search(_PLAY_KEY % first[1], text))


def _starts_role(unclaimed: Unclaimed, path: str) -> bool:
    if not path.endswith(("/main.yml", "/main.yaml")):
        return False
    steps = path.split("/")
    if steps[-2] in _ROLE_FOLDERS and steps[-4:-3] == ["roles"]:
        return True
    return steps[-2] == "tasks" and unclaimed.opening(path).startswith(b"-")


def _by_place(path: str, roles: set[str]) -> Language | None:
    for folder in ancestors(parent_of(path)):
        holder, _, name = folder.rpartition("/")
        if name in ("group_vars", "host_vars"):
            # A host's file is named after it, dots and all.
            is_other = path.endswith((".md", ".txt", ".example", ".sample")) or "/." in path
            return None if is_other else VARIABLES
        if name in _ROLE_FOLDERS and holder in roles:
            return _ROLE_FOLDERS[name] if name == "templates" or path.endswith(_YAML) else None
    return None
