"""The Embox port's library, without Embox, on the board that Embox's arm/qemu template is for."""
import re
from collections import namedtuple

from harness import execute
from portcase import PORTS, QEMU, PortCase

CPU = "-march=armv5te", "-mfpu=vfp", "-mfloat-abi=hard"
PICOLIBC = "--specs=picolibc.specs", "--oslib=semihost", "--crt0=hosted"
MEMORY = ("-Wl,--defsym=__flash=0x10000,--defsym=__flash_size=0x3f0000,--defsym=__ram=0x400000,"
          "--defsym=__ram_size=0x400000,--defsym=__stack_size=0x4000")
BOARD = "-M", "integratorcp", "-audiodev", "none,id=silence", "-global", "pl041.audiodev=silence"
ENOENT, ESRCH, EIO, ENOMEM, EBUSY, EINVAL = -2, -3, -5, -12, -16, -22

Reply = namedtuple("Reply", "text status")
Row = namedtuple("Row", "kind state count total self longest")


def rows(reply):
    """What `gmon list` printed, by name."""
    lines = [line.split(maxsplit=6) for line in reply.text.splitlines()[1:]]
    return {name: Row(kind, state, int(count), *(None if time == "-" else float(time) for time in times))
            for kind, state, count, *times, name in lines}


def samples(reply):
    return int(re.search(r"(\d+) samples at", reply.text)[1])


class Integrator(PortCase):
    port, host, programs = "embox", "arm-none-eabi", ["qemu-system-arm"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.module = cls.prefix / "lib/gmonpreload/embox"
        cls.build("-c", "-pg", PORTS / "workload.c")
        cls.build("-c", "-finstrument-functions", PORTS / "embox/timed.c")
        cls.build("-c", PORTS / "embox/integrator.c", PORTS / "embox/vectors.S", cls.module / "posix_files.c")
        cls.program = cls.build_shell("shell.elf")

    @classmethod
    def build(cls, *arguments):
        result = execute([f"{cls.host}-gcc", *CPU, *PICOLIBC, "-O2", "-g", f"-I{cls.module}", f"-I{PORTS}",
                          *arguments], cls.prefix)
        assert result.status == 0, result.err

    @classmethod
    def build_shell(cls, name, *flags):
        cls.build(*flags, MEMORY, PORTS / "embox/shell.c", "workload.o", "timed.o", "integrator.o", "vectors.o",
                  "posix_files.o", cls.module / "libgmonembox.a", "-o", name)
        return cls.prefix / name

    def shell(self, *lines, program=None):
        """Returns the reply to each line."""
        (self.dir / "script").write_text("".join(f"{line}\n" for line in lines))
        self.emulate("qemu-system-arm", *BOARD, *QEMU, "-serial", "file:serial.log", "-icount", "shift=5",
                     "-semihosting-config", "enable=on,target=native", "-kernel", program or self.program)
        replies = re.findall(r"^\$ .*?\n(.*?)^status (-?\d+)\n", (self.dir / "serial.log").read_text(), re.M | re.S)
        self.assertEqual(len(replies), len(lines))
        return [Reply(text, int(status)) for text, status in replies]

    def said(self, *lines):
        """Every line must succeed. Returns the replies that are not empty."""
        replies = self.shell(*lines)
        self.assertEqual([reply for reply in replies if reply.status], [])
        return [reply for reply in replies if reply.text]

    def assert_refused(self, reply, status, cause):
        self.assertEqual(reply.status, status, reply.text)
        self.assertIn(cause, reply.text)


class Embox(Integrator):
    def test_offers_all_that_was_released(self):
        self.check_offers()

    def test_the_installed_module_has_every_file_that_it_names(self):
        for folder in self.module, self.module / "example":
            sources = re.findall(r"^\s*source (.*)", (folder / "Mybuild").read_text(), re.M)
            names = re.findall(r'"(.*?)"', " ".join(sources))
            self.assertTrue(names)
            self.assertEqual([name for name in names if not (folder / name).is_file()], [])
        symbols = self.succeed(f"{self.host}-nm", self.module / "libgmonembox.a").out
        self.assertNotIn("__cyg_profile_func_enter", symbols)

    def test_the_workload_through_the_command(self):
        replies = self.said("gmon start", "frames", "gmon stop", "gmon dump", "gmon dump -")
        self.assertIn("wrote gmon.out", replies[1].text)
        self.check_gprof(self.program, "gmon.out", True)
        self.check_recording(self.program, "gmon.out.rec", True)
        self.check_recording(self.program, "serial.log", True)
        self.check_readme("heavy", {"build/base/bin/embox": self.program, "gmon.out": "gmon.out", "serial.log": "serial.log"})

    def test_a_program_that_sets_up_for_itself_gets_the_modules_timer_and_files(self):
        self.assertEqual(self.said("shutdown", "workload")[0].text, "workload ok\n")
        self.check_recording(self.program, "gmon.out.rec", True)

    def test_a_stack_of_a_hundred_frames(self):
        self.said("gmon start", "deep 100", "gmon dump")
        stack, _ = self.stacks("--exe", self.program, "gmon.out.rec").most_common(1)[0]
        self.assertEqual((stack[0], stack.count("descend"), stack[-1]), ("main", 100, "board_wait_ms"))

    def test_emboxs_own_traces(self):
        listed = rows(self.said("gmon start", "foreign", "foreign", "gmon list")[0])
        self.assertEqual((listed["packet"][:3], listed["copy"][:3]), (("point", "on", 2), ("block", "on", 2)))
        self.assert_near(listed["copy"].total, 20, 0.01)

    def test_samples_belong_to_threads(self):
        self.said("gmon start", "wait 300", "thread 2", "wait 100", "gmon dump")
        for name, milliseconds in ("first", 300), ("second", 100):
            stacks = self.stacks("--thread", name, "--exe", self.program, "gmon.out.rec")
            self.assert_near(sum(stacks.values()), milliseconds, 0.05, name)

    def test_the_period_is_jittered_around_the_rate(self):
        counts = [samples(reply) for reply in self.said(*["gmon start", "wait 20", "gmon stop", "gmon reset"] * 30)]
        self.assertGreater(max(counts) - min(counts), 1)
        self.assert_near(sum(counts), 600, 0.03)

    def test_the_one_timer_is_the_clock_too(self):
        listed = rows(self.said("gmon start", "wait 50", "wait 30", "gmon list")[0])
        self.assertEqual(listed["tick"], Row("point", "on", 2, None, None, None))
        self.assertEqual(listed["wait"][:3], ("block", "on", 2))
        self.assert_near(listed["wait"].total, 80, 0.005)
        self.assert_near(listed["wait"].longest, 50, 0.005)

    def test_timed_functions(self):
        listed = rows(self.said("gmon start", "rounds", "recursion", "gmon list", "gmon dump")[0])
        self.assertEqual(sorted(row.count for name, row in listed.items() if name.startswith("0x")), [4, 10, 10])
        self.assert_near(listed["timed_rounds"].total, 40, 0.03)
        timings = {row["name"]: row for row in self.report("--exe", self.program, "gmon.out.rec")["timings"]}
        for name, calls, total_ms in ("slow", 10, 30), ("quick", 10, 10), ("timed_recursion", 4, 4):
            self.assertEqual(timings[name]["calls"], calls)
            self.assert_near(timings[name]["total_seconds"] * 1000, total_ms, 0.03, name)
        self.assertLess(timings["timed_rounds"]["self_seconds"], 0.001)

    def test_stop_keeps_the_profile_and_reset_forgets_it(self):
        first, second, listed, cleared = self.said(
            "gmon start", "wait 100", "gmon stop", "wait 100", "gmon start", "wait 100", "gmon stop",
            "gmon list wait", "gmon reset", "gmon status")
        self.assert_near(samples(first), 100, 0.05)
        self.assert_near(samples(second), 200, 0.05)
        self.assertEqual({name: row.count for name, row in rows(listed).items()}, {"wait": 2})
        self.assertEqual(cleared.text, "gmon: stopped, 0 samples at 1000 Hz, 0 counted calls\n")

    def test_traces_are_switched_and_reset_by_name(self):
        early, *lists = self.said("gmon off tick", "gmon start", "wait 1", "gmon list", "gmon off", "gmon ENABLE tick",
                                  "wait 1", "gmon list", "gmon on", "wait 1", "gmon reset wait", "gmon --list")
        self.assertIn("no trace named 'tick' has been reached yet; it will be off", early.text)
        self.assertEqual([[rows(reply)[name][1:3] for name in ("tick", "wait")] for reply in lists],
                         [[("off", 0), ("on", 1)], [("on", 1), ("off", 1)], [("on", 2), ("on", 0)]])

    def test_rates_as_they_are_typed(self):
        rates = {"-r 500": 500, "-r250": 250, "--rate=2k": 2000, "--rate 2.5kHz": 2500, "400Hz": 400, "10K": 10000}
        lines = [line for words in rates for line in (f"gmon start {words}", "wait 100", "gmon stop", "gmon reset")]
        for reply, rate in zip(self.said(*lines), rates.values(), strict=True):
            self.assertIn(f" at {rate} Hz", reply.text)
            self.assertAlmostEqual(samples(reply), rate / 10, delta=2 + rate / 300)

    def test_mistakes_are_named_and_change_nothing(self):
        mistakes = {
            "gmon strat": (EINVAL, "unknown command 'strat'"),
            "gmon start -x": (EINVAL, "unknown option '-x'"),
            "gmon start --rate": (EINVAL, "--rate needs a rate"),
            "gmon start -r500 now": (EINVAL, "unexpected 'now'"),
            **{f"gmon start -r {rate}": (EINVAL, f"the rate '{rate}' is not a whole number of hertz from 1 to 10000")
               for rate in ("0", "-5", "fast", "1.5", "10001", "5ms", "4294967796", "18446744073709552116")},
            "gmon start -r 500": (EBUSY, "this profile is at 1000 Hz"),
            "gmon stop now": (EINVAL, "unexpected 'now'"),
            "gmon dump a b": (EINVAL, "unexpected 'b'"),
            "gmon dump -o": (EINVAL, "unexpected '-o'"),
            "gmon dump missing/out": (EIO, "cannot write missing/out: No such file or directory"),
            "gmon list wiat": (ENOENT, "no trace named 'wiat'"),
            "gmon reset wait wiat": (ENOENT, "no trace named 'wiat'"),
        }
        _, _, before, *replies, after, listed = self.shell("gmon start", "wait 10", "gmon stop", *mistakes,
                                                           "gmon status", "gmon list")
        for reply, expected in zip(replies, mistakes.values(), strict=True):
            self.assert_refused(reply, *expected)
        self.assertEqual(after, before)
        self.assertEqual(rows(listed)["wait"].count, 1)

    def test_too_many_switched_names(self):
        reply, = self.shell("gmon off " + " ".join(f"n{number}" for number in range(33)))
        self.assert_refused(reply, ENOMEM, "no room to switch 'n32'")

    def test_help(self):
        *helps, status = self.said("gmon", "gmon help", "gmon -h", "gmon start --help", "gmon status")
        self.assertEqual([reply.text.count("\n  gmon ") for reply in helps], [8] * 4)
        self.assertIn("stopped", status.text)

    def test_dump_falls_back_to_the_console_and_goes_on_measuring(self):
        (self.dir / "gmon.out.rec").mkdir()
        dump, status = self.said("gmon start", "wait 100", "gmon dump", "wait 100", "gmon status")
        self.assertIn("cannot write gmon.out: Is a directory", dump.text)
        self.assert_near(self.report("--exe", self.program, "serial.log")["summary"]["samples"], 100, 0.05)
        self.assertIn("running", status.text)
        self.assert_near(samples(status), 200, 0.05)

    def test_start_sets_up_again_after_a_shutdown(self):
        _, refused, _, _, status = self.shell("shutdown", "gmon list", "gmon start", "wait 100", "gmon stop")
        self.assert_refused(refused, ESRCH, "not set up")
        self.assert_near(samples(status), 100, 0.05)

    def test_a_buffer_that_is_too_small(self):
        reply, = self.shell("gmon start", program=self.build_shell("small.elf", "-DBUFFER_SIZE=512"))
        self.assert_refused(reply, ENOMEM, "a buffer_size of 512 is too small")
