"""Index real repositories in which every file is mutated, and count what goes wrong."""

import random

from tests.benchmarks.sources import unpacked
from tests.extractor.native import sanitized
from tests.extractor.support import mutate
from thrice.extractor.indexing.index import index

REPOS = (
    "full-stack-fastapi-template flask elk realworld express wild-workouts-go-ddd-example axum"
    " spring-petclinic-microservices architecture-samples trading eShop Giraffe CodeConverter jq"
    " leveldb lobsters demo vapor bloc terraform-aws-vpc ansible-examples microservices-demo"
)
ROUNDS = 2


def fuzz(folder):
    """A crash of the linker ends the benchmark. One of a reader is in the receipt."""
    chance, count, defects = random.Random(0), 0, []
    repos = [unpacked(name, folder / "repos") for name in REPOS.split()]
    done = sanitized(folder / "build", folder / "repos", seed=0, rounds=ROUNDS + 1)
    yield "files read under the sanitizers", done.stdout.strip(), None
    yield f"reports {done.stderr[:3000]}", int(done.returncode != 0), 0
    for name, repo in zip(REPOS.split(), repos, strict=True):
        census = index(str(repo)).census
        files = [it.file for it in census if it.language or it.reason == "manifest"]
        for _ in range(ROUNDS):
            for file in files:
                (repo / file).write_bytes(mutate(chance, (repo / file).read_bytes()))
            census = index(str(repo)).census
            defects += [f"{name}/{it.file}" for it in census if it.reason == "internal_error"]
            count += len(files)
    yield "mutated files", count, None
    yield f"defects {defects}", len(defects), 0
