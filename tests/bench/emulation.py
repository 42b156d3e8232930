"""What bursts cost, and what a compiler makes of them."""
from bench import TESTS, minima, run, show
from harness import GMONPROF, children_cpu_s

DUKTAPE = "/usr/share/duktape"
TRAINING, MEASURED = ((TESTS / "bench" / name).read_text() for name in ("training.js", "measured.js"))


def build_interpreter(output, *flags):
    run(["clang", "-O2", "-gdwarf-4", "-fdebug-info-for-profiling", *flags, f"-I{DUKTAPE}", f"{DUKTAPE}/duktape.c",
         TESTS / "bench/interpreter.c", "-lm", "-o", output])


def cpu_s(*command, script=MEASURED):
    before = children_cpu_s()
    run(command, stdin=script)
    return children_cpu_s() - before


def train(output, *options):
    run([GMONPROF, "record", *options, "./plain"], stdin=TRAINING)
    run([GMONPROF, "export", "--format", "profgen", "-o", "profile.txt"])
    profgen = run(["llvm-config", "--bindir"]).stdout.strip() + "/llvm-profgen"
    run([profgen, "--binary=plain", "--unsymbolized-profile=profile.txt", "--use-offset=0", "-o", "app.prof"])
    build_interpreter(output, "-fprofile-sample-use=app.prof")
    if run([output], stdin=MEASURED).stdout != run(["./plain"], stdin=MEASURED).stdout:
        raise RuntimeError(f"{output} gives another result")


def feedback():
    build_interpreter("plain")
    train("./bursts", "--qemu")
    train("./samples", "--hz", 10000)
    time = minima(21, **{name: lambda name=name: cpu_s(f"./{name}") for name in ("plain", "bursts", "samples")})
    for name, most in ("bursts", 0.92), ("samples", None):
        show(f"Duktape rebuilt from {name}", f"{time[name]:.3f} s", f"clang -O2 {time['plain']:.3f} s",
             time[name] / time["plain"], most)


def bursts():
    build_interpreter("plain")
    time = minima(9, bare=lambda: cpu_s("qemu-x86_64", "./plain"), ours=lambda: cpu_s(GMONPROF, "record", "--qemu", "./plain"))
    show("Duktape under QEMU, default bursts", f"{time['ours']:.2f} s", f"plain QEMU {time['bare']:.2f} s",
         time["ours"] / time["bare"], 1.4)


PARTS = [feedback, bursts]
