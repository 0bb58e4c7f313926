"""Builds the extension with the project's own Autotools files, so that sources are listed once.

ANC_CONFIGURE_FLAGS adds arguments for configure, such as --with-fft=kissfft.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import ExecError

ROOT = Path(__file__).resolve().parent
FILES = ["configure.ac", "Makefile.am", "tools.mk"]
FOLDERS = ["bindings", "examples", "include", "lib", "pkgconfig", "tests"]
# What a build within the tree leaves among the sources, and make would take for up to date.
PRODUCTS = shutil.ignore_patterns("*.o", "*.lo", "*.la", ".libs", ".deps", ".dirstamp")


def version() -> str:
    found = re.search(r"AC_INIT\(\[libanc\], \[(.+?)\]", (ROOT / "configure.ac").read_text())
    if not found:
        raise ExecError("configure.ac does not give the version")
    return found[1]


def run(command: list[str], folder: Path) -> None:
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if done.returncode:
        ending = "\n".join(done.stdout.splitlines()[-30:])
        raise ExecError(f"{shlex.join(command)} failed:\n{ending}")


def check_system(flags: list[str]) -> None:
    """Name everything that is missing at once; configure would stop at the first."""
    done = subprocess.run(
        ["bash", ROOT / "scripts/check-system", *flags], stderr=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise ExecError(done.stderr.strip())


def copy_sources(folder: Path) -> None:
    for name in FILES:
        shutil.copy(ROOT / name, folder)
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=PRODUCTS)


class AutotoolsBuild(build_ext):
    def build_extension(self, ext: Extension) -> None:
        flags = shlex.split(os.environ.get("ANC_CONFIGURE_FLAGS", ""))
        check_system(flags)
        flags += [f"--with-python={sys.executable}", "--disable-lua", "--disable-static"]
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="libanc-") as name:
            folder = Path(name)
            copy_sources(folder)
            run(["autoreconf", "--install"], folder)
            run(["./configure", "--disable-dependency-tracking", *flags], folder)
            run(["make", f"-j{os.cpu_count() or 1}", "python/_core.la"], folder)
            shutil.copy(folder / "python/.libs/_core.so", target)


# Setuptools would keep its files in build/, and ship a module from there after its source is gone.
with tempfile.TemporaryDirectory(prefix="libanc-") as scratch:
    setup(
        version=version(),
        ext_modules=[Extension("libanc._core", sources=[])],
        cmdclass={"build_ext": AutotoolsBuild},
        options={"build": {"build_base": scratch}},
    )
