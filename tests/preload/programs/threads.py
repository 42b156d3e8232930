"""Compresses in threads and in subprocesses."""
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor


def compress(level):
    return len(zlib.compress(" ".join(map(str, range(600_000))).encode(), level))


if sys.argv[1:]:
    print(compress(9))
else:
    print(list(ThreadPoolExecutor(3).map(compress, [7, 8, 9])))
    print(subprocess.check_output([sys.executable, __file__, "child"]))
