"""The SPU's assembler and newlib's SPU sources, from Debian's source packages. Both are kept in the build."""
import shutil
import unittest
from pathlib import Path

from harness import BUILD, execute

CACHE = BUILD / "spu-toolchain"
# Only what gas links with, and not through the top-level build.
BINUTILS_OPTIONS = ("--target=spu-elf", "--cache-file=../config.cache", "--disable-nls", "--disable-werror",
                    "--disable-plugins", "--disable-shared", "--disable-dependency-tracking", "--with-system-zlib",
                    "--without-zstd", "CFLAGS=-O0 -w -pipe")
BINUTILS_GOALS = {"libiberty": ["libiberty.a"], "libsframe": ["libsframe.la"], "bfd": ["SUBDIRS=", "INFO_DEPS="],
                  "gas": ["as-new", "GASLIBS=../bfd/libbfd.la ../libiberty/libiberty.a"]}
# Takes the arguments that Automake gives a compiler driver.
CCAS = """#!/bin/sh
while [ "$1" != -o ]; do shift; done
exec '{}' "$@"
"""


def run(directory, *command):
    result = execute(command, directory, {"CONFIG_SHELL": "/bin/sh"}, timeout=600)
    assert result.status == 0, result.out + result.err


def cached(package, make):
    """The directory that `make` fills from the package's tarball."""
    tarballs = sorted(Path("/usr/src", package).glob(f"{package}-*.tar.xz"))
    if not tarballs:
        raise unittest.SkipTest(f"{package}-source is not installed")
    directory = CACHE / tarballs[-1].name.removesuffix(".tar.xz")
    if not (directory / "ready").exists():
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        make(tarballs[-1], directory)
        (directory / "ready").touch()
    return directory


def build_gas(tarball, directory):
    work = directory / "work"
    (work / "source").mkdir(parents=True)
    run(work / "source", "tar", "xf", tarball, "--strip-components=1", "--exclude=*/testsuite/*/*", "--exclude=*.po",
        *(f"--exclude=binutils-*/{part}/*" for part in ("binutils", "gold", "gprofng", "ld")))
    for part, goals in BINUTILS_GOALS.items():
        (work / part).mkdir()
        run(work / part, "sh", f"../source/{part}/configure", *BINUTILS_OPTIONS)
        run(work / part, "make", "-j2", *goals)
    shutil.move(work / "gas/as-new", directory / "spu-elf-as")
    shutil.rmtree(work)


def unpack_newlib(tarball, directory):
    run(directory, "tar", "xf", tarball, "--strip-components=3", "--wildcards", "*/newlib/libc/include/*",
        "*/newlib/libc/machine/spu/*")


def assembler():
    return cached("binutils", build_gas) / "spu-elf-as"


def newlib():
    """Its libc directory."""
    return cached("newlib", unpack_newlib)


def write_ccas(path):
    path.write_text(CCAS.format(assembler()))
    path.chmod(0o755)
    return path
