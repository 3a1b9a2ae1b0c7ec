"""Tell a library from an application. It can have the same folders, and gets no architecture."""

from __future__ import annotations

from thrice.extractor.layers.projects import Application, folder_of
from thrice.extractor.layers.survey import Survey
from thrice.extractor.layers.taxonomy import Taxonomy

# A lone file at the root often only embeds assets or holds a version.
_LEAST_ROOT_FILES = 3


def is_a_library(taxonomy: Taxonomy, application: Application, survey: Survey) -> bool:
    """Whether it is published for others to import, and nothing in it starts a program."""
    # An application in rings may well publish an inner project, so only its top counts.
    roots = set(application.values()) if taxonomy.has_framework else {""}
    declared = b"".join(text for path, text in survey.manifests.items() if folder_of(path) in roots)
    is_published = any(it.encode() in declared for it in taxonomy.published_by)
    if taxonomy.root_is_imported:
        at_root = sum(folder_of(path) == root for path, root in application.items())
        is_published = at_root >= _LEAST_ROOT_FILES
    if not is_published or any(it.encode() in declared for it in taxonomy.started_by):
        return False
    files = set(survey.files)
    return all(root + name not in files for root in roots for name in taxonomy.entry_files)
