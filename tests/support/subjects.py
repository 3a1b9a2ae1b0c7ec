"""Reading subject files and the checks' files, as the commands do."""

from thrice.checks import find_subject
from thrice.checks.arch import Arch
from thrice.checks.contracts import ContractsCheck
from thrice.checks.coverage import CoverageCheck
from thrice.images.recipe import load_recipe


def recipe_of(reference, room):
    return load_recipe(find_subject(str(reference)), {}, room)


def load_expectations(path):
    return Arch().with_file(path).expectations


def load_clusters(path):
    return CoverageCheck().with_file(path).clusters


def load_contracts(subject, path=None, cases=()):
    check = ContractsCheck().with_file(path) if path else ContractsCheck()
    return check.completed(find_subject(str(subject))).with_cases_named(cases).contracts
