"""Whether a sweep on this machine may go on when no Docker engine answers."""

import os
from pathlib import Path

from docker.constants import DEFAULT_UNIX_SOCKET
from docker.context.config import get_current_context_name

from thrice.cluster.sweep.request import Request
from thrice.images.engine import NoEngineError
from thrice.results.errors import ThriceError

# It is thrice's own code, and runs nothing from a repository.
OWN_SUBJECT = "graph"


def require_harmless(request: Request, error: NoEngineError) -> None:
    """Raises unless the machine has no Docker at all, and the jobs run only thrice's own code."""
    is_ours = all(recipe.reference == OWN_SUBJECT for recipe in request.recipes)
    is_harmless = is_ours and not request.check.runs_other_code
    if request.invocation.sandbox == "docker" or docker_is_configured() or not is_harmless:
        raise refusal(error) from error


def refusal(error: NoEngineError, where: str = "") -> ThriceError:
    return ThriceError(
        f"{where}{error} Start Docker, or use --sandbox process, which lets the subject reach "
        "your files and the network."
    )


def docker_is_configured() -> bool:
    context = os.environ.get("DOCKER_CONTEXT") or get_current_context_name()
    socket = Path(DEFAULT_UNIX_SOCKET.partition("://")[2])
    return bool(os.environ.get("DOCKER_HOST")) or context != "default" or socket.is_socket()
