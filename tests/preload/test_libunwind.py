"""Any libunwind from 1.3 to 1.8 gives whole stacks, and one that does not work is not trusted."""
import platform
import re
import shutil

from harness import BUILD, SOURCE
from hosts import HostCase, ending, for_each

SONAME = f"libunwind-{platform.machine()}.so.8"
VERSIONS = re.search(r"versions=\((.*)\)", (SOURCE / "tools/fetch-libunwinds").read_text())[1].split()
NOT_PLAIN = "-Wa,--gdwarf-cie-version=3"  # a form of table that the library leaves to libunwind


@for_each([version.replace(".", "_") for version in VERSIONS])
class Versions(HostCase):
    def check(self, version):
        prefix = BUILD / "libunwinds" / version.replace("_", ".")
        if not prefix.exists():
            self.skipTest("run tools/fetch-libunwinds" if shutil.which("micromamba") else "there is no micromamba")
        settings = {"LD_LIBRARY_PATH": prefix / "lib"}
        self.assertIn(f"{prefix}/lib/libunwind-", self.profile("cat", "/proc/self/maps", env=settings).out)
        for host in "two_callers", "busy_handler", "exceptions", "wrong_tables":
            program = self.build(host, extra_flags=[NOT_PLAIN])
            self.assertEqual(self.profile(program, env=settings, status=ending(host)).err, "")
            self.assert_true_to(host)
        # Its header will do too.
        preload = SOURCE / "src/preload"
        self.succeed("gcc", "-fsyntax-only", "-Wall", "-Werror", "-D_GNU_SOURCE", "-isystem", prefix / "include",
                     "-iquote", preload, "-iquote", SOURCE / "lib", *preload.glob("unwind/*.c"))


class Unusable(HostCase):
    def check(self, reason):
        result = self.profile(self.compile("preload/ends.c"), env={"LD_LIBRARY_PATH": self.dir}, status=7)
        self.assertRegex(result.err, f"^gmonpreload: cannot use {SONAME} .*{reason}.*; some stacks will be cut\n$")
        self.assert_times({"hot": 200})
        self.assertIn(reason, self.report()["summary"]["warnings"][0])

    def test_one_that_gives_wrong_answers(self):
        for flags in [], ["-Wl,-z,pack-relative-relocs"]:
            self.compile("preload/wrong_unwinder.c", "-shared", "-fPIC", *flags, output=SONAME)
            self.check("fails a known step")

    def test_one_that_lacks_a_function(self):
        self.compile("preload/ends.c", "-shared", "-fPIC", output=SONAME)
        self.check("Exec format error")

    def test_one_that_is_cut_short(self):
        whole = self.compile("preload/wrong_unwinder.c", "-shared", "-fPIC").read_bytes()
        for size in 20, 200, 5000:
            (self.dir / SONAME).write_bytes(whole[:size])
            self.check("Exec format error")


class Isolation(HostCase):
    def test_a_sample_never_changes_the_signal_mask(self):
        """libc would open its own two signals as it did, and a cancellation would land in our handler."""
        result = self.under_strace("-e", "trace=rt_sigprocmask", self.compile("preload/ends.c"))
        self.assertEqual(result.status, 7)
        trace = (self.dir / "trace").read_text()
        self.assertIn("SIG_BLOCK", trace)
        self.assertNotIn("SIG_SETMASK", trace)

    def test_the_loader_has_only_the_library_itself(self):
        maps = self.profile("cat", "/proc/self/maps").out
        self.assertEqual(len(re.findall(r"r-xp .*/libc\.so", maps)), 1)
        self.assertNotIn("libunwind.so", maps)
