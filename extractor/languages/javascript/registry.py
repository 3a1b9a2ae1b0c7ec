"""Names that a framework finds at run time: Stimulus controllers and global Vue components."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping

from thrice.extractor.languages.javascript.names import CONTROLLER, REGISTERED_NOTE
from thrice.extractor.linking.resolver import ancestors, parent_of
from thrice.extractor.reading.records import Reading

_CONTROLLER_FILE = r"[_-]controller\.[cm]?[jt]sx?$"

# A file, and the name that it exports something by.
Export = tuple[str, str]


class Registry:
    def __init__(self, files: Mapping[str, Reading | None]) -> None:
        # For a name and a folder, what is registered anywhere below that folder.
        self._registered: dict[tuple[str, str], list[Export]] = defaultdict(list)
        self._conventional: dict[tuple[str, str], list[Export]] = defaultdict(list)
        for path, reading in files.items():
            if reading is None:
                continue
            for name in reading.notes.get(REGISTERED_NOTE, ()):
                for folder in ancestors(parent_of(path)):
                    self._registered[name, folder].append((path, name))
            _, is_below, rest = f"/{path}".rpartition("/controllers/")
            if is_below and (suffix := re.search(_CONTROLLER_FILE, rest)):
                name = CONTROLLER + rest[: suffix.start()].replace("/", "--").replace("_", "-")
                for folder in ancestors(parent_of(path)):
                    self._conventional[name, folder].append((path, "default"))

    def find(self, file: str, name: str) -> Export | None:
        """What is nearest to the file, as a repository can hold several applications."""
        for folder in ancestors(parent_of(file)):
            found = self._registered.get((name, folder)) or self._conventional.get((name, folder))
            if found:
                return found[0] if len(found) == 1 else None
        return None
