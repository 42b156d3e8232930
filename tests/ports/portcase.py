"""Builds a port as a user would, and checks the profile of tests/ports/workload.c."""
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from harness import SOURCE, TESTS, Case, execute, inclusive_ms, self_ms
from manual import follow
from offers import assert_still_offered, port_offers
from sources import configure_script

PORTS = TESTS / "ports"
CALLS = {"frame": 100, "draw": 100, "heavy": 100, "light": 100, "first_target": 100, "second_target": 200,
         "third_target": 300, "many_arguments": 100, "many_floats": 100}
# Of game.c, in tenths of a usual frame for each frame. Four frames also load a level.
GAME = {"physics": 4, "recurse": 1, "large_frame": 2, "variable_frame": 1, "render": 6,
        "variadic": 4, "by_table": 1, "sometimes": 1}
QEMU = "-nic", "none", "-display", "none", "-monitor", "none"
PATH = os.environ["PATH"] + ":/usr/games"


def readme_commands(port, pattern):
    """Those that start with the pattern."""
    return re.findall(rf"(?m)^\$ ((?:{pattern}) .*)", (SOURCE / "contrib" / port / "README.md").read_text())


def install_port(directory, port, host, *options, env=None):
    """As its README says, but with the compiler that Debian has. Returns the prefix."""
    line, = readme_commands(port, r"\./configure")
    for command in ([configure_script(directory), *shlex.split(line)[1:], f"--host={host}", f"--prefix={directory}/prefix",
                     "--enable-werror", *options], ["make", "-j2", "install"]):
        result = execute(command, directory, env)
        assert result.status == 0, result.out + result.err
    return directory / "prefix"


class PortCase(Case):
    port = host = None
    loading = 30  # game.c's LOADING
    options = ()  # for configure
    programs = ()  # besides the compiler
    hottest_stacks = {("draw", "heavy"), ("frame", "light")}  # their last two frames

    @classmethod
    def setUpClass(cls):
        for program in f"{cls.host}-gcc", *cls.programs:
            if not shutil.which(program, path=PATH):
                raise unittest.SkipTest(f"{program} is not installed")
        directory = Path(tempfile.mkdtemp(prefix="gmon-port-"))
        cls.addClassCleanup(shutil.rmtree, directory)
        cls.prefix = install_port(directory, cls.port, cls.host, *cls.prepare(directory))

    @classmethod
    def prepare(cls, directory):
        """Returns the options for configure."""
        return cls.options

    def cross_compile(self, source, *flags):
        """Returns the object's path."""
        output = self.dir / f"{Path(source).stem}.o"
        self.succeed(f"{self.host}-gcc", "-g", f"-I{self.prefix}/include", f"-I{PORTS}", *flags, "-c", PORTS / source,
                     f"-fmacro-prefix-map={SOURCE}=", "-o", output)  # or the checkout's path would change each run's timing
        return output

    def link(self, *arguments, libraries=("-lgcc",)):
        self.succeed(f"{self.host}-gcc", *arguments, f"-L{self.prefix}/lib", "-lgmonport", *libraries, "-o", "app.elf")
        return self.dir / "app.elf"

    def emulate(self, *command):
        return self.succeed("timeout", "60", *command)

    def emulate_until(self, last, *command, env=None):
        """For an emulator that its guest cannot stop. Returns what it printed, which is in serial.log too."""
        lines = []
        with subprocess.Popen(["timeout", "-s", "KILL", "60", "unshare", "-rn", *map(str, command)], cwd=self.dir,
                              env={"PATH": PATH, "HOME": self.dir, **(env or {})}, start_new_session=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as emulator:
            for line in emulator.stdout:
                lines.append(line.decode(errors="replace").replace("\r", ""))
                if last in lines[-1]:
                    os.killpg(emulator.pid, signal.SIGKILL)
                    break
        log = "".join(lines)
        self.assertTrue(last in log, log[-500:])
        (self.dir / "serial.log").write_text(log)
        return log

    def check_readme(self, function, files, ending=""):
        """Runs its commands that read a profile. `files` gives ours for each name that they use."""
        folder = self.dir / "readme"
        for name, path in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.dir / path, folder / name)
        commands = [line for line in readme_commands(self.port, r"gmonprof|\S+-gprof") if line.endswith(ending)]
        self.assertTrue(commands)
        for command in commands:
            result = follow(self, re.sub(r"^\S+-gprof", f"{self.host}-gprof", command), cwd=folder)
            self.assertEqual(result.status, 0, result.err)
            if not re.search("export|--by thread", command):
                self.assertIn(function, result.out, command)

    def check_offers(self):
        assert_still_offered(self, f"port {self.port}", port_offers(self))

    def assert_three_to_one(self, times):
        total = sum(times.values())
        self.assertAlmostEqual(100 * times["heavy"] / total, 75, delta=3)
        self.assertAlmostEqual(100 * times["light"] / total, 25, delta=3)
        self.assertFalse(times.get("not_measured"))

    def check_gprof(self, program, path, counts_calls):
        rows = self.gprof_flat(program, path, gprof=f"{self.host}-gprof")
        self.assert_three_to_one({name: row.percent for name, row in rows.items()})
        if counts_calls:
            self.assertEqual({name: rows[name].calls for name in CALLS}, CALLS)

    def find_errors(self, program, path):
        """For game.c. Returns the report, and by how many points each share of the work is wrong."""
        report = self.report("--exe", program, path)
        self.assertEqual(report["summary"]["warnings"], [])
        tenths = 10 + 4 * self.loading / next(row["calls"] for row in report["timings"] if row["name"] == "frame")
        work = inclusive_ms(Counter({stack: ms for stack, ms in self.stacks("--exe", program, path).items() if "work" in stack}))
        errors = {name: 100 * (work[name] / work["work"] - share / tenths) for name, share in GAME.items()}
        print(f"# totals are within {max(map(abs, errors.values())):.1f} points, from {report['summary']['samples']} samples")
        self.assertGreater(work["play"], 0.99 * work["work"])
        return report, errors

    def check_totals(self, program, path):
        report, errors = self.find_errors(program, path)
        margins = {row["name"]: row["total_error"] for row in report["functions"]}
        self.assertFalse(report["summary"]["totals_are_lower_bounds"])
        self.assertLess(report["summary"]["cut_seconds"], 0.01 * report["summary"]["seconds"])
        for name, error in errors.items():
            self.assertLess(abs(error), min(3, 2 * margins[name]), name)
        self.check_closer_looks(program, path, {row["name"]: row for row in report["functions"]})

    def check_closer_looks(self, program, path, rows):
        hottest = max(rows.values(), key=lambda row: row["self_seconds"])
        listing = self.gmonprof("annotate", "--asm", "--json", hottest["name"], "--exe", program, path).out
        listed, = json.loads(listing)["functions"]
        self.assertGreater(sum(row["self_seconds"] for row in listed["instructions"]), 0.999 * hottest["self_seconds"])
        shown = self.report("--show", "^render$", "--exe", program, path)["functions"]
        render, = (row for row in shown if row["name"] == "render")
        self.assertGreater(render["self_error"], 0.8 * rows["render"]["total_error"])

    def check_totals_by_chance(self, program, path):
        """For an emulator whose timers follow the host's: within five standard errors."""
        report, errors = self.find_errors(program, path)
        self.assertGreater(report["summary"]["samples"], 30)
        self.assertLess(max(map(abs, errors.values())), 5 * 50 / report["summary"]["samples"] ** 0.5, errors)

    def check_slow_frames(self, program, path):
        """For game.c, in which four frames are slow."""
        block = next(row for row in self.report("--exe", program, path)["timings"] if row["name"] == "frame")
        tenth = block["total_seconds"] / (10 * block["calls"] + 4 * self.loading)
        self.assert_near(block["p95_seconds"], 14 * tenth, 0.05)
        slow = self.report("--exe", program, "--block", "frame", "--slower-than", f"{25 * tenth:f}s", path)
        self.assert_near(slow["summary"]["seconds"], 4 * (10 + self.loading) * tenth, 0.35)
        loading = next(row for row in slow["functions"] if row["name"] == "load_level")
        self.assertAlmostEqual(loading["total_percent"], 100 * self.loading / (10 + self.loading),
                               delta=min(25, 2 * loading["total_error"]))
        spikes = json.loads(self.gmonprof("spikes", "--json", "--exe", program, "--block", "frame", path).out)["spikes"]
        for row in spikes[:4]:
            self.assert_near(row["seconds"], (10 + self.loading) * tenth, 0.15)
        self.assertEqual([row["causes"][0]["name"] for row in spikes[:4]], ["load_level"] * 4)

    def check_recording(self, program, path, counts_calls):
        """For a recording, a log or a save file, in gmonprof and through its gmon.out in gprof."""
        self.assertEqual(self.gmonprof("report", "--exe", program, path).err, "")
        stacks = self.stacks("--exe", program, path)
        self.assert_three_to_one(self_ms(stacks))
        hottest = Counter()
        for stack, ms in stacks.items():
            if stack[-1] in ("heavy", "light"):
                hottest[stack[-2:]] += ms
        self.assertLessEqual(set(hottest), self.hottest_stacks | {("[cut]", "heavy"), ("[cut]", "light")})
        for stack in self.hottest_stacks:
            self.assertGreater(hottest[stack], 0.9 * self_ms(stacks)[stack[-1]], hottest)
        report = self.report("--exe", program, path)
        self.assertGreater(report["summary"]["samples"], 1000)
        if counts_calls:
            calls = {row["name"]: row.get("calls") for row in report["functions"]}
            self.assertEqual({name: calls[name] for name in CALLS}, CALLS)

        timings = {row["name"]: row for row in report["timings"]}
        self.assertEqual([timings[name]["calls"] for name in ("frame", "draw", "update")], [100, 100, 100])
        # The clock and the samples measure the same time.
        for block, function in ("draw", "heavy"), ("update", "light"):
            self.assert_near(timings[block]["total_seconds"] * 1000, self_ms(stacks)[function], 0.08, block)

        self.gmonprof("export", "--format", "gmon", "--exe", program, "-o", "exported.out", path)
        self.check_gprof(program, "exported.out", counts_calls)
