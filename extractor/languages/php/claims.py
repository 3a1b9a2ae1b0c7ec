"""Which YAML files hold Symfony's routes: those in the usual places that have its keys."""

from __future__ import annotations

import re

from thrice.extractor.languages.php import ROUTE_FILE
from thrice.extractor.model.language import Language
from thrice.extractor.sources.claims import Unclaimed


def claim(unclaimed: Unclaimed) -> dict[str, Language]:
    return {
        path: ROUTE_FILE
        for path in unclaimed.paths
        if "rout" in path
        and path.endswith((".yaml", ".yml"))
        and re.search(r"(?:^|/)config/(?:\w+/)?rout(?:es|ing)[./_]", path)
        and re.search(rb"[\s{](?:resource|_?controller):", unclaimed.text(path))
    }
