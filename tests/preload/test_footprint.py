"""What the library takes of the things that a process has only so much of."""
import bisect
import resource

from hosts import HostCase


class Footprint(HostCase):
    def test_the_largest_plugin_that_fits_in_static_tls_still_does(self):
        program = self.compile("preload/static_storage.c")

        def is_too_large(size):
            self.compile("preload/static_storage.c", "-shared", "-fPIC", f"-DSIZE={size}", output="plugin.so")
            return self.execute(program).status != 0

        sizes = range(64, 8192, 64)
        largest = sizes[bisect.bisect(sizes, False, key=is_too_large) - 1]
        self.assertTrue(is_too_large(largest + 64))
        self.assertFalse(is_too_large(largest))
        self.profile(program)

    def test_threads_share_mappings(self):
        program = self.compile("preload/crowd.c")
        bare, profiled = (int(run(program).out.split()[0]) for run in (self.succeed, self.profile))
        self.assertGreater(bare, 2000)
        most_perf_events = 64
        self.assertLess(profiled, 1.1 * bare + most_perf_events)

    def test_a_thousand_threads_fit_under_a_limit_and_are_sampled(self):
        program = self.compile("preload/crowd.c")
        size = int(self.succeed(program).out.split()[1]) << 10
        for kind in resource.RLIMIT_AS, resource.RLIMIT_DATA:
            limit = size + (24 << 20)
            result = self.profile(program, preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)))
            self.assertEqual(result.err, "")
            self.assert_times({"hot": 1000})

    def test_under_a_wide_limit_no_tick_lands_on_a_threads_own_stack(self):
        program = self.compile("preload/crowd.c", "-Wl,-z,now")
        self.succeed(program, "tiny")
        self.profile(program, "tiny", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)))

    def test_a_fork_inherits_no_perf_event(self):
        self.need_kernel("perf events")
        result = self.profile(self.compile("preload/forks_beside_threads.c"), env={"GMON_CLOCK": "perf"})
        self.assertEqual((result.out, result.err), ("inherited = 0\n", ""))
        self.assertEqual(self.report("gmon.rec")["summary"]["clock"], "perf")
