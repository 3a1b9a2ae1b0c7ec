"""Search for roles and files as Ansible does, and for names in what runs together."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from thrice.extractor.linking.plain import PlainResolver, folders_of
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Unit,
    ancestors,
    join,
    parent_of,
)

_ROLE_FOLDERS = ("tasks", "handlers", "defaults", "vars", "meta", "templates")
_PROVIDED_TEXT = (
    "hostvars groups group_names inventory_hostname inventory_hostname_short inventory_dir"
    " inventory_file play_hosts playbook_dir role_name role_names role_path omit vars environment"
    " template_host template_path template_run_date"
)
_PROVIDED = frozenset(_PROVIDED_TEXT.split())


class AnsibleResolver(PlainResolver):
    variants_follow_lookups = True

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._readings = {
            path: reading
            for path, language in repository.claimed.items()
            if language.name == "ansible" and (reading := repository.files[path]) is not None
        }
        self._folders = folders_of(repository.files)
        self._role_of = {path: self._role(path) for path in self._readings}
        self._roles: dict[str | None, list[str]] = {}
        self._definers: dict[str, list[str]] = {}
        for path, reading in self._readings.items():
            self._roles.setdefault(self._role_of[path], []).append(path)
            for name in reading.exports:
                self._definers.setdefault(name, []).append(path)
        self._playbooks = [
            it for it, reading in self._readings.items() if "playbook" in reading.notes
        ]
        self._inventory = [it for it in self._readings if _inventory_folder(it) is not None]
        self._reach = cache(self._find_reach)
        self._context = cache(self._find_context)
        self._variants: dict[tuple[str, str], list[str]] = {}

    def is_builtin(self, name: str) -> bool:
        return name.startswith("ansible_") or name in _PROVIDED

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        sort, folder = self._readings[file].notes[f"import {specifier}"][0], parent_of(file)
        if sort == "role":
            return self._find_role(file, specifier)
        if specifier.startswith(("/", "~")):
            return EXTERNAL
        role = self._role_of[file]
        # After the role come the playbook's folders, and it lies somewhere above.
        bases = [role, folder, *ancestors(folder)] if role is not None else ancestors(folder)
        for base in bases:
            for place in (join(base, sort), base):
                path = join(place, specifier)
                if path in self.repository.files and path != file:
                    return self.unit(path)
                if sort == "files" and path in self._folders:
                    return Unit(path or ".", (), self)
        return None

    def implied(self, file: str, name: str) -> tuple[Unit, str] | None:
        key = name.replace("\0", "")
        definers = self._definers.get(key, ())
        own, context = self._reach(file), self._context(file)
        found = [it for it in definers if it in own or it in context]
        # Another role's definition counts only for want of any other.
        found = [it for it in found if it in own or self._role_of[it] is None] or found
        found.sort(key=lambda it: (it != file, it not in own))
        if not found:
            return None
        if key == name:
            self._variants[file, f"{found[0]}:{key}"] = [f"{it}:{key}" for it in found[1:]]
        return self.unit(found[0]), key

    def variants(self, file: str, target: str) -> Sequence[str]:
        return self.repository.other_ids(self._variants.get((file, target), ()), target)

    def _role(self, path: str) -> str | None:
        for folder in ancestors(parent_of(path)):
            role, _, name = folder.rpartition("/")
            mains = (join(role, f"tasks/main.{suffix}") for suffix in ("yml", "yaml"))
            is_role = f"/{parent_of(role)}".endswith("/roles") or any(
                it in self._readings for it in mains
            )
            if name in _ROLE_FOLDERS and is_role:
                return role
        return None

    def _find_role(self, file: str, name: str) -> Unit | External | None:
        for folder in ancestors(parent_of(file)):
            for path in (join(join(folder, "roles"), name), join(folder, name)):
                if path in self._roles:
                    return Unit(path or ".", tuple(self._roles[path]), self)
        # Galaxy's roles are named after their owners.
        return EXTERNAL if "." in name.lstrip("./") else None

    def _find_reach(self, file: str) -> frozenset[str]:
        """A file, its role, and all that they bring in, but for other playbooks."""
        role = self._role_of[file]
        if role is not None and file != self._roles[role][0]:
            return self._reach(self._roles[role][0])
        files = [file] if role is None else list(self._roles[role])
        seen = set(files)
        for path in files:
            for wanted in self._readings[path].imports:
                unit = self.resolve(path, wanted.specifier)
                for it in unit.files if isinstance(unit, Unit) else ():
                    if (
                        it in self._readings
                        and it not in seen
                        and "playbook" not in self._readings[it].notes
                    ):
                        seen.add(it)
                        files.append(it)
        return frozenset(seen)

    def _find_context(self, file: str) -> frozenset[str]:
        """What the playbooks that run a file bring in, and their inventories' variables."""
        playbooks = [it for it in self._playbooks if file in self._reach(it)]
        homes = {parent_of(it) for it in playbooks}
        above = {folder for it in (*playbooks, file) for folder in ancestors(parent_of(it))}
        inventory = [
            path
            for path in self._inventory
            if (folder := _inventory_folder(path) or "") in above
            # An inventory may have a folder of its own below the playbook's, as `inventories/live`.
            or (
                not homes.isdisjoint(ancestors(folder)[:3])
                and join(folder, "roles") not in self._folders
            )
        ]
        return frozenset(inventory).union(*map(self._reach, playbooks))


def _inventory_folder(path: str) -> str | None:
    for name in ("/group_vars/", "/host_vars/"):
        if name in f"/{path}":
            return f"/{path}".partition(name)[0][1:]
    return None


RESOLVER = AnsibleResolver
