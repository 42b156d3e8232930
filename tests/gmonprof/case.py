"""What gmonprof's tests share: a small exact profile, and ways to run the command."""
import json
import socket
import subprocess
from collections import Counter

import harness
from harness import GMONPROF
from synthetic import Program, write_stacks

# 1,000 samples, which is 4 s.
THREADS = {
    "main": {"main parse lex": 300, "main parse": 100, "main parse parse lex": 50,
             "main save deflate": 150},
    "worker": {"work deflate longest_match": 380, "[cut] lex": 20},
}
SELF_S = {"longest_match": 1.52, "lex": 1.48, "deflate": 0.6, "parse": 0.4}
TOTAL_S = {"main": 2.4, "parse": 1.8, "lex": 1.48, "save": 0.6, "deflate": 2.12, "work": 1.52,
           "longest_match": 1.52, "[cut]": 0.08}
TEXT_FORMATS = ("folded", "callgrind", "speedscope")
VIEWS = ("function", "module", "thread", "process", "line", "top-down", "bottom-up")


def column(rows, field):
    """Adds up the rows that share a name."""
    sums = Counter()
    for row in rows:
        sums[row["name"]] += row[field]
    return dict(+sums)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def stop(child):
    child.kill()
    child.communicate()


class Case(harness.Case):
    def start(self, *command, env=None, **options):
        child = subprocess.Popen([str(word) for word in command], cwd=self.dir,
                                 env=harness.clean_environment() | (env or {}), **options)
        self.addCleanup(stop, child)
        return child

    def write_example(self, path="gmon.rec", threads=None, **options):
        programs = [Program(self.dir / "app", ["main", "parse", "lex", "save", "work", "end"]),
                    Program(self.dir / "libz.so.1", ["deflate", "longest_match"])]
        return write_stacks(self.dir / path, programs, threads or THREADS, **options)

    def json(self, *arguments):
        return json.loads(self.gmonprof(*arguments, "--json").out)

    def self_s(self, *arguments):
        return column(self.report(*arguments)["functions"], "self_seconds")

    def refuse(self, *arguments, saying, **options):
        result = self.execute(GMONPROF, *arguments, **options)
        self.assertEqual(result.status, 2, f"{arguments}: {result.err}")
        self.assertRegex(result.err, f"^gmonprof: .*{saying}")
