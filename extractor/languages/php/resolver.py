"""Resolve PHP's full names to the files that declare them, with Composer's rules to choose."""

from collections import defaultdict

from msgspec import DecodeError, json

from thrice.extractor.languages.php.context import CONSTANTS, FUNCTIONS, OR_GLOBAL
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Resolver,
    Unit,
    ancestors,
    join,
    parent_of,
)
from thrice.extractor.model.language import language_of
from thrice.extractor.reading.manifests import strings, table


class PhpResolver(Resolver):
    folds_case = True

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._declaring: dict[str, list[str]] = defaultdict(list)
        self._namespace_of: dict[str, str] = {}
        self._folder_of: dict[str, str] = {}
        for path in repository.files:
            language = language_of(path)
            if language and language.name == "php" and (reading := repository.files[path]):
                for name in reading.notes.get("declares", ()):
                    self._declaring[_key(name)].append(path)
                for namespace in reading.notes.get("namespaces", ()):
                    self._namespace_of.setdefault(path, namespace)
                    self._folder_of.setdefault(namespace, parent_of(path))
        self._add_outer_namespaces()
        # A rule for a folder that is absent, such as one in `vendor`, names a dependency.
        folders = {it for at in set(map(parent_of, repository.files)) for it in ancestors(at)}
        self._rules = [
            rule
            for path, content in repository.manifests.items()
            if path.rpartition("/")[2] == "composer.json"
            for rule in _autoload_rules(parent_of(path), content)
            if rule[1] in folders
        ]
        self._candidates: dict[str, list[Unit] | External] = {}

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if "/" in specifier:
            return self._include(file, specifier)
        units = self._candidates.get(specifier)
        if units is None:
            units = self._candidates[specifier] = self._find(specifier)
        if isinstance(units, External):
            return units
        if len(units) > 1:
            # Separate projects, or scripts, may each declare one name.
            for place in ancestors(file):
                for unit in units:
                    if f"{unit.path}/".startswith(f"{place}/"):
                        return unit
        return units[0] if units else None

    def confines(self, edit: Edit) -> bool:
        edit.take_names("declares", "abstract")
        return not edit.notes

    def module_name(self, file: str) -> str:
        return self._namespace_of.get(file, "").replace("\\", ".") or file.rpartition(".")[0]

    def is_builtin(self, name: str) -> bool:
        return False

    def fallback(self, unit: Unit, name: str) -> Unit | None:
        return None if unit.files else unit

    def _add_outer_namespaces(self) -> None:
        for namespace, folder in list(self._folder_of.items()):
            outer, _, last = namespace.rpartition("\\")
            while outer and folder.rpartition("/")[2] == last:
                folder = parent_of(folder)
                self._folder_of.setdefault(outer, folder)
                outer, _, last = outer.rpartition("\\")

    def _find(self, specifier: str) -> list[Unit] | External:
        name = specifier.removeprefix(OR_GLOBAL)
        files = self._declaring.get(_key(name), [])
        if name != specifier and not files:
            table, _, full = name.partition(" ")
            last = full.rpartition("\\")[2]
            files = self._declaring.get(_key(f"{table} {last}"), [])
            if not files:
                return EXTERNAL
        if len(files) != 1:
            paths = self._autoloaded(name.removeprefix(FUNCTIONS).removeprefix(CONSTANTS))
            files = [path for path in paths if path in files] or files
            if not files and name in self._folder_of:
                return [Unit(self._folder_of[name] or ".", (), self)]
            files = files or [path for path in paths if path in self.repository.files]
            if not files and not any(
                prefix and name.startswith(prefix) for prefix, *_ in self._rules
            ):
                return EXTERNAL
        return [Unit(path, (path,), self) for path in files]

    def _autoloaded(self, name: str) -> list[str]:
        """The files that Composer would try for a class."""
        paths = []
        for prefix, folder, is_psr4 in self._rules:
            if name.startswith(prefix):
                namespace, slash, last = name.rpartition("\\")
                rest = (
                    name[len(prefix) :] if is_psr4 else namespace + slash + last.replace("_", "/")
                )
                paths.append(join(folder, rest.replace("\\", "/") + ".php"))
        return paths

    def _include(self, file: str, specifier: str) -> Unit | External | None:
        path = join(parent_of(file), specifier)
        if not specifier.startswith("/") and path in self.repository.files:
            return Unit(path, (path,), self)
        is_outside = specifier.startswith("/") or path.startswith("../") or "/vendor/" in specifier
        return EXTERNAL if is_outside else None


def _key(name: str) -> str:
    """Only constants tell upper case from lower."""
    return name if name.startswith(CONSTANTS) else name.lower()


def _autoload_rules(folder: str, content: bytes) -> list[tuple[str, str, bool]]:
    """Each prefix with a folder for it, and whether the rule is PSR-4 or else PSR-0."""
    try:
        manifest = json.decode(content)
    except (DecodeError, RecursionError):
        return []
    return [
        (prefix, join(folder, place), standard == "psr-4")
        for section in ("autoload", "autoload-dev")
        for standard in ("psr-4", "psr-0")
        for prefix, places in table(manifest, section, standard).items()
        for place in strings(places)
    ]


RESOLVER = PhpResolver
