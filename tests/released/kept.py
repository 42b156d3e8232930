"""Runs gmonprof on the recordings that are kept from a release."""
import hashlib
import shlex
import shutil
import sys

from harness import TESTS

sys.path.append(str(TESTS / "gmonprof"))
from synthetic import EM_ARM, Program  # noqa: E402

# Each kind's file, and a function to ask about.
KINDS = {"sampled": ("sampled.rec", "step"), "counted": ("counted.rec", "step"), "merged": ("merged.rec", "step"),
         "qemu": ("qemu.rec", "spin"), "port": ("port.log", "heavy")}
VIEWS = "function", "module", "thread", "process", "line", "top-down", "bottom-up"


def build_id(program):
    """What the program was linked with."""
    return hashlib.sha1(program.encode()).digest()


def unpack(release, directory):
    """No program is kept, only its symbols, from which this makes one. No library is to be found anywhere."""
    for file, _ in KINDS.values():
        shutil.copy(release / file, directory)
    for listing in release.glob("*.symbols"):
        rows = map(str.split, listing.read_text().splitlines())
        extents = {name: (int(start, 16), int(size, 16)) for start, size, name in rows}
        target = {"address_size": 4, "machine": EM_ARM} if listing.stem == "port" else {}
        Program(directory / listing.stem, extents, start=0, build_id=build_id(listing.stem), **target)


def commands(kind, views=VIEWS):
    """Those that take --json."""
    file, function = KINDS[kind]
    files = f"--exe port {file}" if kind == "port" else file
    timing = ["timing"] * (kind in ("counted", "merged", "port"))
    return [*(f"report --by {view} {files}" for view in [*views, *timing]), f"callers {function} {files}",
            f"annotate {function} {files}", f"diff {files} {'counted.rec' if kind in ('sampled', 'merged') else file}"]


def run(case, command):
    return case.gmonprof(*shlex.split(command), env={"LC_ALL": "C.UTF-8", "TZ": "UTC"}).out
