"""Builds the images that most tests need, so that two runs of pytest at once can share them."""

import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.corpora import MOODY
from tests.support.machine import NOBODY_LISTENS, use_test_settings
from thrice.images.base import BaseChoice
from thrice.images.engine import connect
from thrice.images.in_docker import build_in_docker
from thrice.images.recipe import load_recipe

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as room, closing(connect()) as engine:
        use_test_settings(Path(room))
        for subject in (str(MOODY), "graph"):
            recipe = load_recipe(subject, {}, Path(room))
            with build_in_docker(engine, recipe, BaseChoice(registry=NOBODY_LISTENS), print):
                pass
