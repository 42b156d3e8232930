"""Each way to install, used by an unprivileged user after the sources are gone."""
import json
import os
import re
import shlex
import shutil

from harness import BUILD, SOURCE, Case
from manual import script

AS_NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") if os.geteuid() == 0 else ()
BUILD_TIME_LIMIT_S = 600
USE = """
    cd home
    gmonprof record -o native -- ../burn 300
    gmonprof report --json native > native.json
    gmonprof html native > page.html
    gmonprof record -o emulated --qemu -- ../known 1000000
    gmonprof report --json emulated > emulated.json
    eval "cc -O2 ../traced.c $(pkg-config --cflags --libs gmonpreload) -o traced"
    mkdir linked && cd linked && ../traced && gmonprof report --json > ../linked.json
"""
TRACED = '#include <gmonprof.h>\nint main(void) { GMON_POINT("reached"); return 0; }\n'


class Install(Case):
    def setUp(self):
        super().setUp()
        self.need_plugins()
        self.dir.chmod(0o755)
        self.home = self.dir / "home"
        self.home.mkdir()
        self.home.chmod(0o777)
        self.compile("spine/burn.c")
        self.compile("qemu/known.c", "-static")
        (self.dir / "traced.c").write_text(TRACED)
        self.sources = self.dir / "sources"

    def shell(self, text, *arguments, **options):
        result = self.execute("sh", "-ec", text, "sh", *arguments, timeout=BUILD_TIME_LIMIT_S, **options)
        self.assertEqual(result.status, 0, result.out[-2000:] + result.err[-2000:])
        return result

    def unpack(self):
        """Under a name of its own, which leaves alone any tarball that the developer has made."""
        self.succeed("make", "-C", BUILD, "dist", "distdir=sources")
        self.shell('mv "$1" . && tar -xf sources.tar.gz', BUILD / "sources.tar.gz")

    def check_profiles(self):
        native, emulated, linked = (json.loads((self.home / f"{name}.json").read_text())
                                    for name in ("native", "emulated", "linked"))
        hot, = (row for row in native["functions"] if row["name"] == "hot")
        self.assert_near(hot["total_seconds"], 0.3, 0.15)
        self.assertIn("hot", (self.home / "page.html").read_text())
        self.assertEqual(emulated["functions"][0]["name"], "spin")
        self.assertEqual([(row["name"], row["calls"]) for row in linked["timings"]], [("reached", 1)])

    def use(self, prefix):
        shutil.rmtree(self.sources)
        self.succeed(*AS_NOBODY, "sh", "-ec", USE,
                     env={"PATH": f"{prefix}/bin:/usr/bin:/bin", "PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
        self.check_profiles()

    def test_tarball_into_a_prefix_with_a_space_without_autotools(self):
        self.unpack()
        (self.dir / "absent").mkdir()
        for tool in "aclocal", "aclocal-1.16", "autoconf", "autoheader", "automake", "automake-1.16", "autoreconf", "m4":
            (self.dir / "absent" / tool).symlink_to("/bin/false")
        prefix = self.dir / "my tools"
        self.shell('./configure --prefix="$1" CC=gcc CFLAGS=-O0 && make -j2 install', prefix, cwd=self.sources,
                   env={"PATH": f"{self.dir}/absent:{os.environ['PATH']}"})
        self.use(prefix)

    def test_clone_with_clang(self):
        self.need("git", "autoreconf", "clang")
        if not (SOURCE / ".git").exists():
            self.skipTest("this is not a git checkout")
        self.succeed("git", "clone", SOURCE.as_uri(), self.sources)
        self.shell(script("install.md", "From source"), cwd=self.sources, env={"HOME": self.dir, "CC": "clang", "CFLAGS": "-O1"})
        self.assertIn("collatz_steps", self.shell("./bootstrap run", cwd=self.sources).out)
        self.use(self.dir / ".local")

    def test_a_port(self):
        self.need("arm-none-eabi-gcc")
        self.unpack()
        self.shell(script("ports.md"), cwd=self.sources, env={"HOME": self.dir})
        self.assertIn(" T gmon_setup", self.succeed("arm-none-eabi-nm", "gmon/lib/libgmonport.a").out)

    def test_debian_packages(self):
        self.need("dh", "lintian", "unshare")
        self.unpack()
        self.shell(script("install.md", "As Debian packages"), cwd=self.sources, env={"DEB_CFLAGS_APPEND": "-O1 -g1"})
        shutil.rmtree(self.sources)
        findings = self.shell("lintian --display-info --pedantic --no-override *.changes").out
        self.assertEqual(findings, "")
        version = re.search(r"AC_INIT\(\[\w+\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())[1]
        self.assertTrue(list(self.dir.glob(f"gmonpreload_{version}_*.deb")))

        if self.execute("unshare", "--mount", "true").status:
            self.skipTest("the kernel refuses a mount namespace")
        bare = "cd .. && LD_PRELOAD=libgmonpreload.so ../burn 300"
        in_layers = f"""
            mkdir layers && mount -t tmpfs none layers
            for folder in usr etc var; do
                mkdir layers/$folder layers/$folder.work
                mount -t overlay overlay -o lowerdir=/$folder,upperdir=layers/$folder,workdir=layers/$folder.work /$folder
            done
            dpkg -i *.deb
            PATH=/usr/bin:/bin {shlex.join([*AS_NOBODY, "sh", "-ec", USE + bare])}
        """
        self.succeed("unshare", "--mount", "sh", "-ec", in_layers)
        self.check_profiles()
        self.assert_near(self.gprof_flat("burn", "home/gmon.out")["hot"].self_s, 0.3, 0.15)
