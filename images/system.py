"""What a subject is installed onto: an image, or this machine."""

import json
import sys

from thrice.results.records.base import Record
from thrice.results.records.shape import BaseSystem
from thrice.results.support.programs import run_program

# Runs under whatever Python an image has.
DESCRIBE = """
import json, os, platform, sys
try:
    name = dict(line.strip().split("=", 1) for line in open("/etc/os-release") if "=" in line)
    name = " ".join(name.get(key, "").strip('"') for key in ("ID", "VERSION_ID")).strip()
except OSError:
    name = " ".join([platform.system(), platform.mac_ver()[0] or platform.release()])
try:
    libc = os.confstr("CS_GNU_LIBC_VERSION")
except (ValueError, OSError):
    libc = None
libc = libc or ("musl" if sys.platform == "linux" else sys.platform)
base = {"os": name, "libc": libc, "python": platform.python_version()}
print(json.dumps({"base": base, "machine": platform.machine()}))
"""


class System(Record):
    base: BaseSystem
    machine: str

    @property
    def glibc(self) -> int | None:
        """The minor version of glibc 2, or None with another C library."""
        name, _, version = self.base.libc.partition(" ")
        return int(version.split(".")[1]) if name == "glibc" else None

    @property
    def is_linux(self) -> bool:
        return self.base.libc.startswith(("glibc", "musl"))

    @property
    def markers(self) -> dict[str, str]:
        """What a requirement's environment marker is held against, where it differs from here."""
        python = {
            "python_full_version": self.base.python,
            "python_version": self.base.python.rpartition(".")[0],
            "platform_machine": self.machine,
        }
        linux = {"platform_system": "Linux", "sys_platform": "linux"}
        return python | (linux if self.is_linux else {})


def this_system() -> System:
    return System.model_validate(json.loads(run_program([sys.executable, "-ISc", DESCRIBE])))
