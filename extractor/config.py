"""What can change the results for the same sources and the same code."""

from hashlib import sha256

from msgspec import json

from thrice.extractor import limits
from thrice.extractor.facts import SCHEMA_VERSION
from thrice.extractor.language import all_languages


def config_digest() -> str:
    """Any setting that bears on facts or findings belongs here, or a baseline outlives it."""
    settings = {
        "schema_version": SCHEMA_VERSION,
        "limits": {name: value for name, value in vars(limits).items() if name.isupper()},
        "languages": [(it.name, it.suffixes, it.file_names, it.tests) for it in all_languages()],
    }
    return sha256(json.encode(settings, order="sorted")).hexdigest()
