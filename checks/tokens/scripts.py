"""Our own Python, run in the sandbox beside the subject, on packages added to its image."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from thrice.checks.tokens.records import TokenSettings
from thrice.checks.tokens.subject import QUERIES
from thrice.images.recipe import Recipe
from thrice.jobs.sandbox import NewFile, OutputRefusedError
from thrice.jobs.workspace import Workspace
from thrice.results.errors import ThriceError
from thrice.results.support.disk import sha256_of, sha256_of_file
from thrice.results.support.text import GIB, excerpt

JEDI, TOKENIZERS = "jedi==0.20.2", "tokenizers==1.0.0"

_TOKENIZER_FILE = "thrice-tokenizer.json"
COUNTING = b"""
import json, sys, tokenizers
asked = json.load(open(sys.argv[1]))
tokenizer = tokenizers.Tokenizer.from_file(asked["file"]).compile()
plainly = {"add_special_tokens": False, "padding": None, "truncation": None}
counts = [len(tokenizer.encode(text, **plainly)) for text in asked["texts"]]
open(sys.argv[2], "w").write(json.dumps(counts))
"""

T = TypeVar("T")


class ScriptError(Exception):
    pass


def equipped(recipe: Recipe, settings: TokenSettings) -> Recipe:
    """With what the job needs. A tokenizer travels as the subject's own files do."""
    if not (queries := QUERIES.of(recipe)):
        return recipe
    packages = [*queries.pip, JEDI]
    if tokenizer := settings.tokenizer:
        copy = Path(shutil.copyfile(tokenizer.path, recipe.folder / _TOKENIZER_FILE))
        if sha256_of_file(copy) != tokenizer.sha256:
            raise ThriceError(
                f"{tokenizer.path} has changed since the sweep began. Start a new sweep."
            )
        digest = sha256_of(f"{recipe.files_digest} {tokenizer.sha256}".encode())
        recipe = recipe.model_copy(update={"files_digest": digest})
        packages.append(TOKENIZERS)
    return recipe.with_packages(packages)


def run_script(workspace: Workspace, script: bytes, request: object, answer: type[T]) -> T:
    sandbox, folder = workspace.sandbox, f"{workspace.sandbox.root}/tokens"
    files = {"script.py": script, "request.json": json.dumps(request).encode(), "answer.json": b""}
    sandbox.write(folder, [NewFile.holding(name, it) for name, it in files.items()])
    done = sandbox.run(
        ["python3", "-I", *(f"{folder}/{name}" for name in files)],
        env=workspace.environment(),
        cwd=folder,
        timeout_s=workspace.timeout_s,
    )
    if stop := done.figures.stopped_for:
        raise ScriptError(f"it ran out of {stop}")
    try:
        return msgspec.json.decode(b"".join(sandbox.read(folder, "answer.json", GIB)), type=answer)
    except (OutputRefusedError, msgspec.DecodeError):
        cause = done.stderr.strip().splitlines()[-1:] or [b"it wrote no answer"]
        raise ScriptError(excerpt(cause[0])) from None


def count_characters(texts: Sequence[str]) -> list[float]:
    return [len(text) / 4 for text in texts]


class TokenizerCount:
    """Most files match several probes, and are counted once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._counts: dict[str, float] = {}

    def __call__(self, texts: Sequence[str]) -> list[float]:
        # A path that is not UTF-8 holds surrogates, which a tokenizer refuses.
        encoded = [text.encode(errors="replace") for text in texts]
        keys = [sha256_of(it) for it in encoded]
        new = {key: it for key, it in zip(keys, encoded, strict=True) if key not in self._counts}
        file = f"{self._workspace.build.subject_folder}/{_TOKENIZER_FILE}"
        request = {"file": file, "texts": [it.decode() for it in new.values()]}
        counts = run_script(self._workspace, COUNTING, request, list[float])
        self._counts.update(zip(new, counts, strict=True))
        return [self._counts[key] for key in keys]
