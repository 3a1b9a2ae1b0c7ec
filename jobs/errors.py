"""The ways a job can fail that are not the subject's fault."""

from thrice.results.errors import ThriceError


class SandboxLostError(ThriceError):
    """The sandbox went away mid-job. A new one may do better."""


class UnfitNodeError(ThriceError):
    """No job can run properly here until somebody mends it, so the sweep stops."""


class PreparationError(Exception):
    """A corpus entry cannot be made ready for the subject, which is no failure of the subject."""
