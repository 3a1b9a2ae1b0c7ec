"""The reader's inner loops, in C. docs/contributing/native-core.md says what belongs here."""

from importlib import import_module

try:
    import_module(f"{__name__}.core")
except ImportError as error:
    raise ImportError(
        f"thrice-graph cannot load its native core: {error}. Install thrice again, or in a plain"
        f" copy of the folder run: python3 {__path__[0]}/build.py"
    ) from None
