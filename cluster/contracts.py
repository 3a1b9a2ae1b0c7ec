"""Running a subject's contracts."""

from collections.abc import Sequence
from pathlib import Path

from thrice.cluster.events import Observer, ignore
from thrice.cluster.options import Options
from thrice.cluster.session import open_session
from thrice.images.recipe import SubjectFile
from thrice.results.contracts import Contracts
from thrice.results.errors import ThriceError, suggestion
from thrice.results.sweep import Checks, JobKind, Sweep
from thrice.results.userfiles import read_file


def run_contracts(
    options: Options,
    observe: Observer = ignore,
    file: Path | None = None,
    cases: Sequence[str] = (),
) -> Sweep:
    """A sweep that no store keeps. `cases` are parts of the names of the only ones to run."""
    contracts = load_contracts(options.subject, file, cases)
    chose_none = options.corpus == Options().corpus and "corpus" not in options.model_fields_set
    only = contracts.repos if contracts and chose_none and not options.repos else ()
    checks = Checks(kind=JobKind.CONTRACTS, contracts=contracts)
    with open_session(options, observe) as session:
        return session.run(checks.kind.command, [options.subject], checks, only=only)[0]


def load_contracts(
    subject: str, file: Path | None = None, cases: Sequence[str] = ()
) -> Contracts | None:
    """Those in `file`, or else those that the subject file names, if it does."""
    if not (path := file or SubjectFile.find(subject).read().contracts):
        return None
    contracts = read_file(Path(path), Contracts)
    names = [case.name for case in contracts.case]
    for part in cases:
        if not any(part in name for name in names):
            raise ThriceError(f'{path} has no case with "{part}". {suggestion(part, names)}')
    chosen = [it for it in contracts.case if not cases or any(part in it.name for part in cases)]
    return contracts.model_copy(update={"case": tuple(chosen)})
