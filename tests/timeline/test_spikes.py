"""Stalls are found, with their causes, and a steady program has none."""
import subprocess
import time

from harness import GMONPROF, wait_until
from timed import Case, case


class Spikes(Case):
    def spikes(self, *arguments):
        return self.json("spikes", *arguments)["spikes"]

    def test_a_stall_on_the_cpu_clock(self):
        told = self.record("frames", 80)
        spike, = self.spikes()
        self.assertEqual(spike["stack"][-3:], ["frames", "collect", "sweep"])
        self.assertEqual((spike["name"], spike["thread"]), ("collect", "loops"))
        self.assert_is_at(spike, *told["collect"])
        self.assertEqual([spike["name"] for spike in self.spikes("--all")], ["collect", "load_level"])
        self.assertEqual(self.spikes("--from", spike["end_seconds"] + 0.01), [])
        self.assertEqual(self.spikes("--slower-than", "1min"), [])
        advice = self.gmonprof("spikes").out.split("gmonprof report ")[1].splitlines()[0]
        self.assert_near(self.total_ms(*advice.split())["collect"], 120, 0.4)

        passes = self.spikes("--block", "frame")
        for index, cause, seconds in (80, "collect", 0.12), (120, "[not sampled]", 0.2):
            found = min(passes, key=lambda found: abs(found["end_seconds"] - told["frame"][index].end))
            self.assert_is_at(found, told["frame"][index])
            named, = (named for named in found["causes"] if named["name"] == cause)
            self.assertGreater(named["seconds"] - named["usual_seconds"], 0.6 * seconds)

    def test_a_wait_on_the_wall_clock(self):
        told = self.record("frames", 80, clock="wall")
        spikes = {spike["name"]: spike for spike in self.spikes()}
        self.assertEqual(set(spikes), {"collect", "fetch_texture"})
        self.assertEqual(spikes["fetch_texture"]["wait"], "sleep")
        self.assert_is_at(spikes["fetch_texture"], *told["fetch_texture"])
        causes = [found["causes"][0] for found in self.spikes("--block", "frame", "--slower-than", "110ms")]
        self.assertLessEqual({"collect", "fetch_texture"}, {cause["name"] for cause in causes})
        self.assertRegex(self.gmonprof("spikes", "--block", "frame").out, r"\+\d{3}.\d ms in fetch_texture, waiting: sleep")

    def test_a_hitch_that_recurs_in_a_loop_that_mostly_sleeps(self):
        self.record("hitches")
        self.assertEqual({spike["name"] for spike in self.spikes()}, {"collect"})

    def test_steady_programs_have_none(self):
        for clock in "auto", "wall":
            for arguments in ["frames", 0], ["threads"], ["slow-loop"]:
                self.record(*arguments, clock=clock)
                self.assertEqual(self.spikes(), [], (clock, arguments))
        self.assertIn("no spikes", self.gmonprof("spikes").out)

    def test_keys_in_redis_under_load(self):
        self.need("redis-server", "redis-cli", "redis-benchmark")
        port = case.free_port()

        def ask(*words):
            return self.execute("redis-cli", "-p", port, *words).out

        server = self.start(GMONPROF, "record", "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "",
                            "--enable-debug-command", "yes", stdout=subprocess.DEVNULL)
        self.addCleanup(ask, "shutdown", "nosave")
        wait_until(lambda: "PONG" in ask("ping"), "redis")
        ask("debug", "populate", 1000000)
        load = self.start("redis-benchmark", "-p", port, "-t", "get", "-l", "-q", stdout=subprocess.DEVNULL)
        time.sleep(2)
        self.assertEqual(ask("keys", "*").count("\n"), 1000000)
        time.sleep(2)
        load.kill()
        slowlog = ask("slowlog", "get").split()
        ask("shutdown", "nosave")
        server.wait()
        first = self.spikes()[0]
        self.assertIn("keysCommand", first["stack"])
        self.assert_near(first["seconds"], int(slowlog[slowlog.index("keys") - 1]) / 1e6, 0.25)
