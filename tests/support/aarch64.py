"""Cross-builds the library, and runs programs under qemu-user."""
import fcntl
import functools

from harness import BUILD, Case, execute
from sources import configure_script

TARGET = "aarch64-linux-gnu"
PACKAGES = BUILD / "arm64"


@functools.cache
def cross_build():
    """Kept in the build, for the test files that need it may run at once."""
    folder = BUILD / "aarch64"
    folder.mkdir(exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        configure = [configure_script(folder), f"--host={TARGET}", "--disable-gmonprof", "--enable-werror",
                     f"CC={TARGET}-gcc", "CFLAGS=-O2 -g", "LDFLAGS=", f"CPPFLAGS=-isystem {PACKAGES}/usr/include/{TARGET}"]
        for command in [configure] * (not (folder / "Makefile").exists()) + [["make", "-j2", "libgmonpreload.so"]]:
            result = execute(command, folder)
            assert result.status == 0, result.err
    return f"{folder}/libgmonpreload.so"


@functools.cache
def without_network():
    command = ["unshare", "--net"]
    return command if execute([*command, "true"], "/").status == 0 else []


class EmulatedCase(Case):
    packages = PACKAGES  # those that programs run with

    def setUp(self):
        super().setUp()
        self.need("qemu-aarch64", f"{TARGET}-gcc")
        for packages in PACKAGES, self.packages:
            if not (packages / "complete").exists():
                self.skipTest(f"run tools/fetch-arm64-libs for {packages}")

    def emulate(self, program, *variables, arguments=(), stdin=b""):
        path = f"LD_LIBRARY_PATH={self.packages}/usr/lib/{TARGET}:{self.packages}/lib/{TARGET}"
        options = [word for variable in (path, *variables) for word in ("-E", variable)]
        return self.execute(*without_network(), "timeout", "--foreground", "-sKILL", 60,
                            "qemu-aarch64", "-L", f"/usr/{TARGET}", *options, program, *arguments, stdin=stdin)
