"""Writes recordings, gmon.out files and symbol-only programs whose contents are known exactly."""
import hashlib
import os
import struct
from pathlib import Path

ARCS, MODULE, THREAD, NOTE, COUNTERS, OPEN_CALLS, TRACE, TIMEBASE = range(1, 9)
PLACE_NO_MODULE, PLACE_THREAD, PLACE_CUT, PLACE_UNSAMPLED = 0, 2, 4, 6
NOTE_COMMAND, NOTE_HOST, NOTE_PROBLEM = 1, 2, 3
HEADER_SIZE, ARCS_PER_CHUNK = 136, 64
HEADER_LONGS = ("run_id start_time cpu_time children_cpu_time paused_weight estimated_weight "
                "dropped_weight dropped_samples dropped_calls").split()
HEADER_WORDS = ("header_size used capacity clock rate pid image_id rank is_first has_samples "
                "finished paused").split()
NS_PER_SAMPLE = 4_000_000
EM_386, EM_MIPS, EM_PPC, EM_S390, EM_ARM, EM_X86_64 = 3, 8, 20, 22, 40, 62
HOSTILE_NAMES = ["</script><img src=x onerror=alert(1)>", "<!--<script>", "quote\"'\\",
                 "semi;colon", "\033[31mred\007", "bad\udcff\udcc0", "new\nline", "%s%n", "(1)",
                 "bidi\u202e\x9b"]


class Program:
    """An ELF file that has only a build id and functions: of equal size and one after another, or
    where `names` is a dictionary, at its (address, size)."""
    FUNCTION_SIZE = 64

    def __init__(self, path, names, order="<", address_size=8, machine=EM_X86_64, start=0x10000, build_id=None):
        self.path, self.order, self.address_size = Path(path), order, address_size
        self.extents = names if isinstance(names, dict) else {
            name: (start + i * self.FUNCTION_SIZE, self.FUNCTION_SIZE) for i, name in enumerate(names)}
        self.addresses = {name: address for name, (address, _) in self.extents.items()}
        self.start, self.end = start, max(map(sum, self.extents.values()), default=start)
        self.build_id = build_id or hashlib.sha1(ascii((self.path.name, self.addresses)).encode()).digest()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.image(machine))

    def pack(self, layout, *values):
        """In the layout, P is as wide as an address."""
        return struct.pack(self.order + layout.replace("P", "IQ"[self.address_size == 8]), *values)

    def symbol(self, name, address, size):
        kind = self.pack("BBH", 0x12, 0, 1)
        extent = self.pack("PP", address, size)
        return self.pack("I", name) + (kind + extent if self.address_size == 8 else extent + kind)

    def image(self, machine):
        wide, size = self.address_size == 8, self.end - self.start
        header_size, segment_size, section_size = (64, 56, 64) if wide else (52, 32, 40)
        symbol_size = len(self.symbol(0, 0, 0))
        strings, symbols = bytearray(b"\0.text\0.note\0.symtab\0.strtab\0"), bytearray(symbol_size)
        for name, extent in self.extents.items():
            symbols += self.symbol(len(strings), *extent)
            strings += os.fsencode(name) + b"\0"
        strings += bytes(-len(strings) % 8)
        note = self.pack("3I4s20s4x", 4, 20, 3, b"GNU", self.build_id)
        note_at = header_size + segment_size
        symbols_at = note_at + len(note)
        strings_at = symbols_at + len(symbols)
        sections = [(0,) * 10, (1, 8, 6, self.start, 0, size, 0, 0, 4, 0),
                    (7, 7, 0, 0, note_at, 36, 0, 0, 4, 0),
                    (13, 2, 0, 0, symbols_at, len(symbols), 4, 1, 4, symbol_size),
                    (21, 3, 0, 0, strings_at, len(strings), 0, 0, 1, 0)]
        header = self.pack("4s3B9xHHIPPPI6H", b"\x7fELF", 1 + wide, 1 + (self.order == ">"), 1, 2,
                           machine, 1, self.start, header_size, strings_at + len(strings), 0,
                           header_size, segment_size, 1, section_size, len(sections), 4)
        extent = (0, self.start, self.start, 0, size)
        segment = (self.pack("II6P", 1, 5, *extent, 4) if wide
                   else self.pack("8I", 1, *extent, 5, 4))
        return header + segment + note + symbols + strings + b"".join(
            self.pack("IIPPPPIIPP", *section) for section in sections)

    def gmon_out(self, hits, calls=(), layout="gnu", rate=100):
        """`hits` is by name, `calls` is (caller, callee, count), `layout` is gnu, bsd or ps2."""
        bins = [0] * ((self.end - self.start) // 4)
        for name, count in hits.items():
            bins[(self.addresses[name] - self.start) // 4 + 2] = count
        counts = self.pack(f"{len(bins)}{'I' if layout == 'ps2' else 'H'}", *bins)
        arcs = [(self.addresses[a] + 16, self.addresses[b] + 8, count) for a, b, count in calls]
        if layout == "gnu":
            return (self.pack("4sI12xBPPII15sc", b"gmon", 1, 0, self.start, self.end, len(bins),
                              rate, b"seconds", b"s")
                    + counts + b"".join(self.pack("BPPI", 1, *arc) for arc in arcs))
        size = 2 * self.address_size + 24 + len(counts)
        return (self.pack("PPIII12x", self.start, self.end, size, 0x51879, rate)
                + counts + b"".join(self.pack("PPP", *arc) for arc in arcs))


def program_of_kept_log(path):
    """The symbols of the firmware that printed tests/spine/recordings/version-1.log."""
    return Program(path, {"heavy": (0xb8, 0x24), "light": (0xdc, 0x24), "third_target": (0x118, 0xa),
                          "gmon_unattributed": (0x21fc, 6), "rest": (0x2400, 0x1000)}, "<", 4, EM_ARM, 0).path


class Recording:
    """Keyword arguments are the header's fields. `order` is "<" or ">"."""

    def __init__(self, order="<", address_size=8, version=1, **header):
        self.order, self.address_size, self.version = order, address_size, version
        self.header = dict(run_id=1, start_time=10**18, clock=1, rate=250, pid=100, is_first=1,
                           has_samples=1, finished=1) | header
        self.bytes = bytearray(HEADER_SIZE)
        self.open_chunk, self.open_count, self.weight = 0, 0, 0
        self.arcs = {}

    def chunk(self, kind, body):
        offset, self.open_chunk = len(self.bytes), 0
        body += bytes(-len(body) % 8)
        self.bytes += struct.pack(self.order + "4I", offset, 16 + len(body), kind, 0) + body
        return offset

    def module(self, path, build_id=b"", is_program=False, size=0, time=0):
        """Returns the place of its frames."""
        path = os.fsencode(path) + b"\0"
        return self.chunk(MODULE, struct.pack(self.order + "4Q4I32s", 0, 0, size, time, is_program,
                                              len(build_id), len(path), 0, build_id) + path)

    def note(self, key, text):
        self.chunk(NOTE, struct.pack(self.order + "I", key) + os.fsencode(text) + b"\0")

    def thread(self, tid=100, name="main"):
        """Returns the root of its stacks."""
        record = self.chunk(THREAD, struct.pack(self.order + "II16s", tid, 0, os.fsencode(name)))
        return self.arc(0, PLACE_THREAD, record)

    def arc(self, parent, place, address, samples=0):
        """Appends an arc without looking for an equal one, and returns it."""
        if not self.open_chunk or self.open_count == ARCS_PER_CHUNK:
            self.open_chunk, self.open_count = self.chunk(ARCS, b""), 0
        offset = len(self.bytes)
        self.bytes += struct.pack(self.order + "QQ3I12x", address, samples * NS_PER_SAMPLE, place,
                                  parent, samples)
        self.open_count += 1
        self.weight += samples * NS_PER_SAMPLE
        struct.pack_into(self.order + "3I", self.bytes, self.open_chunk + 4,
                         len(self.bytes) - self.open_chunk, ARCS, self.open_count)
        return offset

    def stack(self, parent, frames, samples=1):
        """`parent` is a thread, and `frames` are (place, address) from the outermost in."""
        for frame in frames[:-1]:
            key = (parent, *frame)
            parent = self.arcs.get(key) or self.arcs.setdefault(key, self.arc(*key))
        self.arc(parent, *frames[-1], samples)

    def write(self, path):
        size = len(self.bytes)
        header = dict(header_size=HEADER_SIZE, used=size, capacity=size,
                      cpu_time=self.weight) | self.header
        struct.pack_into(self.order + "8s3B5x9Q12I", self.bytes, 0, b"GMONREC\n", self.version,
                         self.order == ">", self.address_size,
                         *(header.get(field, 0) for field in HEADER_LONGS + HEADER_WORDS))
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(self.bytes)
        return Path(path)


def write_stacks(path, programs, threads, command="./app", **options):
    """`threads` maps a name to its {stack: samples}. A stack is a tuple of function names, or
    those joined by spaces. The first of `programs` is the program and the rest are libraries."""
    recording = Recording(**options)
    recording.note(NOTE_COMMAND, command)
    frames = {"[cut]": (PLACE_CUT, 0)}
    for program in programs:
        place = recording.module(program.path, program.build_id, program is programs[0])
        frames |= {name: (place, address + 8) for name, address in program.addresses.items()}
    for tid, (name, stacks) in enumerate(threads.items(), recording.header["pid"]):
        thread = recording.thread(tid, name)
        for stack, samples in stacks.items():
            names = stack.split() if isinstance(stack, str) else stack
            recording.stack(thread, [frames[name] for name in names], samples)
    return recording.write(path)


def write_distinct_stacks(path, program, count, fan_out=4, **options):
    """Writes `count` different stacks: the leaves of a tree over all the program's functions."""
    recording = Recording(**options)
    place = recording.module(program.path, program.build_id, True)
    addresses = list(program.addresses.values())
    widths = [count]
    while widths[-1] > 1:
        widths.append(-(-widths[-1] // fan_out))
    level = [recording.thread(recording.header["pid"])]
    for width in reversed(widths):
        level = [recording.arc(level[i // fan_out], place,
                               addresses[(i + width) % len(addresses)] + 8, int(width == count))
                 for i in range(width)]
    return recording.write(path)


def write_counters(path, program, hook_ms=0, **options):
    """A chunk of each kind that counting writes, for a program of two functions: main and a callee."""
    recording = Recording(**options)
    order, (main, work) = recording.order, program.addresses.values()
    place = recording.module(program.path, program.build_id, True)

    def entry(kind, layout, *values):
        offset = recording.chunk(kind, struct.pack(order + layout, *values))
        struct.pack_into(order + "I", recording.bytes, offset + 12, 1)
        return offset + 16

    def counter(kind, places, addresses, calls, total_ms=0, self_ms=0, longest_ms=0):
        return entry(COUNTERS, "16x4Q24x2Q8x3I4x", calls, total_ms, self_ms, longest_ms,
                     *addresses, *places, kind)

    recording.chunk(TIMEBASE, struct.pack(order + "3Q", 1000, 16 * hook_ms, 9))
    trace = recording.chunk(TRACE, struct.pack(order + "2I", 4, 12) + b"<b>frame\0game.c\0")
    counter(1, (place, place), (main + 16, work + 8), 5)
    counter(2, (0, place), (0, work), 5, 3000, 2000, 1000)
    counter(4, (0, trace), (0, 0), 7, 1500, 1000, 250)
    entry(OPEN_CALLS, "Q40xI20x", 4000, counter(2, (0, place), (0, main), 1, 0, 500))
    return recording.write(path)
