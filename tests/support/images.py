"""Builds the images that most tests need, so that two runs of pytest at once can share them."""

import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.corpora import MOODY
from tests.support.hosts import build_host_image
from tests.support.machine import NOBODY_LISTENS, use_test_settings
from tests.support.subjects import recipe_of
from thrice.images.base import BaseChoice
from thrice.images.engine import connect
from thrice.images.in_docker import build_in_docker


def build_subjects(engine):
    """Returns the tags of all their stages."""
    tags = set()
    for subject in (str(MOODY), "graph"):
        with tempfile.TemporaryDirectory() as room:
            recipe = recipe_of(subject, Path(room))
            with build_in_docker(engine, recipe, BaseChoice(registry=NOBODY_LISTENS), print) as it:
                tags.update(t for row in engine.api.history(it.image) for t in row["Tags"] or ())
    return sorted(tags)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, closing(connect()) as client:
        use_test_settings(Path(home))
        build_subjects(client)
        build_host_image(client)
