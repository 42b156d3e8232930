"""Gives a test sources that it can configure or compile in a folder of its own."""
import os
import shutil

from harness import SOURCE

SOURCE_PATTERNS = ("configure", "configure.ac", "aclocal.m4", "*.am", "*.in",
                   "build-aux", "contrib", "docs", "include", "lib", "src", "tests")
# make would take another processor's objects for its own.
BUILT = shutil.ignore_patterns("*.o", ".deps", ".dirstamp", "*.log", "*.trs", "__pycache__")

# What a test of the unwinder compiles into its own program.
PRELOAD = SOURCE / "src/preload"
UNWINDER = [*PRELOAD.glob("unwind/*.c"), SOURCE / "lib/recording.c", SOURCE / "lib/table.c",
            *(PRELOAD / f"os/{name}.c" for name in ("checked_memory", "exports", "message", "settings", "system_calls", "text"))]


def copy_sources(source, copy):
    """Keeps the files' times, so that a build that is kept remakes only what has changed."""
    copy.mkdir(exist_ok=True)
    for path in (path for pattern in SOURCE_PATTERNS for path in source.glob(pattern)):
        if path.is_dir():
            shutil.copytree(path, copy / path.name, ignore=BUILT, dirs_exist_ok=True)
        else:
            shutil.copy2(path, copy)
    return copy


def configure_script(directory, source=SOURCE):
    """The script to run in `directory`. It refuses sources that are configured in place, so those are copied."""
    if (source / "config.status").exists():
        source = copy_sources(source, directory / "source")
    # Relative, since it also refuses a path with a space.
    return os.path.relpath(source / "configure", directory)
