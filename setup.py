"""What pyproject.toml cannot say: how the extractor's native core is compiled."""

import runpy
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

NATIVE = runpy.run_path("extractor/native/build.py")


class BuildCore(build_ext):
    def build_extension(self, extension: Extension) -> None:
        library = Path(self.get_ext_fullpath(extension.name))
        library.parent.mkdir(parents=True, exist_ok=True)
        NATIVE["build"](library)


setup(
    ext_modules=[Extension("thrice.extractor.native.core", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildCore},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
    setup_requires=[] if NATIVE["own_compiler"]() else [NATIVE["FETCHED_COMPILER"]],
)
