"""The portable build, on a real glibc 2.28 and on this machine's."""
import functools
import json
import platform
import re
import shlex
import shutil

from harness import BUILD, SOURCE, execute, inclusive_ms
from hosts import HOSTS, HostCase, for_each, run_until_sure
from manual import script

PACKAGES = BUILD / "portable/packages"
SYSROOT = PACKAGES / f"{platform.machine()}-conda-linux-gnu/sysroot"
# They need libraries that are built for this machine's glibc.
LEFT_OUT = {"address_sanitizer", "thread_sanitizer", "jemalloc"}


@functools.cache
def build_portable():
    result = execute(["make", "-j2", "portable"], BUILD, timeout=500)
    assert result.status == 0, result.out[-2000:] + result.err[-2000:]
    tarball, = BUILD.glob("portable/*.tar.gz")
    return tarball


class PortableCase(HostCase):
    def setUp(self):
        super().setUp()
        if not shutil.which("micromamba"):
            self.skipTest("there is no micromamba")
        self.tarball = build_portable()
        self.name = self.tarball.name.removesuffix(".tar.gz")
        self.library_path = self.tarball.with_name(self.name) / "lib/libgmonpreload.so"

    def compile(self, source, *flags, root=SYSROOT, **options):
        """For glibc 2.28, as it lies under `root` when the program runs."""
        loader, = SYSROOT.glob("lib64/ld-linux*")
        if "--enable-new-dtags" in str(flags):  # a RUNPATH does not serve the preloaded library
            flags = (*flags, "-Wl,--no-as-needed", "-lpthread")
        return super().compile(
            source, f"--sysroot={SYSROOT}", f"-B{SYSROOT}/usr/lib64", f"-L{SYSROOT}/usr/lib64", f"-L{PACKAGES}/lib",
            "-idirafter", "/usr/include", f"-Wl,--dynamic-linker={root}/lib64/{loader.name},--disable-new-dtags",
            f"-Wl,-rpath,{root}/lib64:{PACKAGES}/lib", *flags, "-ldl", "-lrt", "-lanl", **options)


@for_each(sorted(HOSTS.keys() - LEFT_OUT))
class Hosts(PortableCase):
    check = HostCase.check_host

    def test_they_run_on_the_old_glibc(self):
        result = self.profile(self.compile("spine/burn.c"), 1, env={"LD_DEBUG": "libs"})
        self.assertIn(f"calling init: {SYSROOT}/lib64/libc.so.6", result.err)
        self.assertEqual((SYSROOT / "lib64/libc.so.6").resolve().name, "libc-2.28.so")

    def test_a_library_is_found_while_its_neighbours_come_and_go(self):
        source = "preload/loading_beside.c"
        self.compile(source, "-shared", "-fPIC", "-DWORK=steady_work", output="steady.so")
        idle = self.compile(source, "-shared", "-fPIC", "-DWORK=idle", output="idle.so")
        neighbours = [shutil.copy(idle, self.dir / f"idle{i}.so") for i in range(16)]
        program = self.compile(source)

        def check():
            self.profile(program, "./steady.so", *neighbours, env={"GMON_HZ": 1000})
            self.assert_times({"steady_work": 800, "idle": 0, "[generated code]": 0})
        run_until_sure(check)


class Tarball(PortableCase):
    def unpack(self, folder):
        folder.mkdir(parents=True)
        self.succeed("tar", "-xf", self.tarball, "-C", folder, "--strip-components=1")
        self.gmonprof_path = folder / "bin/gmonprof"
        return folder

    def test_a_user_records_and_reports_on_a_system_with_nothing_but_the_old_glibc(self):
        if self.execute("unshare", "--mount", "true").status:
            self.skipTest("the kernel refuses a mount namespace")
        self.dir.chmod(0o777)
        self.unpack(self.dir / "my tools")
        self.compile("spine/burn.c", root="")
        shutil.copytree(SYSROOT / "lib64", self.dir / "lib64", symlinks=True, ignore=shutil.ignore_patterns("*.a", "gconv"))
        gmonprof = shlex.join(["chroot", "--userspec=65534:65534", ".", "/my tools/bin/gmonprof"])
        result = self.succeed("unshare", "--mount", "sh", "-ec", f"""
            mkdir proc dev && mount --rbind /proc proc && mount --rbind /dev dev
            {gmonprof} record -- /burn 300
            {gmonprof} report --json > report.json""")
        report = json.loads((self.dir / "report.json").read_text())
        hot, = (row for row in report["functions"] if row["name"] == "hot")
        self.assert_near(hot["total_seconds"], 0.3, 0.15)
        self.assertEqual((report["summary"]["cut_seconds"], result.err), (0, ""))

    def test_the_same_files_serve_a_new_glibc(self):
        folder = self.unpack(self.dir / "tools")
        program = HostCase.compile(self, "spine/burn.c")
        self.gmonprof("record", program, 300)
        self.assert_near(inclusive_ms(self.stacks())["main"], 300, 0.15)
        screen = self.succeed("script", "-qec", "tools/bin/gmonprof view", "/dev/null", stdin=b"q", env={"TERM": "xterm"})
        self.assertIn("hot", screen.out)
        result = self.gmonprof("record", "cat", "/proc/self/maps")
        self.assertRegex(result.out, f"{folder}/lib/gmonpreload/libunwind")

    def test_the_manuals_commands(self):
        make, use = script("install.md", "The portable tarball").split("\n", 1)
        self.assertEqual(make, "make portable")
        shutil.copy(self.tarball, self.dir)
        HostCase.compile(self, SOURCE / "docs/demo.c", output="app")
        self.assertIn("collatz_steps", self.succeed("sh", "-ec", use).out)

    def test_its_plugin_serves_this_machines_qemu(self):
        self.need_plugins()
        self.unpack(self.dir / "tools")
        self.gmonprof("record", "--qemu", "--", HostCase.compile(self, "qemu/known.c", "-static"), 1000000)
        self.assertEqual(self.report()["functions"][0]["name"], "spin")

    def test_the_library_keeps_its_note_for_cet_or_bti(self):
        self.assertRegex(self.succeed("readelf", "-n", self.library_path).out, "IBT, SHSTK|BTI, PAC")

    def test_each_library_has_its_licence(self):
        licences = self.unpack(self.dir / "tools") / "share/licenses"
        packages = re.findall(r"(?m)^(\S+) \d\S*, \w.*, from \w", (licences / "PACKAGES").read_text())
        self.assertIn("libunwind", packages)
        for package in "gmonpreload", "libiberty", *packages:
            self.assertTrue(any(file.stat().st_size > 100 for file in (licences / package).rglob("*")), package)
