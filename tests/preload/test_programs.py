"""Real programs give the same output, and a profile that adds up and points where it should."""
import random
import signal
import subprocess
import time

from harness import LIBRARY, SOURCE, TESTS, clean_environment
from hosts import HostCase

PROGRAMS = TESTS / "preload/programs"


class Programs(HostCase):
    def compare(self, *command, env=None):
        self.need(command[0])
        bare = self.succeed(*command, env=env)
        profiled = self.preload(*command, env=env)
        self.assert_unharmed(profiled, bare)
        self.assertNotIn("gmonpreload", profiled.err)
        self.assert_near(self.report()["summary"]["seconds"], profiled.cpu_s, 0.25, "CPU time")

    def assert_share(self, kind, name, least):
        shares = [row["total_percent"] for row in self.report()[kind] if name in row["name"]]
        self.assertGreater(max(shares, default=0), least, name)

    def write_words(self, count):
        numbers = random.Random(1)
        (self.dir / "words").write_text("".join(f"{numbers.random()}\n" for _ in range(count)))

    def test_xz(self):
        self.write_words(100_000)
        self.compare("xz", "-T2", "--block-size=500KiB", "-c", "words")
        self.assertRegex(self.report()["modules"][0]["name"], "liblzma")
        self.assert_share("modules", "liblzma", 80)

    def test_python(self):
        self.compare("/usr/bin/python3", PROGRAMS / "threads.py")
        self.assertEqual(self.report()["summary"]["processes"], 2)
        self.assert_share("functions", "deflate", 30)

    def test_node(self):
        self.compare("node", PROGRAMS / "sort.js")
        self.assert_share("functions", "PBKDF2", 15)

    def test_java(self):
        self.compare("java", PROGRAMS / "Sort.java")
        self.assert_share("modules", "libjvm", 15)

    def test_rust(self):
        self.need("rustc")
        self.succeed("rustc", "-O", PROGRAMS / "collatz.rs")
        self.compare(self.dir / "collatz", env={"RUST_BACKTRACE": 0})
        self.assert_share("functions", "collatz", 80)

    def test_cgo(self):
        self.need("go")
        self.succeed("go", "build", PROGRAMS / "cgo.go",
                     env={"GOCACHE": self.dir / "cache", "GOPROXY": "off", "CGO_ENABLED": 1})
        self.compare(self.dir / "cgo")
        self.assert_share("functions", "in_c", 5)
        self.assert_share("functions", "main.inGo", 5)
        self.assertNotIn("[cut]", max((ms, stack) for stack, ms in self.stacks().items()
                                      if "main.inGo" in stack)[1])

    def test_pipeline(self):
        self.write_words(400_000)
        self.compare("bash", "-c", "sort -n words | gzip | sha256sum; yes | head -1")
        self.assert_share("modules", "sort", 10)
        self.assert_share("modules", "gzip", 10)

    def test_make(self):
        objects = [f"{file.stem}.o" for file in SOURCE.glob("lib/*.c")]
        self.compare("make", "-sBj2", f"VPATH={SOURCE}/lib", "CC=gcc", f"CFLAGS=-O2 -I{SOURCE}/include", *objects)
        self.assert_share("modules", "cc1", 50)

    def test_redis_stopped_with_sigterm(self):
        self.need("redis-server", "redis-benchmark")
        socket = self.dir / "socket"
        with subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", socket],
                              env=clean_environment() | {"LD_PRELOAD": str(LIBRARY)},
                              cwd=self.dir, stdout=subprocess.DEVNULL) as server:
            try:
                while not socket.exists() and server.poll() is None:
                    time.sleep(0.05)
                self.succeed("redis-benchmark", "-s", socket, "-n", 200_000, "-P", 16, "-r", 9999,
                             "-t", "set,get,zadd")
                server.send_signal(signal.SIGTERM)
                self.assertEqual(server.wait(60), 0)
            finally:
                server.kill()
        self.assertTrue((self.dir / "gmon.out").exists())
        self.assert_share("functions", "aeMain", 70)

    def test_mpi_ranks(self):
        self.need("mpirun")
        is_version_4 = " 4." in self.succeed("mpirun", "--allow-run-as-root", "--version").out
        loopback = ("--mca", "oob_tcp_if_include", "lo") if is_version_4 else ("--prtemca", "if_include", "lo")
        self.compare("mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl",
                     "self,vader", *loopback, "-np", 4,
                     self.compile(PROGRAMS / "ranks.c", compiler="mpicc"))
        self.assert_times({"hot": 800})
        for rank in range(4):
            self.assert_times({"hot": 200}, "--process", f"rank {rank}")
