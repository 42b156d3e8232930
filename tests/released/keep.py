"""Makes tests/released/VERSION from the build that is being released. Needs root, on x86-64.

Usage: keep.py VERSION
"""
import json
import re
import shutil
import sys
from pathlib import Path

sys.path[1:1] = [str(Path(__file__).resolve().parent.parent / name) for name in ("support", "ports")]
import kept  # noqa: E402
import probes  # noqa: E402
from harness import GMONPROF, LIBRARY, TESTS, Case  # noqa: E402
from offers import port_offers  # noqa: E402

PORT_CASES = {"cortex_m": "CortexM3", "dreamcast": "R2d", "embox": "Embox", "gba": "Gba", "ps2": "Ps2", "spu": "Spu"}
LOADER = "ld-linux-x86-64.so.2"
ATTEMPTS = 20
NO_PATHS = f"-ffile-prefix-map={TESTS}/="
# Under a host name and in a folder that say nothing of this machine.
RECORD = """
    hostname example && mount --bind . /mnt && cd /mnt
    for kind in sampled counted; do
        LD_PRELOAD=/mnt/libgmonpreload.so ./$kind && mv gmon.rec $kind.rec
    done
    "$1" merge -o merged.rec sampled.rec counted.rec
    timeout 60 qemu-x86_64 -plugin "$2,period=100000" ./qemu 3000000 && mv gmon.rec qemu.rec
"""


def started(kind):
    kind.setUpClass()
    case = kind()
    case.setUp()
    return case


def copy_as_a_stranger(case, library):
    """With another build id, so that no machine has this library or its debug file."""
    own = bytes.fromhex(re.search(r"Build ID: (\w+)", case.succeed("readelf", "-n", library).out)[1])
    copy = case.dir / library.name
    copy.write_bytes(library.read_bytes().replace(own, kept.build_id(library.name)))
    copy.chmod(0o755)


def keep_symbols(case, program, listing):
    rows = re.findall(r"(?m)^(\w+) (\w+) [tT] (\w+)$", case.succeed("nm", "-nS", program).out)
    listing.write_text("".join(f"{int(start, 16):x} {int(size, 16):x} {name}\n" for start, size, name in rows))


def keep_recordings(case, release):
    for name in "libc.so.6", LOADER:
        copy_as_a_stranger(case, Path(case.succeed("gcc", f"-print-file-name={name}").out.strip()))
    copy_as_a_stranger(case, LIBRARY)
    for kind, source, *flags in (("sampled", "spine/recordings/sample.c", "-DGMON_DISABLE"), ("qemu", "qemu/known.c"),
                                 ("counted", "spine/recordings/sample.c", "-pg", "-finstrument-functions")):
        linking = f"-Wl,--build-id=0x{kept.build_id(kind).hex()},-rpath=/mnt,--dynamic-linker=/mnt/{LOADER}"
        keep_symbols(case, case.compile(source, "-O1", NO_PATHS, linking, *flags, output=kind), release / f"{kind}.symbols")
    files = [case.dir / f"{kind}.rec" for kind in ("sampled", "counted", "merged", "qemu")]
    # A stray sample brings in one of this machine's libraries, or a copy of its vDSO.
    for _ in range(ATTEMPTS):
        case.succeed("unshare", "--uts", "--mount", "--net", "sh", "-ec", RECORD, "sh", GMONPROF, probes.PLUGIN)
        if not any(re.search(rb"\x7fELF|/lib(64)?/", file.read_bytes()) for file in files):
            return [shutil.copy(file, release) for file in files]
    sys.exit("every attempt sampled a library of this machine")


def keep_log(board, release):
    keep_symbols(board, board.run_workload("-pg", NO_PATHS), release / "port.symbols")
    shutil.copy(board.dir / "serial.log", release / "port.log")


def keep_reports(case, release):
    kept.unpack(release, case.dir)
    for kind in kept.KINDS:
        commands = kept.commands(kind, ("function", "thread", "process", "top-down"))
        (release / f"{kind}.txt").write_text("".join(f"$ gmonprof {line}\n{kept.run(case, line)}" for line in commands))
        documents = {f"{line} --json": json.loads(kept.run(case, f"{line} --json")) for line in commands}
        a_row_to_a_line = re.sub(r'(\{"name"|\{"depth"|"\w+ [^"]* --json")', r"\n\1", json.dumps(documents))
        (release / f"{kind}.json").write_text(a_row_to_a_line.replace(" \n", "\n") + "\n")


def main(version):
    release = TESTS / "released" / version
    release.mkdir()
    ports = [started(getattr(__import__(f"test_{port}"), name)) for port, name in PORT_CASES.items()]
    recorder, reader = started(Case), started(Case)
    keep_recordings(recorder, release)
    keep_log(ports[0], release)
    keep_reports(reader, release)
    topics = probes.TOPICS | {"json": lambda case: probes.json_keys(case, [release])}
    offers = {f"{topic}: {line}\n" for topic, probe in topics.items() for line in probe(reader)}
    offers |= {f"port {case.port}: {line}\n" for case in ports for line in port_offers(case)}
    (release / "offers.txt").write_text("".join(sorted(offers)))
    for case in *ports, recorder, reader:
        case.doCleanups()
        case.doClassCleanups()


if __name__ == "__main__":
    main(*sys.argv[1:])
